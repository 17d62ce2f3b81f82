"""A case: a limb's designs, what was decided about each, and the file that holds them."""
