"""All that knows a scheduler: what a job asks for, the executors, and how to poll and cancel jobs."""
