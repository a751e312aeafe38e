"""The manual: a page for each file of `docs/`."""

import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit
from xml.etree.ElementTree import Element

from markdown import Markdown
from markdown.extensions.tables import TableExtension
from markdown.treeprocessors import Treeprocessor
from markupsafe import Markup

from site_builder.system.resources import DOCS
from site_builder.web.pages import Kind, Page

KIND = Kind("manual", "showcase/manual.html", "site_builder.checks.still_page")
CONTENTS = "index"


@dataclass(frozen=True)
class Chapter:
    path: str
    title: Markup
    body: Markup


def manual_pages() -> list[Page]:
    """The contents, and then the other pages in the order in which it links to them."""
    texts = {file.stem: file.read_text(encoding="utf-8") for file in sorted(DOCS.glob("*.md"))}
    listed = re.findall(r"\]\(([\w-]+)\.md", texts[CONTENTS])
    converter = Markdown(
        extensions=[TableExtension(use_align_attribute=True), "fenced_code", "toc"]
    )
    converter.treeprocessors.register(_ForTheSite(converter), "for the site", 1)
    chapters = []
    for name in dict.fromkeys([CONTENTS, *listed, *texts]):
        # On a phone, a block of code scrolls sideways, so the keyboard must reach it.
        body = Markup(converter.reset().convert(texts[name]).replace("<pre>", '<pre tabindex="0">'))
        title = Markup(converter.toc_tokens[0]["name"])
        chapters.append(Chapter(_path(name), title, body))
    return [
        Page(each.path, KIND, None if at else "Manual", {"chapter": each, "chapters": chapters})
        for at, each in enumerate(chapters)
    ]


def _path(name: str) -> str:
    return "manual.html" if name == CONTENTS else f"manual-{name}.html"


class _ForTheSite(Treeprocessor):
    """Leads links to the manual's pages, and lets a wide table scroll by itself."""

    def run(self, root: Element) -> None:
        for link in root.iter("a"):
            address = urlsplit(link.attrib["href"])
            if address.path.startswith("../"):  # The site has no copy of the repository.
                link.tag, link.attrib = "span", {}
            elif address.path.endswith(".md") and not address.scheme:
                link.set("href", address._replace(path=_path(Path(address.path).stem)).geturl())
        tables = [at for at, child in enumerate(root) if child.tag == "table"]
        for number, at in enumerate(tables, start=1):
            attributes = {"class": "scroller", "role": "region", "aria-label": f"Table {number}"}
            scroller = Element("div", attributes, tabindex="0")
            scroller.append(root[at])
            root[at] = scroller
