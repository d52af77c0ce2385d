"""Fitted models: prediction, rules, exports and the file format, without scikit-learn."""
