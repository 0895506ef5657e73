from airflow.sdk.definitions._internal.mixins import DependencyMixin as DependencyMixin
