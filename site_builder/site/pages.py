"""A page, and how a list of pages becomes HTML with one style sheet and one menu."""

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
from site_builder.studies.sealing import StudyFolder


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


def write_pages(writer: SiteWriter, title: str, pages: Sequence[Page]) -> None:
    environment = _environment()
    styles = b"\n".join(path.read_bytes() for path in sorted((STATIC / "css").glob("*.css")))
    shared = {
        "site_title": title,
        "pages": pages,
        "stylesheet": writer.asset("site.css", styles),
        "icon": writer.asset("icon.svg", (STATIC / "icon.svg").read_bytes()),
    }
    for page in pages:
        html = environment.get_template(f"{page.kind}.html").render(
            page=page,
            script=page.script and writer.asset(page.script, bundle(page.script)),
            data=page.data and writer.asset(f"{page.kind}-data.js", data_script(page.data)),
            **shared,
            **page.context,
        )
        writer.page(page.path, page.kind, html)


def publish_study(writer: SiteWriter, folder: StudyFolder[Any]) -> dict[str, str]:
    """Copy a study's verified files into the site. Returns each one's address, by file name."""
    names = [*folder.verify_results().files, "receipt.json"]
    files = [folder.protocol_file, *(folder.results / name for name in names)]
    return {
        file.name: writer.file(f"data/{folder.study.name}/{file.name}", file.read_bytes())
        for file in files
    }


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
