"""A socket on a limb: its zones, trimline, tissue, measures and checks."""
