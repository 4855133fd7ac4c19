"""The two searches, and the rivals that they are compared with."""
