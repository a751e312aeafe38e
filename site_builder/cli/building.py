"""The command that builds a site."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.filesize import decimal

from site_builder.cli.logs import Reading
from site_builder.cli.options import with_options_of
from site_builder.core.errors import InputError
from site_builder.system.garbage import rare_collections

PAGES_LIMIT_BYTES = 10**9
Keep = Annotated[
    list[str] | None,
    typer.Option(metavar="FIELD", help="Also share this field, or setting. Repeatable."),
]


@with_options_of(Reading)
@rare_collections()
def build(
    logs: Annotated[
        list[Path] | None,
        typer.Argument(
            help="Logs, run folders, or a .toml list of them. With none, the project's own site.",
            show_default=False,
        ),
    ] = None,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="A new or empty folder, or a built site.")
    ] = Path("site"),
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="The site's title.")] = None,
    compact: Annotated[
        bool,
        typer.Option("--compact", help="Publish reduced screenshots in place of the originals."),
    ] = False,
    error_rate: Annotated[
        list[float] | None,
        typer.Option(
            metavar="SHARE",
            help="Certify a cutoff for this share of wrong clicks, such as 0.05. Repeatable.",
        ),
    ] = None,
    offline: Annotated[bool, typer.Option("--offline", help="Download nothing.")] = False,
    strict: Annotated[
        bool, typer.Option("--strict", help="Fail if a screenshot cannot be shown.")
    ] = False,
    keep: Keep = None,
    drop_screenshots: Annotated[
        bool,
        typer.Option(
            "--drop-screenshots", help="Rebuild even if the site loses screenshots that it shows."
        ),
    ] = False,
    **reading: Any,
) -> None:
    """Build a site about your own logs, or the project's own site."""
    given = Reading(**reading)
    if logs:
        from site_builder.formats.project import project_of
        from site_builder.report.build import build_report
        from site_builder.report.report import ERROR_RATES

        project = project_of(logs)
        runs = given.runs_of(project)
        built = build_report(
            runs,
            out,
            images=given.images or project.images,
            title=title or project.title,
            compact=compact,
            strict=strict,
            offline=offline,
            drop_screenshots=drop_screenshots,
            error_rates=error_rate or ERROR_RATES,
            keep=keep or (),
        )
    elif error_rate or keep or any(value for name, value in reading.items() if name != "images"):
        raise InputError("--error-rate and the options for reading logs need a log. Name one.")
    else:
        from site_builder.showcase.build import build_site
        from site_builder.showcase.pointer_files import cached_files

        built = build_site(
            out,
            images=given.images,
            title=title,
            compact=compact,
            strict=strict,
            offline=offline,
            drop_screenshots=drop_screenshots,
        )
        if not cached_files():
            print("To add the live pointer's page, run `make pointer` or `site-builder pointer`.")
    for warning in built.warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    print_withheld("Not published", built.left_out, built.removed)
    print(f"Built {out / 'index.html'} ({decimal(built.size)})")
    if built.size > PAGES_LIMIT_BYTES and not compact:
        print("That is more than GitHub Pages takes. --compact makes it smaller.")


def print_withheld(heading: str, left_out: dict[str, list[str]], removed: int) -> None:
    """Say what was kept out of a site or a run."""
    for kind, names in left_out.items():
        print(f"{heading} ({kind}): {', '.join(names)}")
    if left_out:
        print("--keep NAME adds one of these.")
    if removed:
        print(f"Keys and names of home folders removed from text: {removed:,}.")
