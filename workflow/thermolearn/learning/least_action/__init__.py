"""The potential Φ of a steady density exp(−N·Φ), as a least action. Start with `potential.py`."""
