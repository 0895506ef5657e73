"""GitHub's REST API, as far as the nightly uses it."""

import http.client
import itertools
import json
import os
import re
import time
import urllib.request
from collections.abc import Iterator
from email.message import Message
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode

from leoflow_compat.errors import CompatError, InfrastructureError

_PAGE, _PAGES = 100, 20
_NEXT_PAGE = re.compile(r'<([^>]*)>; *rel="next"')
_TRIES = 4
_LONGEST_WAIT = 420
"""In seconds, for all of a step's requests. The shortest job is stopped after ten minutes."""


class GitHub:
    """One repository, named by the variables that Actions sets."""

    def __init__(self) -> None:
        names = ("GITHUB_API_URL", "GITHUB_REPOSITORY", "GITHUB_TOKEN")
        api, repository, self._token = values = [os.environ.get(n, "").strip() for n in names]
        if not all(values):
            raise CompatError(f"This step talks to GitHub. Set {', '.join(names)}.")
        if not re.fullmatch(r"[!-~]+", self._token):
            raise CompatError("GITHUB_TOKEN holds a character that no token has.")
        self._api = api.rstrip("/")
        self._base = f"{self._api}/repos/{repository}"
        self._waited = 0

    def download(self, path: str) -> bytes:
        return self._send("GET", self._base + path)[0]

    def ask(self, method: str, path: str, body: object = None) -> Any:
        return self._json(method, self._base + path, body)[0]

    def each(self, path: str, key: str | None = None, **query: str) -> Iterator[dict[str, Any]]:
        """Only the Link header says whether there is more, as a page may be short."""
        url = f"{self._base}{path}?{urlencode(query)}&per_page={_PAGE}"
        for _ in range(_PAGES):
            answer, headers = self._json("GET", url)
            yield from answer[key] if key else answer
            if not (following := _NEXT_PAGE.search(headers.get("Link", ""))):
                return
            url = following[1]
            if not url.startswith(f"{self._api}/"):
                raise InfrastructureError(f"The next page of {path} is not at {self._api}.")
        raise InfrastructureError(f"GitHub lists more than {_PAGES} pages of {path}.")

    def _json(self, method: str, url: str, body: object = None) -> tuple[Any, Message]:
        content, headers = self._send(method, url, body)
        try:
            return json.loads(content), headers
        except ValueError:
            raise InfrastructureError(f"{method} {url} gave no JSON.") from None

    def _send(self, method: str, url: str, body: object = None) -> tuple[bytes, Message]:
        data = None if body is None else json.dumps(body).encode()
        headers = {"Accept": "application/vnd.github+json", "Content-Type": "application/json"}
        tries = itertools.count(1)
        while True:
            try:
                request = urllib.request.Request(url, data, headers, method=method)
                # A download is redirected to a storage service, which must not get the token.
                request.add_unredirected_header("Authorization", f"Bearer {self._token}")
                with urllib.request.urlopen(request, timeout=60) as response:
                    return response.read(), response.headers
            except HTTPError as refusal:
                self._wait_or_fail(method, url, refusal, next(tries))
            except (OSError, ValueError, http.client.HTTPException) as error:
                raise InfrastructureError(f"{method} {url} failed: {error}.") from None

    def _wait_or_fail(self, method: str, url: str, refusal: HTTPError, tries: int) -> None:
        reason = _reason(refusal)
        failure = f"{method} {url} failed with {refusal.code}: {reason}."
        if (seconds := _rate_limit(refusal, reason, tries)) is not None:
            end = time.strftime("%H:%M", time.gmtime(time.time() + min(seconds, 86_400) + 60))
            failure += f" This is a rate limit. Run the job again after {end} UTC."
        elif refusal.code >= 500 and method != "POST":
            # A POST may have taken effect, and a second one would open a second issue.
            seconds = 2**tries
        if seconds is None or tries == _TRIES or self._waited + seconds > _LONGEST_WAIT:
            raise InfrastructureError(failure) from None
        print(f"GitHub answered {refusal.code}. Trying again in {seconds} s.", flush=True)
        self._waited += seconds
        time.sleep(seconds)


def _reason(refusal: HTTPError) -> str:
    """GitHub's own words, which tell a missing permission from a rate limit."""
    try:
        with refusal:
            return str(json.load(refusal)["message"])[:300].rstrip(".")
    except (OSError, ValueError, LookupError, TypeError, http.client.HTTPException):
        return refusal.reason


def _rate_limit(refusal: HTTPError, reason: str, tries: int) -> int | None:
    """The seconds to wait, by the rules in GitHub's manual. None if this is no rate limit."""
    if refusal.code not in (403, 429):
        return None
    headers = refusal.headers
    after, reset = headers.get("Retry-After", ""), headers.get("X-RateLimit-Reset", "")
    if after.isdecimal():
        return int(after)
    if headers.get("X-RateLimit-Remaining") == "0" and reset.isdecimal():
        return max(int(reset) - int(time.time()), 0) + 1
    return 30 << tries if refusal.code == 429 or "rate limit" in reason.lower() else None
