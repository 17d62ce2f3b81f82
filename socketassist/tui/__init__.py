"""The prosthetist's terminal UI: a thin layer over the public API."""
