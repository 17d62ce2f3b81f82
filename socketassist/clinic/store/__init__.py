"""A library's file, and importing cases into it."""
