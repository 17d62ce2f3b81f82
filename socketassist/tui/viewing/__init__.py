"""Showing a socket: its views, flags and measures."""
