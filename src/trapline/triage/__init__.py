"""From an incident to a small regression case."""
