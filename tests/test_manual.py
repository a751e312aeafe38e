"""Each `console` block of the manual prints what it shows.

A line that begins with "$ " is a command. The lines below it are what it prints, errors included,
where "..." stands for omitted lines or for part of a line. A page's commands share one folder.
"""

import io
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import pytest

from site_builder.cli import app
from site_builder.core.errors import SiteBuilderError

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    """Pairs of a command and the output shown for it."""
    blocks = re.findall(r"^```console\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)
    return re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks), re.M)


def matches(shown, printed):
    def pattern(line):
        if line.strip() == "...":
            return r"(?:.*\n)*"
        return ".*".join(map(re.escape, line.split("..."))) + r"\n"

    def lines(text):
        return [line.rstrip() for line in text.splitlines() if line.strip()]

    text = "".join(f"{line}\n" for line in lines(printed))
    return bool(re.fullmatch("".join(map(pattern, lines(shown))), text))


def run(command):
    """The exit status and the output. The project's own command is spared a new interpreter."""
    program, *arguments = shlex.split(command.replace("\\\n", ""), comments=True)
    if program != "site-builder" or {"|", ">", "&&"} & set(arguments):
        done = subprocess.run(
            command, shell=True, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        return done.returncode, done.stdout
    with redirect_stdout(io.StringIO()) as output, redirect_stderr(output):
        try:
            status = app(arguments, prog_name=program, standalone_mode=False)
        except SiteBuilderError as error:
            status = 1
            print(f"Error: {error}")
        except SystemExit as stop:
            status = stop.code
    return status or 0, output.getvalue()


@pytest.fixture(scope="module")
def artifacts(tmp_path_factory):
    return shutil.copytree(ROOT / "artifacts", tmp_path_factory.mktemp("manual") / "artifacts")


@pytest.mark.parametrize("page", [*filter(examples, PAGES)], ids=lambda page: page.name)
def test_the_commands_print_what_the_page_shows(page, artifacts, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "samples", tmp_path / "samples")
    (tmp_path / "artifacts").symlink_to(artifacts)
    for name in ("site_builder", "pyproject.toml"):
        (tmp_path / name).symlink_to(ROOT / name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    for command, shown in examples(page):
        status, printed = run(command)
        assert matches(shown, printed), f"$ {command}\n{printed}"
        assert (status in (0, 3)) != ("Error: " in shown), f"$ {command}\nexited with {status}"


def test_only_dots_stand_for_other_output():
    assert matches("a\n...\nd (... MB)\n", "a\nb\nc\n\nd (1.5 MB)\n")
    assert not matches("a\nc\n", "a\nb\nc\n")
    assert not matches("a ...\n", "a b\nc\n")
    assert not matches("1.5\n", "105\n")
    assert not matches("", "a\n")
