from airflow._leoflow.refusal import DatabaseModel


class AssetAliasDetails(DatabaseModel): ...


class AssetDetails(DatabaseModel): ...
