"""A plan or a run, rendered."""
