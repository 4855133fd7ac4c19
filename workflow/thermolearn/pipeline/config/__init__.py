"""Reading and checking the config, and writing its reference."""
