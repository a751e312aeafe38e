"""The live pointer's page, which a site has once its large files are in the cache."""

from pathlib import Path
from typing import Any

from site_builder.analysis.outcomes import Outcome
from site_builder.core.run import Case
from site_builder.models.small.trained import trained_pointer
from site_builder.report.pages.replay import FAINTEST_DRAWN, attention_map
from site_builder.report.report import Report
from site_builder.showcase.pointer_files import (
    cached_files,
    publish,
    publish_cached,
    runtime_version,
)
from site_builder.system.resources import STATIC
from site_builder.system.storage import read_saved
from site_builder.web.pages import Kind, Page
from site_builder.web.scripts import bundle

PATH = "pointer-demo.html"
SAMPLES = 4

KIND = Kind(
    "pointer",
    "showcase/pointer.html",
    "site_builder.showcase.checks.pointer",
    "pointer.js",
    live=True,
)


def pointer_page(apps: Report, artifacts: Path, context: dict[str, Any]) -> Page | None:
    cached = cached_files()
    if cached is None:
        return None
    writer, trained = apps.writer, trained_pointer(artifacts)
    files = {
        "worker": publish(writer, "worker.js", bundle("pointer/worker.js")),
        **{role: publish_cached(writer, file) for role, file in cached.items()},
        **{
            role: publish(writer, path.name, read_saved(path))
            for role, path in trained.graphs.items()
        },
    }
    samples = _samples(apps)
    licences = {
        path.stem: writer.file(f"pointer/{path.name}", path.read_bytes())
        for path in sorted((STATIC / "licences").glob("*.txt"))
    }
    return Page(
        PATH,
        KIND,
        "Live",
        context=context
        | {
            "samples": samples,
            "licences": licences,
            "runtime_version": runtime_version(),
            "download_megabytes": round(sum(file.size for file in files.values()) / 1e6),
        },
        data={
            "samples": samples,
            "model": {
                "files": files,
                "acceptAt": trained.accept_at,
                "declineBelow": trained.decline_below,
                "faintestDrawn": FAINTEST_DRAWN,
            },
        },
    )


def _samples(apps: Report) -> list[dict[str, Any]]:
    """A hit from each of the first applications: with no target drawn, a miss would mislead."""
    firsts: dict[str, Case] = {}
    for case, outcome in zip(apps.lineup.rows, apps.series[0].outcomes, strict=True):
        if outcome is Outcome.HIT:
            firsts.setdefault(case.tags["application"], case)
    return [
        {
            "application": application,
            "address": picture.address,
            "size": picture.size,
            "description": f"A sample: {application}",
            "answer": {
                **case.model_dump(include={"instruction", "declined", "confidence"}),
                **(attention_map(case) or {}),
                "point": case.readouts[apps.series[0].readout],
            },
        }
        for application, case in list(firsts.items())[:SAMPLES]
        if (picture := apps.gallery.picture(case))
    ]
