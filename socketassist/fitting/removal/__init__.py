"""Finding what is fused to a limb in its scan but isn't limb, and rebuilding the skin that it hides."""
