"""Renders templates/. In HTML, SVG and Markdown alike, a value stays text."""

import re
from functools import cache

import jinja2

from leoflow_compat.config.lanes import LANES
from leoflow_compat.render import marks, provenance
from leoflow_compat.results import classes
from leoflow_compat.results.causes import by_cause
from leoflow_compat.results.result import INSTALL
from leoflow_compat.results.status import LABELS
from leoflow_compat.text import clip, printable


class Markdown(str):
    """Text that is already Markdown."""


def escape(value: object) -> str:
    """Text that stays text in Markdown, in a table's cell too."""
    if isinstance(value, Markdown):
        return value
    text = " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", str(value)).split())
    # An underscore inside a word is no markup, and test names are full of them.
    text = re.sub(r"[\\`*\[\]|~#$!]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)
    for character, entity in (("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("@", "&#64;")):
        text = text.replace(character, entity)
    return text


def render(template: str, **values: object) -> str:
    is_markdown = template.endswith(".md.j2")
    text = _templates(is_markdown).get_template(template).render(values)
    return re.sub(r"\n{3,}", "\n\n", text).strip() + "\n" if is_markdown else printable(text)


@cache
def _templates(is_markdown: bool) -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=not is_markdown,
        finalize=escape if is_markdown else None,
        undefined=jinja2.StrictUndefined,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "clip": clip,
        "label": LABELS.get,
        "mark": marks.mark,
        "markdown": Markdown,
        "by_cause": by_cause,
        "provenance": provenance.sentence,
    }
    templates.tests["showing_evidence"] = marks.shows_evidence
    templates.globals |= {
        "lanes": LANES,
        "INSTALL": INSTALL,
        "marks": marks.MARKS,
        "working": marks.WORKING,
        "bars": marks.BARS,
        "levels": classes.LEVELS,
        "kinds": classes.KINDS,
        "line": classes.line,
    }
    return templates
