"""The replay: a small index of all cases, and their details in chunks that load on demand."""

from collections.abc import Mapping, Sequence
from typing import Any

from site_builder.analysis.accuracy import tally, tally_by
from site_builder.analysis.outcomes import Outcome, outcome_of
from site_builder.runs.folder import run_files
from site_builder.runs.model import Case, Run
from site_builder.runs.screenshots import Problem
from site_builder.site.gallery import Gallery
from site_builder.site.pages import Page
from site_builder.site.scripts import data_script
from site_builder.site.stories import story
from site_builder.site.writer import SiteWriter

CHUNK_SIZE = 100
FILTER_TAGS = ("platform", "kind")

Facts = Mapping[str, Sequence[tuple[str, str]]]


def replay_page(writer: SiteWriter, run: Run, gallery: Gallery, facts: Facts) -> Page:
    details = [_details(run, case, gallery, facts) for case in run.cases]
    facets = [_facet(tag, [case.tags[tag] for case in run.cases]) for tag in FILTER_TAGS]
    outcomes = {
        readout: [outcome_of(case, readout) for case in run.cases] for readout in run.about.readouts
    }
    outcome_names = [name for name in Outcome if any(name in each for each in outcomes.values())]
    return Page(
        "screenshot-demo.html",
        "replay",
        "Replay",
        script="replay.js",
        context={
            "run": run,
            "facets": facets,
            "outcome_names": outcome_names,
            "totals": {readout: tally(run.cases, readout) for readout in run.about.readouts},
            "slices": {
                tag: {
                    readout: tally_by(run.cases, readout, lambda case: case.tags[tag])  # noqa: B023
                    for readout in run.about.readouts
                }
                for tag in FILTER_TAGS
            },
            "details": details,
            "outcomes": outcomes,
            "files": {
                name: writer.file(f"data/run/{name}", content)
                for name, content in run_files(run).items()
            },
        },
        data={
            "ids": [case.id for case in run.cases],
            "instructions": [case.instruction for case in run.cases],
            "facets": facets,
            "outcomes": [{"name": name, "right": name.is_right} for name in outcome_names],
            "series": [
                {
                    "key": readout,
                    "label": label,
                    "outcomes": [outcome_names.index(outcome) for outcome in outcomes[readout]],
                }
                for readout, label in run.about.readouts.items()
            ],
            "mainSeries": run.about.main_readout,
            "chunkSize": CHUNK_SIZE,
            "chunks": [
                writer.asset("cases.js", data_script(details[start : start + CHUNK_SIZE]))
                for start in range(0, len(details), CHUNK_SIZE)
            ],
        },
    )


def _facet(key: str, values: Sequence[str]) -> dict[str, Any]:
    codes = {value: code for code, value in enumerate(sorted(set(values)))}
    return {"key": key, "names": list(codes), "codes": [codes[value] for value in values]}


def _details(run: Run, case: Case, gallery: Gallery, facts: Facts) -> dict[str, Any]:
    entry = gallery[case]
    score = (
        [] if case.confidence is None else [(run.about.confidence_name, f"{case.confidence:.4g}")]
    )
    return {
        "image": None if isinstance(entry, Problem) else entry.address,
        "problem": f"The screenshot {entry.value} when this site was built."
        if isinstance(entry, Problem)
        else None,
        "size": case.size,
        "target": case.target,
        "answers": [
            {
                "point": case.readouts[readout],
                "story": story(case, readout),
                "grid": case.grid,
                "facts": [*score, *facts.get(case.id, [])],
            }
            for readout in run.about.readouts
        ],
    }
