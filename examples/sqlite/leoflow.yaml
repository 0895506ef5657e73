schema_version: "1.0"
dag_id: sqlite_connection_test
description: Check that tasks can use the SQLite connection sqlite_default.
owner: examples
tags:
  - connection-test
python_version: "3.11"
dependencies:
  - apache-airflow-providers-sqlite
