"""The `site-builder` command: arguments in, one call, message out.

Each command imports what it needs, so that none pays for another's libraries.
"""

import sys
from collections.abc import Callable

import typer

from site_builder.cli.acting import act
from site_builder.cli.arrows import arrow
from site_builder.cli.building import build
from site_builder.cli.live_pointer import pointer
from site_builder.cli.options import StrictCommand
from site_builder.cli.recording import record
from site_builder.cli.scoring import compare, score
from site_builder.cli.sites import check, serve
from site_builder.cli.studies import audit, study
from site_builder.cli.tables import table
from site_builder.cli.terminal import guard_terminal
from site_builder.cli.training import train
from site_builder.core.errors import SiteBuilderError

app = typer.Typer(
    help="Build a static site that shows how a model turns a picture into an action.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

GROUPS: dict[str, tuple[Callable[..., None], ...]] = {
    "Your results": (build, score, compare, table, serve, check),
    "Running a model": (record, act, train),
    "This project's demonstrations": (pointer, arrow, study, audit),
}

for group, commands in GROUPS.items():
    for command in commands:
        app.command(cls=StrictCommand, rich_help_panel=group)(command)


def main() -> None:
    if sys.argv[1:] and sys.argv[-1] != "--help":  # Help keeps its colours.
        guard_terminal()
    try:
        app(prog_name="site-builder")
    except (SiteBuilderError, OSError) as error:
        sys.exit(f"Error: {error}")
