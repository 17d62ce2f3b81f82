"""The PDF fit report."""
