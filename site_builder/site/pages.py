"""A page, and how a list of pages becomes HTML with one style sheet and one menu."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markdown import markdown
from markdown.extensions.tables import TableExtension
from markdown.extensions.toc import TocExtension
from markupsafe import Markup

from site_builder.resources import STATIC, TEMPLATES
from site_builder.site.scripts import bundle, data_script
from site_builder.site.writer import SiteWriter
from site_builder.studies.sealing import RECEIPT_FILE, StudyFolder

STANDALONE_CHART = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="720" font-family="sans-serif" font-size="13"'
)


@dataclass(frozen=True)
class Page:
    path: str
    kind: str
    """Names the template, `templates/<kind>.html`, and the page's browser checks."""
    label: str | None
    """Its name in the menu, if it is listed there."""
    context: dict[str, Any] = field(default_factory=dict)
    script: str | None = None
    """The entry module, under `static/js`."""
    data: Any = None
    """What the script's `pageData()` returns."""
    section: str | None = None
    """Pages of one section take one place in the menu, and show each other as tabs."""


def write_pages(writer: SiteWriter, title: str, pages: Sequence[Page]) -> None:
    environment = _environment()
    styles = b"\n".join(path.read_bytes() for path in sorted((STATIC / "css").glob("*.css")))
    environment.globals |= {
        "site_title": title,
        "pages": pages,
        "menu": _menu(pages),
        "publish_table": lambda table: writer.asset(f"{_slug(table.caption)}.csv", table.csv()),
        "publish_chart": lambda name, svg: writer.asset(f"{_slug(name)}.svg", _standalone(svg)),
        "stylesheet": writer.asset("site.css", styles),
        "icon": writer.asset("icon.svg", (STATIC / "icon.svg").read_bytes()),
    }
    for page in pages:
        html = environment.get_template(f"{page.kind}.html").render(
            page=page,
            script=page.script and writer.asset(page.script, bundle(page.script)),
            data=page.data and writer.asset(f"{page.kind}-data.js", data_script(page.data)),
            **page.context,
        )
        writer.page(page.path, page.kind, html)


def publish_study(writer: SiteWriter, folder: StudyFolder[Any], only: str = "") -> dict[str, str]:
    """Copy a study's verified files into the site. Returns each one's address, by file name."""
    names = [*folder.verify_results().files, RECEIPT_FILE]
    files = [folder.protocol_file, *(folder.results / name for name in names)]
    return {
        file.name: writer.file(f"data/{folder.study.name}/{file.name}", file.read_bytes())
        for file in files
        if file.name.endswith(only)
    }


def _menu(pages: Sequence[Page]) -> dict[str, Page]:
    """Each entry's label, and the page that it opens."""
    menu: dict[str, Page] = {}
    for page in pages:
        if label := page.section or page.label:
            menu.setdefault(label, page)
    return menu


def _slug(title: str) -> str:
    return re.sub("[^a-z0-9]+", "-", title.lower())[:60].strip("-") or "figure"


def _standalone(chart: str) -> bytes:
    """A chart as a file: a fixed width in place of the page's, and nothing that XML forbids."""
    sized = re.sub(
        r'<svg class="chart[^"]*"( width="100%")?', STANDALONE_CHART, chart.strip(), count=1
    )
    return re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", "", sized).encode()


def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    # The Content-Security-Policy blocks the style attributes that tables get by default.
    extensions = [TableExtension(use_align_attribute=True), TocExtension()]
    environment.filters |= {
        # Only the project's own prose and numbers may pass through this, never a user's text.
        "markdown": lambda text: Markup(markdown(str(text), extensions=extensions)),
        "percent": lambda share, digits=0: f"{share:.{digits}%}",
        "thousands": lambda number: f"{number:,}",
    }
    return environment
