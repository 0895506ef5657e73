"""GitHub's REST API, as far as the nightly uses it."""

import http.client
import json
import os
import re
import urllib.request
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

from leoflow_compat.errors import CompatError, InfrastructureError

_PAGE, _PAGES = 100, 20


class GitHub:
    """One repository, named by the variables that Actions sets."""

    def __init__(self) -> None:
        names = ("GITHUB_API_URL", "GITHUB_REPOSITORY", "GITHUB_TOKEN")
        api, repository, self._token = values = [os.environ.get(n, "").strip() for n in names]
        if not all(values):
            raise CompatError(f"This step talks to GitHub. Set {', '.join(names)}.")
        if not re.fullmatch(r"[!-~]+", self._token):
            raise CompatError("GITHUB_TOKEN holds a character that no token has.")
        self._base = f"{api.rstrip('/')}/repos/{repository}"

    def send(self, method: str, path: str, body: object = None) -> bytes:
        data = None if body is None else json.dumps(body).encode()
        headers = {"Accept": "application/vnd.github+json", "Content-Type": "application/json"}
        try:
            request = urllib.request.Request(self._base + path, data, headers, method=method)
            # A download is redirected to a storage service, which must not get the token.
            request.add_unredirected_header("Authorization", f"Bearer {self._token}")
            with urllib.request.urlopen(request, timeout=60) as response:
                return bytes(response.read())
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise InfrastructureError(f"{method} {self._base}{path} failed: {error}.") from None

    def ask(self, method: str, path: str, body: object = None) -> Any:
        try:
            return json.loads(self.send(method, path, body))
        except ValueError:
            raise InfrastructureError(f"{method} {self._base}{path} gave no JSON.") from None

    def each(self, path: str, key: str | None = None, **query: str) -> Iterator[dict[str, Any]]:
        for page in range(1, _PAGES + 1):
            answer = self.ask("GET", f"{path}?{urlencode(query)}&per_page={_PAGE}&page={page}")
            items = answer[key] if key else answer
            yield from items
            if len(items) < _PAGE:
                return
        raise InfrastructureError(f"GitHub lists more than {_PAGE * _PAGES} of {path}.")
