"""What a student learns, under the ceilings of both papers."""
