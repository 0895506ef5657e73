schema_version: "1.0"
dag_id: mysql_connection_test
description: Check that tasks can use the MySQL connection mysql_default.
owner: examples
tags:
  - connection-test
python_version: "3.11"
dependencies:
  - apache-airflow-providers-mysql
