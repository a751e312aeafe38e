"""A page, and how a list of pages becomes HTML with one style sheet and one menu."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markdown import markdown
from markdown.extensions.tables import TableExtension
from markdown.extensions.toc import TocExtension
from markupsafe import Markup

from site_builder.system.resources import STATIC, TEMPLATES
from site_builder.web.charts import standalone, wrapped
from site_builder.web.compiled import compiled_templates
from site_builder.web.downloads import Downloads
from site_builder.web.scripts import bundle, data_script
from site_builder.web.writer import SiteWriter


@dataclass(frozen=True)
class Kind:
    """What all pages of one kind share."""

    name: str
    """The kind's name in the site's manifest."""
    template: str
    check: str
    """The name of the module with its `KindChecks`, which only `check` imports."""
    script: str | None = None
    """The entry module, under `static/js`."""
    live: bool = False
    """Whether a model runs on the page, which the menu then says."""


@dataclass(frozen=True)
class Page:
    path: str
    kind: Kind
    label: str | None
    """The page's name in the menu, if it is listed there."""
    context: dict[str, Any] = field(default_factory=dict)
    data: Any = None
    """What the script's `pageData()` returns."""
    section: str | None = None
    """Pages of one section take one place in the menu, and show each other as tabs."""
    invitation: tuple[str, str] | None = None
    """A heading and a sentence, with which an overview leads to it."""
    benchmark: str | None = None
    """The name of the benchmark that its figures are about, for its downloads."""
    terms: Mapping[str, str] = field(default_factory=dict)
    """Names that the page uses, each with the address of its meaning."""


def write_pages(
    writer: SiteWriter, title: str, pages: Sequence[Page], caveats: Sequence[str] = ()
) -> None:
    """Render the pages and publish them with their assets. `caveats` head every page."""
    environment = _environment()
    styles = b"\n".join(path.read_bytes() for path in sorted((STATIC / "css").glob("*.css")))
    environment.globals |= {
        "site_title": title,
        "pages": pages,
        "caveats": caveats,
        "menu": _menu(pages),
        "standalone": standalone,
        "stylesheet": writer.asset("site.css", styles),
        "icon": writer.asset("icon.svg", (STATIC / "icon.svg").read_bytes()),
    }
    for page in pages:
        kind = page.kind
        # Imported macros see a template's globals, but not its context.
        own = {"downloads": Downloads(writer, page.benchmark, page.section or title)}
        html = environment.get_template(kind.template, globals=own).render(
            page=page,
            script=kind.script and writer.asset(kind.script, bundle(kind.script)),
            data=page.data and writer.asset(f"{kind.name}-data.js", data_script(page.data)),
            **page.context,
        )
        writer.page(page.path, kind.name, html)


def _menu(pages: Sequence[Page]) -> dict[str, Page]:
    """Each entry's label, and the page that it opens."""
    menu: dict[str, Page] = {}
    for page in pages:
        if label := page.section or page.label:
            menu.setdefault(label, page)
    return menu


def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        bytecode_cache=compiled_templates(Path(__file__)),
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
        "wrapped": wrapped,
        "thousands": lambda number: f"{number:,}",
    }
    return environment
