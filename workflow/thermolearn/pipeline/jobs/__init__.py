"""What a job does: compute a shard, gather tables, draw figures or write the report."""
