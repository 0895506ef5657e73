"""The `leoflow-compat` command."""
