"""Describing what a clinic does, by the methods of the design papers."""
