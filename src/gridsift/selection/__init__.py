"""The searches for the columns that matter."""
