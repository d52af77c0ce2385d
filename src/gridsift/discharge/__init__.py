"""From partial-discharge recordings to a table of pulses."""
