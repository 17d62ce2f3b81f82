"""Training the fit's networks on a level's generator. Needs the `train` extra; fitting does not."""
