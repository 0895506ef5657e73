from airflow._leoflow.refusal import DatabaseModel


class SerializedBaseOperator(DatabaseModel): ...


class SerializedDAG(DatabaseModel): ...


class LazyDeserializedDAG(DatabaseModel): ...
