"""The classifiers: for each an estimator, an algorithm and its kernels."""
