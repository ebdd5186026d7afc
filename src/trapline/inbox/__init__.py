"""The store of scanned traces, and the receiver that fills it."""
