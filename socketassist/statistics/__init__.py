"""PCA, ridge regression and the robust point-to-plane step. Knows no anatomy."""
