"""Training the fit's networks. Needs the `train` extra; fitting does not."""
