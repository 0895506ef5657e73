"""OpenSearchHook and its operators on a real OpenSearch node."""

import pytest
from airflow.exceptions import AirflowException
from airflow.providers.opensearch.hooks.opensearch import OpenSearchHook
from airflow.providers.opensearch.operators.opensearch import (
    OpenSearchAddDocumentOperator,
    OpenSearchCreateIndexOperator,
    OpenSearchQueryOperator,
)
from leoflow_runner import run_operator
from opensearchpy import RequestError, Search

MAPPINGS = {"properties": {"title": {"type": "text"}, "day": {"type": "date"}}}
ARTICLES = {
    1: {"title": "Rain in São Paulo", "day": "2024-02-28"},
    2: {"title": "Snow in Oslo", "day": "2024-02-29"},
    3: {"title": "More rain, and rain again", "day": "2024-02-29"},
}


@pytest.fixture(scope="module")
def hook():
    return OpenSearchHook("opensearch_default", log_query=True)


@pytest.fixture
def index(hook, unique_name):
    body = {"mappings": MAPPINGS}
    run_operator(OpenSearchCreateIndexOperator, index_name=unique_name, index_body=body)
    for number, article in ARTICLES.items():
        hook.index(article, unique_name, number)
    hook.client.indices.refresh(index=unique_name)
    yield unique_name
    hook.client.indices.delete(index=unique_name)


def ids(response):
    return [int(hit["_id"]) for hit in response["hits"]["hits"]]


def test_a_search_ranks_the_matching_documents(hook, index):
    assert ids(hook.search({"query": {"match": {"title": "RAIN"}}}, index)) == [3, 1]


def test_documents_are_deleted_by_query_and_by_id(hook, index):
    assert hook.delete(index, query={"query": {"match": {"title": "oslo"}}})["deleted"] == 1
    hook.delete(index, doc_id=3)
    hook.client.indices.refresh(index=index)
    assert ids(hook.search({"query": {"match_all": {}}}, index)) == [1]


def test_the_indexs_mapping_refuses_a_bad_document(hook, index):
    with pytest.raises(RequestError, match="mapper_parsing_exception"):
        hook.index({"day": "yesterday"}, index, 4)


def test_creating_an_index_twice_fails_the_task(index):
    with pytest.raises(AirflowException, match="resource_already_exists_exception"):
        run_operator(OpenSearchCreateIndexOperator, index_name=index, index_body={})


def test_the_operator_replaces_a_document(hook, index):
    document = {"title": "Sun in 東京"}
    outcome = run_operator(
        OpenSearchAddDocumentOperator, index_name=index, document=document, doc_id=2
    )
    assert outcome.xcom["result"] == "updated"
    assert hook.client.get(index=index, id=2)["_source"] == document


def test_the_operator_runs_a_templated_query(index):
    query = {"query": {"range": {"day": {"lt": "{{ ds }}"}}}}
    assert ids(run_operator(OpenSearchQueryOperator, index_name=index, query=query).xcom) == [1]


def test_the_operator_runs_a_search_object(index):
    search = Search(index=index).query("match", title="snow")
    found = run_operator(OpenSearchQueryOperator, search_object=search).result
    assert [hit.title for hit in found] == ["Snow in Oslo"]
