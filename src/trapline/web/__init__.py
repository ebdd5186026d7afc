"""The review page: a thin front over the Python API, served on this machine."""
