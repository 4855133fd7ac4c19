"""The parts of the manual that notes cite. The page holds a copy of each, so its links need no other file."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from thermolearn.core.keys import digest

# A note cites a page as docs/model.md, and a section as “Identities” in docs/outputs.md.
CITATION = re.compile(r"(?:“(?P<section>[^”]+)” in )?docs/(?P<page>[\w-]+\.md)")
_LOWEST_HEADING = 6
_HEADINGS_ABOVE = 2  # the report's own h1 and h2


@dataclass(frozen=True)
class Excerpt:
    id: str
    html: Markup


def excerpts(notes: Iterable[str], folder: Path) -> dict[str, Excerpt]:
    """By the words that cite them. A page that is not in the manual's folder has none."""
    return {
        cited[0]: Excerpt(f"manual-{digest(cited[0], 8)}", _as_html(folder / cited["page"], cited["section"]))
        for cited in {cited[0]: cited for note in notes for cited in CITATION.finditer(note)}.values()
        if (folder / cited["page"]).is_file()
    }


def with_links(note: Markup, cited: dict[str, Excerpt]) -> Markup:
    def link(citation: re.Match[str]) -> str:
        if citation[0] not in cited:
            return f"{citation[0]} (a page of the manual that was not installed)"
        return f'<a href="#{cited[citation[0]].id}">{citation[0]}</a>'

    return Markup(CITATION.sub(link, str(note)))


def _as_html(page: Path, section: str | None) -> Markup:
    """The manual's own links and pictures lead to files that a reader may lack, so only their text stays."""
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    for rule in ("link_open", "link_close"):
        markdown.add_render_rule(rule, lambda *_: "")
    markdown.add_render_rule("image", lambda _, tokens, i, *__: str(escape(tokens[i].content)))
    tokens = _section(markdown.parse(page.read_text("utf-8")), section)
    for token in (token for token in tokens if token.type.startswith("heading")):
        token.tag = f"h{min(int(token.tag[1]) + _HEADINGS_ABOVE, _LOWEST_HEADING)}"
    return Markup(markdown.renderer.render(tokens, markdown.options, {}))


def _section(tokens: list[Token], title: str | None) -> list[Token]:
    """The section with this title, or the whole page if it has none."""
    headings = [i for i, token in enumerate(tokens) if token.type == "heading_open"]
    for start in (i for i in headings if tokens[i + 1].content == title):
        end = next((i for i in headings if i > start and tokens[i].tag <= tokens[start].tag), None)
        return tokens[start:end]
    return tokens
