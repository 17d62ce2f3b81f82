"""A clinic's own cases, and what can be learned from them."""
