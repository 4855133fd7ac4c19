"""Online learning in large networks: Sec. VII and Appendices E to G of Goldt & Seifert."""
