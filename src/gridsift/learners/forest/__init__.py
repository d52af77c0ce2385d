"""The random forest: binning, growing, and what its out-of-bag rows tell."""
