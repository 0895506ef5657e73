"""The factories that make one operator, by the `type` that chooses each."""

from typing import Any, Literal

from pydantic import Field, field_validator

from leoflow_compat.operator_cases.components import Endpoint, S3Url, Table, Text, Value
from leoflow_compat.operator_cases.factory import AnyOperator, AnySensor, Sensor, SingleOperator

SQL = "airflow.providers.common.sql.operators.sql"
S3 = "airflow.providers.amazon.aws.operators.s3"


class SqlQuery(SingleOperator):
    path = f"{SQL}.SQLExecuteQueryOperator"

    sql: Value
    parameters: Value = None

    @field_validator("sql")
    @classmethod
    def _is_statements(cls, sql: Any) -> Any:
        statements = sql if isinstance(sql, list) else [sql]
        if not statements or not all(isinstance(each, str) and each for each in statements):
            raise ValueError("must be SQL as text, or a list of statements")
        return sql


class SqlCheck(SingleOperator):
    path = f"{SQL}.SQLCheckOperator"

    sql: Text


class SqlValueCheck(SqlCheck):
    path = f"{SQL}.SQLValueCheckOperator"

    pass_value: Value
    tolerance: float | None = None


class SqlThresholdCheck(SqlCheck):
    path = f"{SQL}.SQLThresholdCheckOperator"

    min_threshold: Value
    max_threshold: Value


class SqlColumnCheck(SingleOperator):
    path = f"{SQL}.SQLColumnCheckOperator"

    table: Text = "${name}"
    column_mapping: Table


class SqlTableCheck(SingleOperator):
    path = f"{SQL}.SQLTableCheckOperator"

    table: Text = "${name}"
    checks: dict[str, Text] = Field(min_length=1)

    def arguments(self) -> dict[str, Any]:
        checks = {name: {"check_statement": sql} for name, sql in self.checks.items()}
        return {"table": self.table, "checks": checks}


class SqlSensor(Sensor):
    path = "airflow.providers.common.sql.sensors.sql.SqlSensor"

    sql: Text


class Http(SingleOperator):
    path = "airflow.providers.http.operators.http.HttpOperator"
    conn_argument = "http_conn_id"

    method: Literal["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"] = "GET"
    endpoint: Endpoint
    data: Value = None
    headers: dict[str, str] | None = None

    @property
    def default_task_id(self) -> str:
        return f"http_{self.method.lower()}"

    def arguments(self) -> dict[str, Any]:
        return super().arguments() | {"endpoint": str(self.endpoint)}


class RedisPublish(SingleOperator):
    path = "airflow.providers.redis.operators.redis_publish.RedisPublishOperator"
    conn_argument = "redis_conn_id"

    channel: Text
    message: str


class S3Operator(SingleOperator):
    conn_argument = "aws_conn_id"

    url: S3Url


class S3Put(S3Operator):
    path = f"{S3}.S3CreateObjectOperator"

    data: str

    def arguments(self) -> dict[str, Any]:
        return {"s3_bucket": self.url.bucket, "s3_key": self.url.key, "data": self.data}


class S3List(S3Operator):
    path = f"{S3}.S3ListOperator"

    def arguments(self) -> dict[str, Any]:
        return {"bucket": self.url.bucket, "prefix": self.url.key}


class S3Copy(S3Operator):
    path = f"{S3}.S3CopyObjectOperator"

    to: S3Url

    def arguments(self) -> dict[str, Any]:
        return {
            "source_bucket_name": self.url.bucket,
            "source_bucket_key": self.url.key,
            "dest_bucket_name": self.to.bucket,
            "dest_bucket_key": self.to.key,
        }


class S3Delete(S3Operator):
    path = f"{S3}.S3DeleteObjectsOperator"

    def arguments(self) -> dict[str, Any]:
        return {"bucket": self.url.bucket, "keys": self.url.key}


class S3CreateBucket(SingleOperator):
    path = f"{S3}.S3CreateBucketOperator"
    conn_argument = "aws_conn_id"

    bucket_name: Text = "${name}"


class S3DeleteBucket(S3CreateBucket):
    path = f"{S3}.S3DeleteBucketOperator"

    force_delete: bool = False


OPERATORS: dict[str, type[SingleOperator]] = {
    "operator": AnyOperator,
    "sensor": AnySensor,
    "sql": SqlQuery,
    "sql_check": SqlCheck,
    "sql_value_check": SqlValueCheck,
    "sql_threshold_check": SqlThresholdCheck,
    "sql_column_check": SqlColumnCheck,
    "sql_table_check": SqlTableCheck,
    "sql_sensor": SqlSensor,
    "http": Http,
    "redis_publish": RedisPublish,
    "s3_put": S3Put,
    "s3_list": S3List,
    "s3_copy": S3Copy,
    "s3_delete": S3Delete,
    "s3_create_bucket": S3CreateBucket,
    "s3_delete_bucket": S3DeleteBucket,
}
