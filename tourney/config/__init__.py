"""From a TOML file to one checked and resolved `Config`."""
