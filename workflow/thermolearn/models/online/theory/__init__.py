"""Online learning in the limit of many weights: Sec. VII and Appendices E to G of Goldt & Seifert."""
