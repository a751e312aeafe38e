"""A kit: the packages of one interface, the views of it to take, and instructions for them."""

import csv
import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from site_builder.core.record import Record
from site_builder.system.storage import sha256

KITS = Path(__file__).parent / "kits"


class View(Record):
    """How to bring one screen about. The steps are taken in the order of these fields."""

    page: str
    """A file of a package, as "package/path?query#fragment", or one of the kit's `hosts`."""
    device: Literal["window", "laptop", "desktop", "tablet", "phone"] = "laptop"
    dark: bool = False
    script: str = ""
    fill: dict[str, str] = {}
    click: tuple[str, ...] = ()
    scroll: int | str = 0
    """The pixels to scroll down by, or the selector of what to bring to the top."""
    form: bool = False


class Kit(Record):
    packages: tuple[str, ...]
    """Each as "name@version". Any address that ends in "name/path" is served from it."""
    licence: str
    controls: str = ""
    """A selector for controls that nothing in the markup gives away."""
    redirects: dict[str, str] = {}
    """Parts of further addresses, each with the "package/path" that replaces it and all before."""
    hosts: dict[str, str] = {}
    """Pages that start an application which comes without one."""
    darken: str = ""
    """A script that turns on the dark theme, where the browser's preference does not."""
    wait_ms: int = 150
    views: dict[str, View]


class Instruction(NamedTuple):
    view: str
    text: str
    targets: tuple[str, ...]
    """The keys of all controls that are right, or else "absent" or "near miss"."""


def kit_names() -> list[str]:
    return sorted(path.stem for path in KITS.glob("*.toml"))


def kit_hashes(names: Iterable[str]) -> dict[str, str]:
    files = (f"{name}.{suffix}" for name in names for suffix in ("toml", "tsv"))
    return {f"kits/{file}": sha256((KITS / file).read_bytes()) for file in files}


@cache
def read_kit(name: str) -> Kit:
    return Kit.model_validate(tomllib.loads((KITS / f"{name}.toml").read_text(encoding="utf-8")))


def read_instructions(name: str) -> list[Instruction]:
    with (KITS / f"{name}.tsv").open(encoding="utf-8", newline="") as file:
        rows = csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [Instruction(view, text, tuple(targets)) for view, text, *targets in rows]
