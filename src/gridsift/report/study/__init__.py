"""The report of a study, its charts, and its summary for the terminal."""
