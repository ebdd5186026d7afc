"""The one event model that runs and imports share, and what is kept out of it."""
