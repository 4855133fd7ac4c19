"""What a run prints: its progress, its failures and its summary."""
