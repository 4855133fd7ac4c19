"""What every layer shares: algorithms, schedules, parameters, information measures, keys and seeds."""
