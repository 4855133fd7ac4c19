"""Batch learning on a stored set of samples: Appendix D of Goldt & Seifert."""
