"""git's own HTTP backend behind a login: git_http.py FOLDER PORT, and $PASSWORD.

It serves each bare repository in FOLDER.
"""

import base64
import os
import subprocess
import sys
from http import HTTPStatus
from http.client import parse_headers
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO

LOGIN = "Basic " + base64.b64encode(f"leoflow:{os.environ['PASSWORD']}".encode()).decode()


class Backend(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        request = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers["Authorization"] != LOGIN:
            self.answer(HTTPStatus.UNAUTHORIZED, {"WWW-Authenticate": 'Basic realm="git"'}, b"")
            return
        path, _, query = self.path.partition("?")
        env = os.environ | {
            "GIT_PROJECT_ROOT": sys.argv[1],
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "leoflow",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        output = BytesIO(subprocess.check_output(["git", "http-backend"], input=request, env=env))
        headers = dict(parse_headers(output))
        self.answer(int(headers.pop("Status", "200")[:3]), headers, output.read())

    do_POST = do_GET

    def answer(self, status: int, headers: dict[str, str], body: bytes) -> None:
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[2])), Backend)
    print("listening", flush=True)
    server.serve_forever()
