"""How the site's recordings and models were made and checked."""

from pathlib import Path
from typing import Any

from site_builder.checks.record import RECORD, CheckRecord
from site_builder.core.run import Run
from site_builder.system.storage import read_record
from site_builder.web.pages import Kind, Page
from site_builder.web.writer import SiteWriter

PATH = "method.html"

KIND = Kind("method", "showcase/method.html", "site_builder.checks.still_page")


def method_page(writer: SiteWriter, artifacts: Path, context: dict[str, Any]) -> Page:
    return Page(PATH, KIND, "Method", context | _saved_check(writer, artifacts))


def readout_meanings(run: Run) -> dict[str, str]:
    """The name of each of a run's readouts, and the address at which this page defines it."""
    return {name: f"{PATH}#readout-{key}" for key, name in run.about.readouts.items()}


def _saved_check(writer: SiteWriter, artifacts: Path) -> dict[str, object]:
    path = artifacts / RECORD
    if not path.exists():
        return {"check": None}
    return {
        "check": read_record(CheckRecord, path),
        "check_address": writer.file(f"data/{RECORD}", path.read_bytes()),
    }
