"""One state of a page at one width in one theme: overflow, pictures and WCAG 2.2 AA."""

import re
from functools import cache
from typing import Literal, NamedTuple

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import Page

from site_builder.checks.in_page import page_function

Theme = Literal["light", "dark"]

WIDTHS = (320, 390, 1440)
HEIGHT = 900
THEMES: tuple[Theme, ...] = ("light", "dark")
WCAG_22_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]


class View(NamedTuple):
    width: int
    theme: Theme


VIEWS = tuple(View(width, theme) for width in WIDTHS for theme in THEMES)
DESKTOP = View(1440, "light")


def show(page: Page, view: View) -> None:
    page.set_viewport_size({"width": view.width, "height": HEIGHT})
    page.emulate_media(color_scheme=view.theme)


def settle(page: Page) -> None:
    page.evaluate(page_function("view.js", "settle"))


def layout_problems(page: Page) -> list[str]:
    overflow = page.evaluate(page_function("view.js", "overflow"))
    broken = page.evaluate(page_function("view.js", "brokenImages"))
    problems = [f"the picture {address} does not show" for address in broken]
    return [f"overflows by {overflow} px", *problems] if overflow > 0 else problems


def axe_problems(page: Page) -> list[str]:
    if not page.evaluate("Boolean(window.axe?.run)"):
        page.evaluate(Axe().axe_script)
    violations = page.evaluate(page_function("view.js", "axeViolations"), WCAG_22_AA)
    return [f"axe {violation}" for violation in violations]


@cache
def axe_version() -> str:
    banner = re.search(r"axe v([\d.]+)", Axe().axe_script)
    return banner[1] if banner else "unknown"
