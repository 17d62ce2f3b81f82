"""PCA and ridge regression, once each. Knows no anatomy."""
