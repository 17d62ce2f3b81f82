"""Meshes, frames, charts and sections. Knows no anatomy."""
