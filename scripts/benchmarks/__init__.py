"""The rows of the benchmark table, one file a subject."""
