"""A run without the folders of its authors' machines."""

from dataclasses import replace
from typing import Any

from site_builder.runs.model import Provenance, Run
from site_builder.runs.paths import shortest_ends, without_folders


def with_clean_text(run: Run) -> Run:
    """Absolute paths cut from all but the images' own, which finding a screenshot still needs."""
    cases = tuple(
        case.model_copy(
            update={
                "tags": {tag: without_folders(value) for tag, value in case.tags.items()},
                "reply": case.reply and without_folders(case.reply),
            }
        )
        for case in run.cases
    )
    provenance = run.about.provenance.model_dump()
    provenance = _cleaned(provenance) | {"settings": _cleaned(provenance["settings"])}
    about = {"provenance": Provenance(**provenance), "name": without_folders(run.about.name)}
    return replace(run, about=run.about.model_copy(update=about), cases=cases)


def with_short_paths(run: Run) -> Run:
    ends = shortest_ends(case.image for case in run.cases)
    cases = tuple(case.model_copy(update={"image": ends[case.image]}) for case in run.cases)
    return replace(run, cases=cases)


def _cleaned(fields: dict[str, Any]) -> dict[str, Any]:
    return {k: without_folders(v) if isinstance(v, str) else v for k, v in fields.items()}
