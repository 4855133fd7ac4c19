"""Config, cell planning, the netCDF store and the entry points of the workflow's jobs."""
