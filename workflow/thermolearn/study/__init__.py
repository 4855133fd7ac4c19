"""What a model declares to the pipeline: studies, stages, tables, figures and claims."""
