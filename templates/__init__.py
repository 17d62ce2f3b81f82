"""The built-in socket templates: one folder for each level, one TOML file for each style."""
