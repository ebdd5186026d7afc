"""Reading production traces into the event model that runs use."""
