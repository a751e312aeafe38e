"""The options of every command that reads logs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from site_builder.core.errors import InputError
from site_builder.core.limits import refuse_run_count
from site_builder.core.paths import nameless_parts, shortest_ends

if TYPE_CHECKING:
    from site_builder.core.run import Run
    from site_builder.formats.options import LogOptions
    from site_builder.formats.project import Project

PER_LOG = ("name", "notes", "clicks", "boxes", "box_format", "cases", "encoding", "pick", "rule")
PANEL = 'Once for all logs, or once per log in order ("" skips one)'
UNITS_HELP = (
    "The clicks' unit: pixels, fractions, percent, thousandths, points, or pixels of a resized "
    "copy: WIDTHxHEIGHT, longest:SIDE, qwen:MAX_PIXELS, qwen32:MAX_PIXELS, claude, input, "
    "letterbox:SIDE, padded:SIDE or scale:FACTOR. Add ,yx where y comes first."
)


def _per_log(name: str, metavar: str, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=text, rich_help_panel=PANEL, show_default=False)


PerLog = list[str] | None
Names = Annotated[PerLog, _per_log("--name", "TEXT", "Once per log. Default: the file's name.")]
Notes = Annotated[PerLog, _per_log("--notes", "TEXT", "Such as model, prompt and resolution.")]
Clicks = Annotated[PerLog, _per_log("--clicks", "UNIT", UNITS_HELP)]
Boxes = Annotated[PerLog, _per_log("--boxes", "UNIT", "The boxes' unit, as for --clicks.")]
BoxFormats = Annotated[PerLog, _per_log("--box-format", "FORMAT", "corners, xywh, cxcywh or yxyx.")]
Cases = Annotated[
    PerLog, _per_log("--cases", "FILE_OR_FOLDER", "The annotations that bare predictions answer.")
]
Encodings = Annotated[
    PerLog, _per_log("--encoding", "NAME", "Of files that are not UTF-8, such as shift_jis.")
]
Picks = Annotated[
    PerLog, _per_log("--pick", "WHICH", "first or last, where a reply offers several points.")
]
Rules = Annotated[
    PerLog,
    _per_log(
        "--rule", "NAME", "For whole actions: whose rule judges them. `score` also takes all."
    ),
]
ReverseScrolls = Annotated[
    bool, typer.Option("--reverse-scrolls", help="Read each predicted scroll as its opposite.")
]
AnsweredOnly = Annotated[
    bool, typer.Option("--answered-only", help="With --cases, leave out those that have no answer.")
]
Fields = Annotated[
    PerLog,
    typer.Option(
        "--field",
        metavar="PART=NAME",
        help="Where a part lies, such as click=result.point or box=x,y,w,h. Repeatable.",
        show_default=False,
    ),
]
Exclude = Annotated[
    list[Path] | None,
    typer.Option(metavar="FILE", help="Leave out the cases that it lists. Repeatable."),
]
Images = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The folder of screenshots, searched in depth.")
]


@dataclass(frozen=True)
class Reading:
    """What the options say of the logs. They outrank a project file."""

    images: Images = None
    name: Names = None
    notes: Notes = None
    clicks: Clicks = None
    boxes: Boxes = None
    box_format: BoxFormats = None
    cases: Cases = None
    encoding: Encodings = None
    fields: Fields = None
    exclude: Exclude = None
    pick: Picks = None
    rule: Rules = None
    reverse_scrolls: ReverseScrolls = False
    answered_only: AnsweredOnly = False

    def runs(self, paths: Sequence[Path]) -> list["Run"]:
        from site_builder.formats.project import project_of

        return self.runs_of(project_of(paths))

    def runs_of(self, project: "Project") -> list["Run"]:
        from site_builder.formats.reading import read_all
        from site_builder.images.folder import ImageFolder

        refuse_run_count(len(project.logs))
        paths, images = [log.path for log in project.logs], self.images or project.images
        logs = list(zip(paths, self._options(project), strict=True))
        return read_all(logs, ImageFolder(images) if images else None)

    def _options(self, project: "Project") -> Iterator["LogOptions"]:
        from site_builder.formats.fields.layout import parse_chosen

        logs, chosen = project.logs, parse_chosen(self.fields or [])
        given = {name: _for_each_log(name, getattr(self, name), len(logs)) for name in PER_LOG}
        names = _telling_names([log.path for log in logs])
        for at, log in enumerate(logs):
            own: dict[str, Any] = (
                {} if log.options.name or log.options.model else {"name": names[at]}
            )
            own |= {option: values[at] for option, values in given.items() if values[at]}
            own["exclude"] = [*log.options.exclude, *(self.exclude or ())]
            own |= {
                name: True for name in ("answered_only", "reverse_scrolls") if getattr(self, name)
            }
            yield replace(log.options, **own, fields={**log.options.fields, **chosen})


def _for_each_log(option: str, values: PerLog, count: int) -> list[str]:
    if not values:
        return [""] * count
    if len(values) == 1 and option != "name":
        return values * count
    if len(values) != count:
        raise InputError(
            f"Give --{option.replace('_', '-')} once for each log, in their order. "
            f"Logs: {count}; values: {len(values)}."
        )
    return values


def _telling_names(paths: Sequence[Path]) -> list[str | None]:
    """Files of one name, such as two `results.json`, are told apart by their folders.

    All get as many folders, or the last checkpoint of the longest training would lose its model.
    """
    stems = [str(path.absolute().parent / path.stem) for path in paths]
    parts, ends = nameless_parts(stems), shortest_ends(stems)

    def name(own: tuple[str, ...]) -> str | None:
        folders = max(ends[other].count("/") for other in stems if parts[other][-1:] == own[-1:])
        return "/".join(own[-1 - folders :]) if folders else None

    return [name(parts[stem]) for stem in stems]
