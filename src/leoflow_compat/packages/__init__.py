"""What a cell installs: the shim's wheel, pins and venvs."""
