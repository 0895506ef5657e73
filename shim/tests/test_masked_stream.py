"""Output that is cut at any points is masked, and otherwise unchanged."""

import json
import random
from urllib.parse import quote, quote_plus

import pytest
from airflow._leoflow.masking.filter_process import messages
from airflow._leoflow.masking.filter_process.index import Index
from airflow._leoflow.masking.filter_process.stream import MaskedStream
from airflow._leoflow.masking.forms import forms_of

SPELLINGS = [
    str,
    quote,
    quote_plus,
    lambda text: quote(text, safe="@+"),
    lambda text: quote(quote(quote(text))),
    lambda text: json.dumps(text)[1:-1],
    lambda text: quote(json.dumps(text)[1:-1]),
    lambda text: "".join(f"%{byte:02X}" for byte in text.encode()),
]
WEB_TOKEN = b"eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl"


def stream_of(*secrets):
    stream = MaskedStream()
    for secret in secrets:
        for form in forms_of(secret):
            stream.add(form)
    return stream


def cut_up(rng, stream, data, longest):
    """Feed the data in pieces, with a pause after some."""
    shown, position = [], 0
    while position < len(data):
        size = rng.randint(1, longest)
        shown.append(stream.feed(data[position : position + size]))
        if rng.random() < 0.5:
            shown.append(stream.settle())
        position += size
    return b"".join([*shown, stream.flush()])


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("count", [1, 8])
def test_secrets_are_masked_and_all_else_is_kept(seed, count):
    rng = random.Random(seed)
    letters = 'abcdeXY12-é @/+"'
    secrets = ["".join(rng.choices(letters, k=rng.choice([6, 9, 16, 70]))) for _ in range(count)]
    pairs = []
    for _ in range(30):
        secret = rng.choice(SPELLINGS)(text := rng.choice(secrets)).encode()
        near_miss = rng.choice(SPELLINGS)(text[:-1]).encode()
        other = rng.choice([near_miss, rng.randbytes(9), b"\n", b"50%", b"%20", b"eyJ"])
        pairs += [(other, other), rng.choice([(secret, b"***")] * 5 + [(WEB_TOKEN, b"eyJ***")])]
    data, expected = (b"|".join(side) for side in zip(*pairs, strict=True))
    assert cut_up(rng, stream_of(*secrets), data, [3, 20, 500][seed % 3]) == expected


@pytest.mark.parametrize("seed", range(20))
def test_secrets_that_overlap_are_masked_as_if_nothing_were_cut(seed):
    rng = random.Random(seed)
    secrets = ["".join(rng.choices("a@%4", k=rng.randint(5, 7))) for _ in range(8)]
    pieces = ["a", "@", "%", "4", "%40", "%25", "25", *secrets, *map(quote, secrets)]
    data = "".join(rng.choices(pieces, k=200)).encode()
    whole = stream_of(*secrets)
    assert cut_up(rng, stream_of(*secrets), data, 5) == whole.feed(data) + whole.flush()


@pytest.mark.parametrize("size", [50, 60_000])
def test_the_index_finds_what_a_plain_search_does(size):
    rng, index = random.Random(size), Index()
    needles = {bytes(rng.choices(b"abcdefgh", k=rng.randint(1, 40))) for _ in range(200)}
    needles |= {needle + b"!" for needle in sorted(needles)[:20]}
    for needle in needles:
        index.add(needle)
    for needle in rng.sample(sorted(needles), 25):
        text = bytes(rng.choices(b"abcd", k=size + rng.randrange(8))) + needle
        assert set(index.search(text)) == {needle for needle in needles if needle in text}


def test_an_endless_line_is_masked_in_bounded_memory():
    stream, shown = stream_of("tide-pool"), []
    for _ in range(50):
        shown.append(stream.feed(b"pool" + b"x" * 9001 + b"tide-"))
        assert len(stream.held) < 20_000
    assert b"".join(shown) + stream.flush() == b"pool" + b"***".join([b"x" * 9001] * 50) + b"tide-"


def test_a_pause_holds_back_only_the_possible_start_of_a_secret():
    stream = stream_of("tide-pool")
    assert stream.feed(b"50% done") + stream.settle() == b"50% done"
    assert stream.feed(b", low tide") + stream.settle() == b", low "
    assert stream.feed(b"-pool") + stream.settle() == b"***"


def test_the_rest_of_a_secret_is_masked_after_a_flush():
    stream = stream_of("tide-pool")
    assert stream.feed(b"ti") + stream.flush() + stream.feed(b"de-pool\n") == b"ti***\n"


def test_messages_may_interleave_and_be_cut():
    forms = [b"a" * 600, b"b c\n"], [b"d" * 600]
    lines = zip(*(messages.encode(str(n), each) for n, each in enumerate(forms)), strict=True)
    data, decoder = messages.DRAIN.join(b"".join(pair) for pair in lines), messages.Decoder()
    received = [form for n in range(0, len(data), 7) for form in decoder.feed(data[n : n + 7])]
    assert (received, decoder.drains) == ([*forms[0], *forms[1]], 3)
