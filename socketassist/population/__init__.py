"""Statistical shape models, and the synthetic limbs that they are built from."""
