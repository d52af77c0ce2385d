"""Screening, folds, the choice of columns and honest scores, as plain data."""
