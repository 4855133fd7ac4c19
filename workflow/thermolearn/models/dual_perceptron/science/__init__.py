"""Counting, volumes, codes and replica theory. Information is in bits."""
