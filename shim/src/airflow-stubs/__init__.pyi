from airflow import configuration as configuration
from airflow import exceptions as exceptions
from airflow import models as models
from airflow import sdk as sdk
from airflow import settings as settings
from airflow import utils as utils
from airflow import version as version
from airflow.exceptions import AirflowException as AirflowException
from airflow.sdk import DAG as DAG
from airflow.sdk import Asset as Asset
from airflow.sdk import XComArg as XComArg

__version__: str
