"""A run as a release report: one record, and a writer for each format."""
