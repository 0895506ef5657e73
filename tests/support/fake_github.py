"""As much of GitHub's REST API as the nightly uses, on loopback."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        hub, url = self.server, urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "null")
        token = None if url.path.startswith("/storage/") else "Bearer sesame"
        if self.headers["Authorization"] != token:
            return self.reply(401, {"message": "Bad credentials"})
        if hub.broken and hub.broken in url.path:
            return self.send_error(502)
        if refusal := token and hub.refuse(self.command, url.path):
            return self.reply(*refusal)
        path = url.path.removeprefix("/repos/our/repo").removeprefix("/repositories/1")
        query = dict(parse_qsl(url.query))
        data = hub.route(self.command, path.split("/")[1:], query, body)
        if isinstance(data, str):
            return self.reply(302, b"", {"Location": data})
        if isinstance(data, list):
            return self.reply_with_page(path, query, data[::-1])
        return self.reply(200, data)

    do_GET = do_POST = do_PATCH = answer

    def reply_with_page(self, path, query, items):
        """As on GitHub, the link names the repository by its number, and holds a cursor."""
        start, headers = int(query.get("after", 0)), {}
        end = start + min(int(query["per_page"]), self.server.page_size)
        if items[end:]:
            url = f"{self.server.links}/repositories/1{path}"
            first, following = (f"{url}?{urlencode(query | {'after': n})}" for n in (0, end))
            headers["Link"] = f'<{first}>; rel="first", <{following}>; rel="next"'
        page = items[start:end]
        self.reply(200, page if path == "/issues" else {"artifacts": page}, headers)

    def reply(self, status, data, headers=()):
        self.send_response(status)
        for name, value in dict(headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data if isinstance(data, bytes) else json.dumps(data).encode())

    def log_message(self, *_):
        pass


class FakeGitHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.artifacts, self.archives, self.issues, self.comments = [], [], [], []
        self.runs, self.broken, self.page_size = 0, None, 100
        self.refuse = lambda method, path: None
        """May give a status, a body and headers, to answer with instead."""
        self.links = f"http://127.0.0.1:{self.server_port}"
        self.env = {
            "GITHUB_API_URL": self.links,
            "GITHUB_REPOSITORY": "our/repo",
            "GITHUB_TOKEN": "sesame",
            "GITHUB_RUN_ID": "999",
        }

    def route(self, method, parts, query, body):
        match method, parts:
            case "GET", []:
                return {"default_branch": "main"}
            case "GET", ["actions", "artifacts"] if query["name"] == "nightly-history":
                return self.artifacts
            case "GET", ["actions", "artifacts", number, "zip"]:
                return f"/storage/{number}"
            case "GET", ["storage", number]:
                return self.archives[int(number)]
            case "GET", ["actions", "workflows", "nightly.yml", "runs"]:
                return {"total_count": self.runs}
            case "GET", ["issues"] if query["state"] == "all":
                return [issue for issue in self.issues if query["labels"] in issue["labels"]]
            case "POST", ["issues"]:
                self.issues.append({"number": len(self.issues) + 1, "state": "open", **body})
                return self.issues[-1]
            case "PATCH", ["issues", number]:
                self.issues[int(number) - 1] |= body
                return {}
            case "POST", ["issues", _, "comments"]:
                self.comments.append(body["body"])
                return {}
        raise AssertionError(f"GitHub has no {method} {parts}")

    def upload(self, archive, **run):
        number = len(self.archives)
        self.archives.append(archive)
        own = {"id": number, "head_branch": "main", "repository_id": 1, "head_repository_id": 1}
        facts = {"id": number, "created_at": f"{number:05}", "expired": False}
        self.artifacts.append({**facts, "workflow_run": own | run})
