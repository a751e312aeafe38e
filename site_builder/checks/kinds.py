"""The checks that belong to one kind of page: an optional module, `checks/<kind>.py`."""

from collections.abc import Iterator
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from playwright.sync_api import Page


def states(kind: str, page: Page) -> Iterator[str]:
    """Drive a freshly loaded page through its main states, and yield the name of each."""
    drive = _function(kind, "states")
    return drive(page) if drive else iter(["loaded"])


def verify(kind: str, page: Page, site: Path) -> dict[str, object]:
    """Measure a freshly loaded page. Raises CheckError where it is wrong."""
    measure = _function(kind, "verify")
    return measure(page, site) if measure else {}


def _function(kind: str, name: str) -> Any:
    module = f"{__package__}.{kind}"
    if module == __name__ or not kind.isidentifier() or not find_spec(module):
        return None
    return getattr(import_module(module), name, None)
