"""The manual's links lead somewhere, and it leaves out no command and no key."""

import re
from itertools import pairwise
from urllib.parse import unquote, urlsplit

from manual import DOCS, PAGES, tokens
from sandbox import REPOSITORY

from leoflow_compat.cli.main import COMMANDS
from leoflow_compat.config.matrix import Matrix


def links(page):
    """The file and the anchor of each relative link or picture."""
    for token in (child for block in tokens(page) for child in block.children or ()):
        if address := token.attrGet("href") or token.attrGet("src"):
            scheme, _, path, _, anchor = urlsplit(address)
            if not scheme:
                yield (page.parent / unquote(path) if path else page).resolve(), anchor


def anchors(page):
    headings = [text for start, text in pairwise(tokens(page)) if start.type == "heading_open"]
    titles = ["".join(child.content for child in heading.children) for heading in headings]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def broken_links(page):
    return [
        f"{file.name}#{anchor}"
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]


def test_every_relative_link_and_anchor_resolves():
    assert {page.name: found for page in PAGES if (found := broken_links(page))} == {}


def test_a_missing_file_picture_or_anchor_is_found(tmp_path):
    page = tmp_path / "a.md"
    page.write_text("# The `[[gaps]]` key\n[a](#the-gaps-key) [b](a.md#gaps) [c](c.md) ![](d.png)")
    assert broken_links(page) == ["a.md#gaps", "c.md#", "d.png#"]


def test_the_readme_links_to_every_page_or_its_folder():
    linked = {file for file, _ in links(REPOSITORY / "README.md")} - {DOCS}
    assert [
        page.name for page in DOCS.rglob("*.md") if linked.isdisjoint({page, page.parent})
    ] == []


def test_the_pages_that_the_code_names_exist():
    patterns = ("*.toml", ".github/**/*.yml", "bench/*.py", "src/**/*.py", "shim/README.md")
    files = [file for pattern in patterns for file in REPOSITORY.glob(pattern)]
    named = {name for f in files for name in re.findall(r"docs/(\S+\.md)", f.read_text("utf-8"))}
    assert "matrix.md" in named
    assert [name for name in named if not (DOCS / name).exists()] == []


def test_every_command_is_mentioned():
    text = "".join(page.read_text("utf-8") for page in PAGES if page.name != "CHANGELOG.md")
    mentioned = re.findall(r"(?:leoflow-compat|nox -s) ([\w-]+)", text)
    assert set(COMMANDS) - set(mentioned) == set()


def test_every_key_of_matrix_toml_is_described():
    schema = Matrix.model_json_schema()
    keys = {key for table in (schema, *schema["$defs"].values()) for key in table["properties"]}
    quoted = re.findall(r"`(.*?)`", (DOCS / "matrix.md").read_text("utf-8"))
    assert keys - set(re.findall(r"\w+", " ".join(quoted))) == set()
