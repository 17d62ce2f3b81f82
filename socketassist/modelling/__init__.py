"""Building, validating, fetching, sampling and training shape models."""
