"""Turning a design into files that machines can make."""
