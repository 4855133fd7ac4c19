"""Online learning with hidden units: the soft committee machine."""
