"""The results folder: shards, the planner, requests and checksums."""
