"""Multinomial logistic regression: one loss and Hessian, under a ridge or an L1 penalty."""
