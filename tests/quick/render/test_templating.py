import random

from markdown_it import MarkdownIt

from leoflow_compat.render.templating import escape


def test_text_stays_text_in_a_markdown_table():
    markdown = MarkdownIt().enable(["table", "strikethrough"])
    pieces = [*"\\`*_[]()|~#<>&!@\n a", "<b>", "&amp;", "__", "![x](y)", "a_b"]
    chance = random.Random(5)
    for _ in range(500):
        text = "x" + "".join(chance.choices(pieces, k=8)) + "x"
        tokens = markdown.parse(f"| h | i |\n|---|---|\n| {escape(text)} | end |")
        cell, end = [token.children for token in tokens if token.type == "inline"][2:]
        assert [(part.type, part.content) for part in cell] == [("text", " ".join(text.split()))]
        assert end[0].content == "end"
