"""The figures of the studies of Nadal & Parga (1994)."""
