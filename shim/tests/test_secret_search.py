"""The filter's searches, against models that try every spelling at every place."""

import itertools
import random
import sys
from types import SimpleNamespace
from urllib.parse import quote

import pytest
from airflow._leoflow.masking.filter_process import messages
from airflow._leoflow.masking.filter_process.index import Index
from airflow._leoflow.masking.filter_process.matcher import Matcher
from airflow._leoflow.masking.filter_process.percent import Form
from airflow._leoflow.masking.filter_process.stream import MaskedStream
from airflow._leoflow.masking.forms import forms_of

SECRETS = [b"ab", b"a/b", b"/ab", b"ab/", b"a/a/", b"aa%b", b"//", b"a\xffb", b"\x00a", b"a b"]
WEB_TOKEN = b"eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl"


def spellings_of(secret):
    def ways(byte):
        escapes = [b"%" + b"25" * depth + b"%02x" % byte for depth in range(3)]
        return {bytes([byte]), *([] if byte in b"ab" else [*escapes, *map(bytes.upper, escapes)])}

    return sorted(map(b"".join, itertools.product(*map(ways, secret))))


def texts_around(secret, count=40):
    chance, whole = random.Random(secret), spellings_of(secret)
    for _ in range(count):
        pieces = [*chance.choices(whole, k=2), b"a", b"b", b"/", b"%", b"%2", b" ", b"X"]
        text = b"".join(chance.choices(pieces, k=chance.randint(1, 6)))
        yield text[: chance.randint(1, len(text))] if chance.random() < 0.5 else text


def matcher_of(*secrets):
    matcher = Matcher()
    for secret in secrets:
        matcher.add(secret)
    return matcher


@pytest.mark.parametrize("secret", SECRETS)
def test_every_byte_of_every_spelling_is_covered_and_no_other(secret):
    matcher, whole = matcher_of(secret, secret), spellings_of(secret)
    for text in texts_around(secret):
        places = [(n, n + len(s)) for s in whole for n in range(len(text)) if text.startswith(s, n)]
        expected = {n for span in places for n in range(*span)}
        assert [n for span in matcher.spans(text) for n in range(*span)] == sorted(expected), text


@pytest.mark.parametrize("secret", SECRETS)
def test_an_end_is_open_from_the_first_place_where_a_spelling_may_have_begun(secret):
    matcher, whole = matcher_of(secret), spellings_of(secret)
    starts = {spelling[:size] for spelling in whole for size in range(len(spelling))}
    for text in [*texts_around(secret), *(b"XX" + s[:-1] for s in whole)]:
        assert matcher.open_end(text) == min(n for n in range(len(text) + 1) if text[n:] in starts)


@pytest.mark.parametrize("secret", SECRETS)
def test_a_form_knows_its_longest_spelling_and_the_longest_part_that_all_share(secret):
    form, whole = Form(secret), spellings_of(secret)
    assert form.reach == max(map(len, whole))
    assert all(form.anchor in spelling for spelling in whole)


@pytest.mark.parametrize("escapes", [5, 6, 200])
def test_a_form_that_is_all_escapes_is_not_encoded_again(escapes):
    assert Form(b"%61" * escapes).reach == 3 * escapes


def test_a_short_run_of_escapes_may_be_a_secret_that_is_encoded_again():
    assert matcher_of(b"%61%62%63%64%6").mask_text("%2561%2562%2563%2564%256") == "***"


@pytest.mark.parametrize("size", [63, 64, 65, 300])
def test_a_long_secret_is_matched_to_its_last_byte(size):
    secret = "/".join(["x" * (size - 4), "y", "z"])
    near_miss, spelt = quote(secret[:-1], safe=""), quote(secret, safe="")
    masked = matcher_of(secret.encode()).mask_text(f"{spelt}{spelt} {near_miss}! {near_miss}")
    assert masked == f"****** {near_miss}! {near_miss}"


@pytest.mark.parametrize("prefix", ["", "%"])
@pytest.mark.parametrize(
    ("secrets", "text", "masked"),
    [
        (["aaa"], "aaaa.aa", "***.aa"),
        (["a/a"], "a/a/a.a/", "***.a/"),
        (["abcdef", "bc", "de"], "abcdefg", "***g"),
        (["ab", "cd", "de", "ef", "fg"], "ab.cdefg.ab", "***.***.***"),
        (["ab/c", "ab!d", "ab"], "ab!d ab/c ab?", "*** *** ***?"),
        (["ab"], "\udc80ab\udc80", "\udc80***\udc80"),
    ],
)
def test_secrets_that_overlap_become_one_mask(prefix, secrets, text, masked):
    assert matcher_of(*map(str.encode, secrets)).mask_text(prefix + text) == prefix + masked


@pytest.mark.parametrize(("text", "start"), [(b"eyJhb", 0), (b" eyJhb", 1), (b"eyJhb a", 7)])
def test_a_word_that_starts_like_a_web_token_is_open_until_it_ends(text, start):
    assert Matcher().open_end(text) == start


@pytest.mark.parametrize("secret", [b"x" * 20_000 + b"!", WEB_TOKEN + b"x" * 14_000])
def test_the_longest_secrets_are_masked_across_reads(secret):
    stream = MaskedStream()
    stream.add(secret if secret.endswith(b"!") else b"other")
    shown = [stream.feed(secret[n : n + 3000]) for n in range(0, len(secret), 3000)]
    assert (b"".join(shown) + stream.flush()).removeprefix(b"eyJ") == b"***"


@pytest.mark.parametrize(
    ("pieces", "shown"),
    [
        ([b"abab", b"ab"], [b"***", b""]),
        ([b"abab", b"abab"], [b"***", b""]),
        ([b"abab", b"cdcd"], [b"***", b"***"]),
        ([b"abab.c", b"dcd"], [b"***.c", b"***"]),
        ([b"a", b"b", b"ab."], [b"a", b"b", b"***."]),
        ([b"one\neyJ", WEB_TOKEN[3:], b" two"], [b"one\neyJ", b"***", b" two"]),
    ],
)
def test_a_flush_neither_repeats_a_mask_nor_drops_one(pieces, shown):
    stream = MaskedStream()
    stream.add(b"abab"), stream.add(b"cdcd")
    assert [stream.feed(piece) + stream.flush() for piece in pieces] == shown


def test_a_finished_line_never_waits_for_the_next():
    stream = MaskedStream()
    stream.add(b"one\ntwo")
    assert stream.feed(b"one\ntwo\n") == b"one\ntwo\n"
    assert [stream.feed(data) for data in (b"\n", b"one\n", b"two\nthr")] == [
        b"\n",
        b"one\n",
        b"two\n",
    ]


class Text(bytes):
    """Counts the passes that are made over it for a needle."""

    passes = 0

    def __contains__(self, needle):
        self.passes += isinstance(needle, bytes)
        return super().__contains__(needle)


def index_of(needles):
    index = Index()
    for needle in needles:
        index.add(needle)
    return index


@pytest.mark.parametrize("size", [6, 7, 8, 14, 15, 16, 30])
def test_a_needle_is_found_at_every_offset_and_the_others_cost_no_pass(size):
    chance = random.Random(size)
    needles = [chance.randbytes(size) for _ in range(40)]
    index = index_of(needles)
    for before, after in itertools.product(range(9), (0, 1, 7)):
        text = Text(b"." * before + needles[before] + b"." * after)
        assert (index.search(text), text.passes) == ([needles[before]], 40 if size < 7 else 1)


def test_needles_that_differ_only_in_their_first_bytes_are_told_apart_if_they_are_long():
    needles = [b"%08d-shared" % n for n in range(0, 10**8, 3_333_331)]
    text = Text(needles[5])
    assert (index_of(needles).search(text), text.passes) == ([needles[5]], 1)


@pytest.mark.parametrize(("count", "size"), [(4, 2000), (5, 5 * 256), (30, 10_000)])
def test_a_long_text_is_not_searched_for_needles_whose_bytes_it_lacks(count, size):
    text = Text(b"abc".ljust(size))
    index = index_of([b"abc", *(b"abc%d" % n for n in range(count - 1))])
    assert (index.search(text), text.passes) == ([b"abc"], 1)


def test_each_line_of_a_message_is_written_atomically():
    lines = messages.encode("4194304.999999999", [b"x" * 5000])
    assert max(map(len, lines)) <= 512
    assert messages.Decoder().feed(b"".join(lines)) == [b"x" * 5000]
    assert messages.Decoder().feed(b"".join(messages.encode("m", []))) == []


def test_a_plain_secret_has_no_form_that_is_only_a_part_of_it():
    assert forms_of("kelpz") == {b"kelpz", b"%6b%65%6c%70%7a", b"%6B%65%6C%70%7A"}


@pytest.mark.parametrize(
    ("secret", "form", "is_one"),
    [
        ("it's\n", rb"it's\n", True),
        ("it's\n", rb"it\'s\n", True),
        ("it's\x00", rb"it's\x00", True),
        ("é\x00", "é\\x00".encode(), True),
        ('é"', 'é\\"'.encode(), True),
        ("a\\b", b"a" + b"\\" * 4 + b"b", True),
        ("a\\b", b"a" + b"\\" * 8 + b"b", False),
        ("a b", b"a+b", True),
        ("abcd%21", b"abcd!", True),
        ("abc%21", b"abc!", False),
        ("€uro", b"\x80uro", True),
        ("€ü", b"?\xfc", True),
        ("€ü", b"\\u20ac\xfc", True),
        ("\udcffü", b"\xff\xc3\xbc", True),
        ("€ü", b"??", False),
        ("ключ", "ключ".encode("koi8-r"), True),
    ],
)
def test_a_secret_is_looked_for_as_output_may_spell_it(monkeypatch, secret, form, is_one):
    monkeypatch.setattr(sys, "__stdout__", SimpleNamespace(encoding="koi8-r"))
    assert (form in forms_of(secret)) is is_one


def test_a_task_without_stdout_still_has_its_secrets_masked(monkeypatch):
    monkeypatch.setattr(sys, "__stdout__", None)
    assert "grün".encode() in forms_of("grün")
