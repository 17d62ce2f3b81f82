"""Learning a clinic's designs from its library."""
