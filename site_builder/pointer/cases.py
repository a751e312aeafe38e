"""The cases to record, and their screenshots, checked before any model is loaded."""

from dataclasses import replace
from pathlib import Path

from site_builder.errors import InputError, first_few
from site_builder.runs.image_folder import ImageFolder
from site_builder.runs.logs.reading import LogOptions, read_any
from site_builder.runs.model import Provenance, Run
from site_builder.runs.paths import file_name
from site_builder.runs.privacy import with_clean_text
from site_builder.runs.screenshots import Problem, Wanted, load_screenshot
from site_builder.runs.sources import locate_screenshots


def read_cases(
    path: Path, images: Path | None, options: LogOptions, skip_missing: bool = False
) -> tuple[Run, dict[str, Path]]:
    """The cases of a list, a log or a run, and the file of each case's `image`."""
    folder = ImageFolder(images) if images else None
    run = with_clean_text(read_any(path, options, folder, needs_clicks=False))
    sources, hint = locate_screenshots(run, folder, offline=False)
    problems = {}
    for wanted in dict.fromkeys(map(Wanted.by, run.cases)):
        source = sources.get(wanted.name, Problem.MISSING)
        loaded = source if isinstance(source, Problem) else load_screenshot(source)
        if problem := loaded if isinstance(loaded, Problem) else loaded.contradicts(wanted):
            problems[wanted.name] = f"{file_name(wanted.name)} {problem.value}"
    usable = [case for case in run.cases if case.image not in problems]
    if not usable or (problems and not skip_missing):
        raise InputError(
            f"{len(problems):,} of the screenshots cannot be used: {first_few(problems.values())}. "
            + (hint or "Check --images, or pass --skip-missing to leave their cases out.")
        )

    files = {name: source for name, source in sources.items() if isinstance(source, Path)}
    # A run is for sharing, so it names a screenshot by its place under --images and no more.
    names = {
        name: folder.relative(file) if folder else file_name(name) for name, file in files.items()
    }
    cases = tuple(case.model_copy(update={"image": names[case.image]}) for case in usable)
    origin, left_out = run.about.provenance, len(run.cases) - len(cases)
    provenance = Provenance(
        dataset=origin.dataset or run.about.name,
        dataset_revision=origin.dataset_revision,
        notes=f"Left out for want of a screenshot: {left_out:,} cases." if left_out else None,
    )
    about = run.about.model_copy(update={"provenance": provenance})
    return replace(run, about=about, cases=cases, notices=_credited(run)), {
        names[name]: file for name, file in files.items()
    }


def _credited(run: Run) -> dict[str, str]:
    """An earlier run's notices still cover the cases, but its words on measurements do not."""
    preface = "The cases and screenshots come from an earlier run, whose notice follows. "
    preface += "The measurements are new.\n\n"
    return {
        name: preface + text if name == "NOTICE.txt" else text for name, text in run.notices.items()
    }
