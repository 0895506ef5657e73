from leoflow_compat.errors import InfrastructureError
from leoflow_compat.packages.index_visits import IndexVisits


def test_only_a_question_that_was_answered_today_stays_offline(tmp_path):
    visits = IndexVisits(tmp_path)
    assert [visits.ask(each, bool) for each in ("a", "a", "b")] == [False, True, False]
    for note in tmp_path.glob("*/*"):
        note.write_text("2001-01-01")
    assert [visits.ask("a", bool), visits.ask("a", bool)] == [False, True]
    visits.forget()
    assert not visits.ask("a", bool)


def test_the_index_is_asked_again_for_what_the_cache_has_lost(tmp_path):
    def ask_uv(offline):
        if offline:
            raise InfrastructureError("not in the cache")
        return "answer"

    assert [IndexVisits(tmp_path).ask("a", ask_uv) for _ in range(2)] == ["answer", "answer"]
