"""The list of a built site's pages and files. The writer cleans up by it; the checks work by it."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator

from site_builder.core.errors import InputError
from site_builder.core.record import Record, Sha256
from site_builder.system.storage import read_record

MANIFEST = "site-manifest.json"


def _stays_inside(name: str) -> str:
    parts = set(name.split("/")) - {"", "."}
    if not parts or name.startswith("/") or ".." in parts or "\\" in name or ":" in name:
        raise ValueError(f"{name!r} is not a path inside the site")
    return name


SitePath = Annotated[str, AfterValidator(_stays_inside)]


class Manifest(Record):
    generator: Literal["image-to-action"]
    format: Literal[1, 2] = 1
    pages: dict[SitePath, str]
    """Each page's kind, by which `check` finds its browser checks."""
    files: tuple[SitePath, ...]
    sha256: dict[SitePath, Sha256] = {}
    """The hash of each file. Format 1 has none."""
    outgoing: dict[SitePath, Sha256] = {}
    """While a build moves its files into place, the hashes of those that it replaces."""


def read_manifest(site: Path) -> Manifest:
    if not (site / MANIFEST).is_file():
        raise InputError(f"{site} is not a built site: it has no {MANIFEST}. Build it first.")
    return read_record(Manifest, site / MANIFEST)
