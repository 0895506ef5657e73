"""Package indexes for tests: one in a folder, and one that cannot be reached."""

import html
import socket

DAY = "2026-12-20T10:"


class Index:
    """A package index in a folder. Unlike plain wheels, it has upload times and yanks."""

    def __init__(self, sandbox):
        self._sandbox = sandbox
        self._root = sandbox.root.parent / "simple"
        sandbox.env["UV_INDEX"] = self._root.as_uri()
        self.airflow("3.2.2", "2026-05-29T05:")

    def add(self, name, version, time=f"{DAY}00:00Z", requires=(), **attributes):
        folder = self._root / name
        folder.mkdir(parents=True, exist_ok=True)
        wheel = self._sandbox.wheel(name, version, {}, requires)
        wheel.rename(folder / wheel.name)
        data = {"upload_time": time, **attributes}
        marks = "".join(f' data-{k.replace("_", "-")}="{html.escape(v)}"' for k, v in data.items())
        with (folder / "index.html").open("a") as page:
            page.write(f'<a href="{wheel.name}"{marks}>{wheel.name}</a>\n')

    def airflow(self, version, hour=DAY, requires=(), **attributes):
        parts = [f"apache-airflow-{part}=={version}" for part in ("core", "task-sdk")]
        provider = 'apache-airflow-providers-ftp; extra == "ftp"'
        self.add("apache-airflow-core", version, f"{hour}10:00Z")
        self.add("apache-airflow-task-sdk", version, f"{hour}20:30Z")
        self.add(
            "apache-airflow", version, f"{hour}05:00Z", [*parts, provider, *requires], **attributes
        )


def cut_off(sandbox):
    """Point uv at a port of ours on which nothing listens."""
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{unused.getsockname()[1]}/simple"
    sandbox.env |= {"UV_INDEX": address, "UV_HTTP_RETRIES": "0", "NO_PROXY": "127.0.0.1"}


def contents(root):
    return {path: path.is_file() and path.read_bytes() for path in root.rglob("*")}
