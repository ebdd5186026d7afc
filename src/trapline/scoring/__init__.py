"""Verdicts, rates and the gate. No I/O."""
