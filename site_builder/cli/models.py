"""Commands that run a model."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from site_builder.cli.logs import Images
from site_builder.errors import InputError, SiteBuilderError
from site_builder.resources import ARTIFACTS

SMALL_POINTER = "small-pointer"


def arrow(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="PNG, JPEG, WebP, GIF or BMP pictures.")
    ],
) -> None:
    """Print each picture's name and its arrow: UP, RIGHT, DOWN, LEFT or NONE."""
    from site_builder.arrows.reader.files import read_picture
    from site_builder.studies.saved_reader import SavedReader

    reader, failed = SavedReader.load(ARTIFACTS), False
    for file in files:
        try:
            print(f"{file}\t{reader.answer(read_picture(Path(file)))}", flush=True)
        except SiteBuilderError as error:
            print(f"Error: {error}", file=sys.stderr)
            failed = True
    raise typer.Exit(1 if failed else 0)


def record(
    cases: Annotated[
        Path, typer.Argument(help="A list of cases, ScreenSpot's annotations, a log or a run.")
    ],
    out: Annotated[Path, typer.Option(metavar="RUN", help="A new folder, or an unfinished run.")],
    images: Images = None,
    model: Annotated[str, typer.Option(metavar="NAME", help="The model.")] = SMALL_POINTER,
    pretrained: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="The small pointer's pretrained files, instead of fetching them."
        ),
    ] = None,
    name: Annotated[str | None, typer.Option(metavar="TEXT", help="The run's name.")] = None,
    boxes: Annotated[
        str | None, typer.Option(metavar="UNIT", help="pixels, fractions or thousandths.")
    ] = None,
    box_format: Annotated[
        str | None, typer.Option(metavar="FORMAT", help="corners or xywh.")
    ] = None,
    skip_missing: Annotated[
        bool,
        typer.Option("--skip-missing", help="Leave out cases whose screenshot cannot be used."),
    ] = False,
) -> None:
    """Put cases to a model, and save its clicks, attention maps and candidates as a run."""
    from site_builder.analysis.scores import score
    from site_builder.pointer import recorder
    from site_builder.pointer.cases import read_cases
    from site_builder.pointer.journal import refuse_unusable
    from site_builder.runs.logs.reading import LogOptions
    from site_builder.studies.pointer import trained_pointer

    if model != SMALL_POINTER:
        raise InputError(f"No model is named “{model}”. The default is {SMALL_POINTER}.")
    refuse_unusable(out)
    run, files = read_cases(
        cases, images, LogOptions(boxes=boxes, box_format=box_format), skip_missing
    )
    from site_builder.pointer.small.backbone import small_pointer

    pointer = small_pointer(trained_pointer(ARTIFACTS), pretrained)
    result = score(recorder.record(pointer, run, files, out, name))
    print(
        f"Saved {out}: {result.hits:,} of {result.cases:,} right; "
        f"best point in the target in {result.best_point_hits:,}."
    )
