"""Building, validating, fetching and sampling shape models."""
