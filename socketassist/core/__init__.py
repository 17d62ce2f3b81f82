"""The values that all the rest pass around, the errors, and the registry of plugins."""
