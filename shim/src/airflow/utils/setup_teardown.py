from airflow.sdk.definitions._internal.setup_teardown import (
    SetupTeardownContext as SetupTeardownContext,
)
