"""Run a pipeline over any amount of input: in chunks that are stored, here or on Ray."""
