"""What a DAG author uses: checking a project, installing it, and building its task image."""
