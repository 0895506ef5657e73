"""What a DAG author uses: leoflow.yaml, installing, and checking a DAG."""
