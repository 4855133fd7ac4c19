"""What learning must cost in data, time and dissipation, from both papers together."""
