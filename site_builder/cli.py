"""The `site-builder` command: arguments in, one call, message out.

Each command imports what it needs, so that none pays for another's libraries.
"""

import shutil
import sys
import threading
from pathlib import Path
from typing import Annotated

import typer

from site_builder.errors import DamagedError, SiteBuilderError, needs_extra
from site_builder.resources import ARTIFACTS

app = typer.Typer(
    help="Build a static site that shows how a model turns a picture into an action.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

BuiltSite = Annotated[Path, typer.Argument(help="A built site.")]


@app.command()
def build(
    out: Annotated[Path, typer.Option(help="A new or empty folder, or a built site.")] = Path(
        "site"
    ),
    images: Annotated[
        Path | None, typer.Option(help="The folder of screenshots. Nothing is then downloaded.")
    ] = None,
    offline: Annotated[bool, typer.Option("--offline", help="Download nothing.")] = False,
    strict: Annotated[
        bool, typer.Option("--strict", help="Fail if a screenshot cannot be shown.")
    ] = False,
) -> None:
    """Build the site from the saved artifacts."""
    from site_builder.site.build import build_site

    built = build_site(out, images=images, offline=offline, strict=strict)
    for warning in built.warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    print(f"Built {out / 'index.html'}")


@app.command()
def serve(
    site: BuiltSite = Path("site"),
    port: Annotated[int, typer.Option(help="0 takes any free port.")] = 8000,
) -> None:
    """Serve a built site to this computer only."""
    from site_builder.site.manifest import read_manifest
    from site_builder.site.server import serving

    read_manifest(site)
    with serving(site, port=port) as address:
        print(f"Serving {site} at {address} (Ctrl+C stops it)", flush=True)
        threading.Event().wait()


@app.command()
def check(
    site: BuiltSite = Path("site"),
    out: Annotated[Path, typer.Option(help="For the record and screenshots.")] = Path("site-check"),
) -> None:
    """Check a built site in Chromium: answers, overlays, links, keyboard and accessibility."""
    with needs_extra("check"):
        from site_builder.checks.browser import chromium
        from site_builder.checks.run import check_site

    with chromium() as browser:
        record = check_site(browser, site, out)
    print(f"{len(record.pages)} pages passed. The record and screenshots are in {out}.")


@app.command()
def study(
    name: Annotated[str, typer.Argument(help="A study, as `site-builder audit` lists them.")],
    prepare: Annotated[bool, typer.Option("--prepare", help="Only seal the protocol.")] = False,
    out: Annotated[Path | None, typer.Option(help="Make a new copy of the study here.")] = None,
) -> None:
    """Seal a study's protocol, or run a sealed study."""
    from site_builder.studies.catalogue import study_named
    from site_builder.studies.sealing import StudyFolder

    shipped = StudyFolder(study_named(name), ARTIFACTS / name)
    folder = StudyFolder(shipped.study, out) if out else shipped
    if prepare:
        folder.prepare(ARTIFACTS)
        print(f"Sealed {folder.protocol_file}")
        return
    if out and not folder.protocol_file.exists():
        out.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(shipped.protocol_file, folder.protocol_file)
    folder.run(ARTIFACTS)
    print(f"Saved {folder.results}")


@app.command()
def audit(
    folder: Annotated[
        Path | None, typer.Argument(help="A copy of the artifacts, or of one study.")
    ] = None,
) -> None:
    """Derive every saved result again, and name any value that differs."""
    from site_builder.studies.catalogue import audit_folder

    findings = audit_folder(folder or ARTIFACTS)
    for name, found in findings.items():
        print(f"{name}: {'FAILED' if found else 'ok'}")
    if any(findings.values()):
        raise DamagedError("\n".join(line for found in findings.values() for line in found))


def main() -> None:
    try:
        app(prog_name="site-builder")
    except (SiteBuilderError, OSError) as error:
        sys.exit(f"Error: {error}")
