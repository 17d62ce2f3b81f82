"""From the start screen to a fitted limb."""
