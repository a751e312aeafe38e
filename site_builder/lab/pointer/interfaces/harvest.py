"""Opening a kit's views in Chromium, with no network, and reading their controls from the DOM."""

import mimetypes
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import unquote, urlsplit

from playwright.sync_api import Browser, Page, Route
from pydantic import TypeAdapter

from site_builder.core.targets.box import Box
from site_builder.lab.pointer.interfaces.kit import Kit, View
from site_builder.lab.pointer.screens.themes import FONTS
from site_builder.system.browser import chromium
from site_builder.system.cache import cache_folder
from site_builder.system.npm import npm_package
from site_builder.system.storage import sha256, write_whole

ORIGIN = "https://kit.invalid"
DEVICES = {
    "window": (900, 620, 1.0),
    "laptop": (1280, 800, 1.0),
    "desktop": (1680, 950, 1.0),
    "tablet": (1024, 768, 1.5),
    "phone": (390, 844, 2.0),
}
"""The width, height and pixel ratio of each."""
STAND_INS = {
    "inter": ("Inter", "Inter var"),
    "roboto": ("Roboto",),
    "open-sans": ("Open Sans", "Segoe UI", "Nunito", "Poppins", "Noto Sans"),
    "source-sans-3": ("Source Sans Pro", "Source Sans 3"),
    "lato": ("Lato",),
}
"""The pinned fonts that stand in for those which kits expect from a system or a font service."""
STEADY = """let seed = 1;
Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;"""
STEP_TIMEOUT_MS = 20_000


@dataclass(frozen=True)
class Control:
    role: str
    text: str
    """What is written on it."""
    name: str
    """Its label or accessible name."""
    boxes: tuple[Box, ...]


CONTROLS = TypeAdapter(list[Control])


@dataclass(frozen=True)
class Harvested:
    picture: Path
    """A JPEG in the cache, in whose pixels the boxes are."""
    controls: dict[str, Control]
    """By a key that outlasts a change of layout: the role, the name, and a count of its likes."""


def harvest(kit: Kit, views: Iterable[View]) -> Iterator[Harvested]:
    """A view is cached under the hash of all that shapes it, so only a changed one is retaken."""
    with ExitStack() as stack:
        browser = None
        for view in views:
            shaping = kit.model_dump_json(exclude={"views", "hosts", "licence"})
            steps = view.model_dump_json(exclude={"form"})
            digest = sha256(f"{shaping}{kit.hosts.get(view.page)}{steps}".encode())[:20]
            picture = cache_folder() / "pointer-screens" / f"{digest}.jpg"
            if not picture.exists():
                browser = browser or stack.enter_context(chromium())
                _take(browser, kit, view, picture)
            controls = CONTROLS.validate_json(picture.with_suffix(".json").read_bytes())
            yield Harvested(picture, _keyed(controls))


def _take(browser: Browser, kit: Kit, view: View, picture: Path) -> None:
    width, height, ratio = DEVICES[view.device]
    with browser.new_context(
        viewport={"width": width, "height": height},
        device_scale_factor=ratio,
        has_touch=ratio > 1,
        color_scheme="dark" if view.dark else "light",
        reduced_motion="reduce",
        service_workers="block",
        offline=True,
        bypass_csp=True,
        locale="en-US",
        timezone_id="UTC",
    ) as context:
        context.set_default_timeout(STEP_TIMEOUT_MS)
        context.route("**/*", partial(_serve, kit))
        context.add_init_script(STEADY)
        context.clock.set_system_time("2025-03-12T10:30:00Z")
        page = context.new_page()
        _stage(page, kit, view)
        shot = page.screenshot(type="jpeg", quality=92, animations="disabled")
        script = Path(__file__).with_name("controls.js").read_text(encoding="utf-8")
        found = CONTROLS.validate_json(page.evaluate(script, kit.controls))
    scaled = [
        Control(c.role, c.text, c.name, tuple(Box(*(e * ratio for e in b)) for b in c.boxes))
        for c in found
    ]
    write_whole(picture.with_suffix(".json"), CONTROLS.dump_json(scaled))
    write_whole(picture, shot)


def _stage(page: Page, kit: Kit, view: View) -> None:
    page.goto(f"{ORIGIN}/{view.page}")
    page.add_style_tag(content=_font_faces())
    page.wait_for_timeout(kit.wait_ms)
    for script in filter(None, (view.dark and kit.darken, view.script)):
        page.evaluate(f"async () => {{ {script} }}")
    for selector, text in view.fill.items():
        page.locator(selector).first.fill(text)
    for selector in view.click:
        page.locator(selector).first.click()
        page.wait_for_timeout(kit.wait_ms + 250)
    if isinstance(view.scroll, str):
        page.locator(view.scroll).first.evaluate("(e) => e.scrollIntoView({behavior: 'instant'})")
    elif view.scroll:
        page.evaluate("(top) => scrollTo({top, behavior: 'instant'})", view.scroll)
    page.evaluate("document.fonts.ready.then(() => new Promise(requestAnimationFrame))")


def _font_faces() -> str:
    return "".join(
        f"@font-face{{font-family:'{alias}';font-weight:{weight};src:url({ORIGIN}/"
        f"@fontsource/{font}/files/{font}-latin-{weight}-normal.woff2)}}"
        for font, aliases in STAND_INS.items()
        for alias in aliases
        for weight in (400, 700)
    )


def _serve(kit: Kit, route: Route) -> None:
    """Answer a request from the kit's packages, wherever it was sent, or refuse it."""
    path = unquote(urlsplit(route.request.url).path)
    if host := kit.hosts.get(path[1:]):
        route.fulfill(body=host, content_type="text/html; charset=utf-8")
    elif file := _file_for(kit, path):
        body, kind = file.read_bytes(), mimetypes.guess_type(file)[0]
        if kind == "text/css":  # A generic family would be this machine's own font.
            body = re.sub(rb"system-ui|ui-sans-serif", b"Inter", body)
        route.fulfill(body=body, content_type=kind, headers={"Access-Control-Allow-Origin": "*"})
    else:
        route.abort()


def _file_for(kit: Kit, path: str) -> Path | None:
    moved = (f"/{to}{path.split(part, 1)[1]}" for part, to in kit.redirects.items() if part in path)
    path = next(moved, path)
    fonts = [f"@fontsource/{font}@{version}" for font, version in FONTS.items()]
    for package in (*kit.packages, *fonts):
        name, _, version = package.rpartition("@")
        for found in re.finditer(rf"/{re.escape(name)}(?:@[^/]*)?(?=/(.+))", path):
            folder = npm_package(name, version).resolve()
            file = (folder / found[1]).resolve()
            if file.is_relative_to(folder) and file.is_file():
                return file
    return None


def _keyed(controls: Iterable[Control]) -> dict[str, Control]:
    seen: Counter[str] = Counter()
    keyed = {}
    for control in controls:
        key = f"{control.role} {(control.name or control.text)[:30]}".strip()
        seen[key] += 1
        keyed[key if seen[key] == 1 else f"{key} #{seen[key]}"] = control
    return keyed
