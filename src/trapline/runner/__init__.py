"""Scheduling, workers, retries and the run folder."""
