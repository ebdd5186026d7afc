"""Labelling a trace and its steps."""
