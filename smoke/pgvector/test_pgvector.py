"""PgVectorHook and its operator on a real Postgres with the vector extension."""

import pytest
from airflow.providers.pgvector.hooks.pgvector import PgVectorHook
from airflow.providers.pgvector.operators.pgvector import PgVectorIngestOperator
from leoflow_runner import run_operator

EMBEDDINGS = [("cat", "[1,0,0]"), ("kitten", "[9,1,0]"), ("car", "[0,1,1]")]


@pytest.fixture
def hook(unique_name):
    """On a database of this test's own, since an extension belongs to one."""
    PgVectorHook().run(f"CREATE DATABASE {unique_name}", autocommit=True)
    hook = PgVectorHook(database=unique_name)
    hook.create_extension("vector")
    hook.create_table("words", ["id serial", "word text", "embedding vector(3)"])
    hook.insert_rows("words", EMBEDDINGS, ["word", "embedding"])
    return hook


def nearest(hook, vector, operator="<->"):
    sql = f"SELECT word FROM words ORDER BY embedding {operator} %s::vector LIMIT 2"
    return [word for (word,) in hook.get_records(sql, [str(vector)])]


def test_a_search_gives_the_nearest_vectors_first(hook):
    assert nearest(hook, [1, 0.1, 0]) == ["cat", "car"]


def test_a_search_by_cosine_ignores_length(hook):
    assert nearest(hook, [1, 0.1, 0], "<=>") == ["kitten", "cat"]


def test_a_search_can_use_an_index(hook):
    hook.run("CREATE INDEX by_distance ON words USING hnsw (embedding vector_l2_ops)")
    search = "SELECT word FROM words ORDER BY embedding <-> '[0,1,2]' LIMIT 1"
    statements = ["SET enable_seqscan = off", f"EXPLAIN {search}", search]
    _, plan, found = hook.run(
        statements, handler=lambda cursor: cursor.description and list(cursor)
    )
    assert "by_distance" in str(plan)
    assert found == [("car",)]


def test_the_operator_ingests_a_templated_row(hook, unique_name):
    run_operator(
        PgVectorIngestOperator,
        conn_id="postgres_default",
        database=unique_name,
        sql="INSERT INTO words (word, embedding) VALUES (%s, %s)",
        parameters=["{{ ds }}", [0.0, 0.0, 5.0]],
    )
    assert nearest(hook, [0, 0, 4]) == ["2024-02-29", "car"]


def test_a_vector_of_another_size_is_refused(hook):
    with pytest.raises(Exception, match="expected 3 dimensions, not 2"):
        hook.insert_rows("words", [("flat", "[1,2]")], ["word", "embedding"])


def test_truncating_removes_the_vectors_and_restarts_the_ids(hook):
    hook.truncate_table("words")
    hook.insert_rows("words", [("dog", "[1,1,1]")], ["word", "embedding"])
    assert hook.get_records("SELECT id, embedding::text FROM words") == [(1, "[1,1,1]")]


def test_a_dropped_table_is_gone(hook):
    hook.drop_table("words")
    assert hook.get_first("SELECT to_regclass('words')") == (None,)
