from typing import TypedDict

from airflow._leoflow.refusal import NO_DATABASE, refused_function

get_hitl_detail_content_detail = refused_function("Asking a person for input", NO_DATABASE)
update_hitl_detail_response = upsert_hitl_detail = get_hitl_detail_content_detail


class HITLUser(TypedDict):
    id: str
    name: str
