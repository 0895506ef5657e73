schema_version: "1.0"
dag_id: http_connection_test
description: Check that tasks can use the HTTP connection http_default.
owner: examples
tags:
  - connection-test
python_version: "3.11"
dependencies:
  - apache-airflow-providers-http
