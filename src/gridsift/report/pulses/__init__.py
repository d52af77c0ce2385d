"""The report on the pulses of recordings."""
