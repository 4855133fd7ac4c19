"""What the models of learning share: algorithms, schedules, teachers and measures of information."""
