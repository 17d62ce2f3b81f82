"""Reading and writing the files that users bring and keep."""
