"""Training data, its statistics, and the transforms fitted on it."""
