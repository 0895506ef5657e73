"""Operator cases: TOML in a provider's smoke folder, turned into calls that a cell runs."""
