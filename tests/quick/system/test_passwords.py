import base64
import json
from urllib.parse import quote, quote_plus, unquote

import pytest

from leoflow_compat.system.passwords import PUNCTUATION, Passwords


@pytest.mark.parametrize("encode", [str, repr, json.dumps, quote, quote_plus])
def test_a_password_is_scrubbed_however_it_is_quoted(encode):
    passwords = Passwords()
    password = passwords.punctuated()
    assert passwords.scrub(encode(password)) == encode(PUNCTUATION + "TOKEN").replace(
        "TOKEN", "***"
    )


@pytest.mark.parametrize("login", ["a", "ab", "abc"])
def test_a_basic_auth_header_no_longer_gives_the_password(login):
    passwords = Passwords()
    header = base64.b64encode(f"{login}:{passwords.punctuated()}".encode()).decode()
    assert len(passwords.scrub(header)) < len(header) - 20


def test_the_end_of_a_shortened_password_is_scrubbed():
    passwords = Passwords()
    assert passwords.scrub(f"'p@:...{passwords.punctuated()[-12:]}'") == "'p@:...***'"


def test_a_password_does_not_survive_a_second_decoding():
    password = Passwords().punctuated()
    assert unquote(password) != password
