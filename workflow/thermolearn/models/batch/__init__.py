"""Learning from a stored set of samples, and its mean force: App. D and Sec. VII.1 of Goldt & Seifert."""
