"""Changing, saving and exporting a design."""
