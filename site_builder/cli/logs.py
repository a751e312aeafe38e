"""The options of every command that reads logs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from site_builder.errors import InputError
from site_builder.runs.image_folder import ImageFolder
from site_builder.runs.logs.conventions import UNITS
from site_builder.runs.logs.reading import LogOptions, read_any
from site_builder.runs.model import Run

PANEL = 'For each log: give once for all, or once per log in order ("" keeps the default)'


def _per_log(flag: str, metavar: str, text: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=text, rich_help_panel=PANEL, show_default=False)


Names = Annotated[list[str] | None, _per_log("--name", "TEXT", "Default: the file's name.")]
Notes = Annotated[list[str] | None, _per_log("--notes", "TEXT", "Model, prompt, resolution.")]
Clicks = Annotated[list[str] | None, _per_log("--clicks", "UNIT", f"{UNITS}.")]
Boxes = Annotated[list[str] | None, _per_log("--boxes", "UNIT", "As for --clicks.")]
BoxFormats = Annotated[list[str] | None, _per_log("--box-format", "FORMAT", "corners or xywh.")]
Images = Annotated[
    Path | None, typer.Option(help="The folder of screenshots. Nothing is then downloaded.")
]


def read_logs(paths: Sequence[Path], images: Path | None, **given: list[str] | None) -> list[Run]:
    """`given` holds each option's values, by its name in LogOptions."""
    for option, values in given.items():
        if values and len(values) not in (len(paths), 1 if option != "name" else len(paths)):
            raise InputError(
                f"--{option.replace('_', '-')} is given {len(values)} times for {len(paths)} logs. "
                "Give it once for each log, in their order."
            )
    folder = ImageFolder(images) if images else None
    return [
        read_any(
            path,
            LogOptions(**{k: v[index % len(v)] or None for k, v in given.items() if v}),
            folder,
        )
        for index, path in enumerate(paths)
    ]
