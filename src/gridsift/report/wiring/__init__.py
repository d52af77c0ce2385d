"""The report of ``gridsift wiring``, with a single-line diagram of each voltage level."""
