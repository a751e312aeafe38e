"""Finding and starting Chromium."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Error, Playwright, sync_playwright

from site_builder.core.errors import InputError, SiteBuilderError

COMMANDS = (
    "chromium-headless-shell",  # It draws the same, and opens a window in a third of the time.
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable"),
)
QUIET_NETWORKING = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
)


@contextmanager
def chromium(*arguments: str) -> Iterator[Browser]:
    """A headless Chromium. Playwright allows one such block at a time in a thread."""
    with sync_playwright() as playwright:
        executable = _find_executable(playwright)
        try:
            browser = playwright.chromium.launch(
                executable_path=executable, args=[*QUIET_NETWORKING, *arguments]
            )
        except Error as error:
            raise SiteBuilderError(
                f"{executable} did not start ({error.message.splitlines()[0]}). "
                "Set CHROMIUM to a Chromium that runs."
            ) from error
        with browser:
            yield browser


def _find_executable(playwright: Playwright) -> str:
    if chosen := os.environ.get("CHROMIUM"):
        if found := shutil.which(chosen):
            return found
        raise InputError(f"CHROMIUM is set to {chosen}, which is not a program.")
    if found := next(filter(None, map(shutil.which, COMMANDS)), None):
        return found
    if Path(playwright.chromium.executable_path).is_file():
        return playwright.chromium.executable_path
    raise SiteBuilderError(
        "Chromium was not found. Put it on PATH, set CHROMIUM to it, "
        "or run: python -m playwright install chromium"
    )
