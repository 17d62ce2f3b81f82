"""From a `Limb` to a `Design`: templates, zones, sizing and the trimline."""
