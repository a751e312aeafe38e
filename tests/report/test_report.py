import csv
import io
import json
import os
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from markdown import markdown
from PIL import Image

from site_builder import api
from site_builder.core.errors import InputError
from site_builder.formats.store.run_folder import run_files
from site_builder.images import screenshots
from site_builder.system.resources import ROOT
from site_builder.web.tables import Cell, Table
from tests.made_logs import command, harness_row, row, write_lines, write_pictures
from tests.made_runs import files_of, made_case, made_run


@pytest.fixture
def build(tmp_path):
    def build(rows, **options):
        run = api.read(write_lines(tmp_path / "log.jsonl", rows))
        return api.build_report([run], tmp_path / "site", images=tmp_path / "images", **options)

    write_pictures(tmp_path / "images", ["a.png"], (3200, 1800))
    return build


def test_no_home_folders_name_is_published(tmp_path):
    secret = "/home/secret-user/work"
    logged = [
        harness_row(
            id=f"{secret}/{app}/a.png",
            img_path=f"C:\\Users\\secret-user/{app}\\a.png",
            prompt_to_evaluate=f"<img>C:\\Users\\secret-user/{app}\\a.png</img> close",
            source=f"{secret}/{app}.json",
            config={"model": f"{secret}/step-9"},
            raw_response=f"<img>{secret}/my shots/a.png</img> failed in {secret}/run.py",
        )
        for app in ("excel", "word")
    ]
    images = write_pictures(tmp_path / "images", ["excel/a.png", "word/a.png"])
    folder = tmp_path / "run"
    folder.mkdir()
    saved = made_run(
        [
            made_case(f"{secret}/{app}/1", image=f"{secret}/{app}.png", instruction=app)
            for app in "xy"
        ]
    )
    for name, content in run_files(saved).items():
        (folder / name).write_bytes(content)
    log = api.read(write_lines(tmp_path / "log.json", logged), notes=f"weights: {secret}/step-9")
    api.build_report([log, api.read(folder)], tmp_path / "site", images=images, title=secret)

    files = files_of(tmp_path / "site")
    for private in (b"secret-user", str(tmp_path).encode()):
        assert [name for name, content in files.items() if private in content] == []
    published = api.read(tmp_path / "site/data/benchmark-1-run-1")
    assert [case.image for case in published.cases] == ["excel/a.png", "word/a.png"]
    assert api.score(api.read(tmp_path / "site/data/benchmark-2-run-1")).hits == 2


def test_screenshots_that_cannot_be_shown_are_reported_and_still_count(build, tmp_path):
    images = write_pictures(tmp_path / "images", ["small.png", "cut.png"])
    (images / "cut.png").write_bytes((images / "cut.png").read_bytes()[:60])
    names = ["a.png", "small.png", "cut.png", "gone.png"]
    built = build(
        [row(image=n, image_size=None if n == "cut.png" else [3200, 1800]) for n in names]
    )
    assert [re.sub(r"^1 of 4 screenshots (\w+ \w+ \w+).*:", r"\1", w) for w in built.warnings] == [
        "did not have small.png",
        "could not be cut.png",
        "was not available gone.png",
    ]
    assert "4/4" in (tmp_path / "site/index.html").read_text()
    assert list(files_of(tmp_path / "site/screenshots").values()) == [files_of(images)["a.png"]]


@pytest.mark.parametrize("limit", ["MOST_SCREENSHOT_PIXELS", "MOST_SCREENSHOT_BYTES"])
def test_a_screenshot_past_a_limit_is_not_shown(build, monkeypatch, limit):
    monkeypatch.setattr(screenshots, limit, 1000)
    assert "passed the limit" in build([row()]).warnings[0]


def test_too_many_runs_and_impossible_rates_are_refused(tmp_path):
    run = made_run([made_case()])
    with pytest.raises(InputError, match="between 1 and 20 runs"):
        api.build_report([run] * 21, tmp_path)
    with pytest.raises(InputError, match="An error rate is a share"):
        api.build_report([run], tmp_path, error_rates=[5])


def test_compact_swaps_the_original_for_an_overview_and_a_sharp_crop(build, tmp_path):
    build([row()])
    built = build([row()], compact=True)
    files = files_of(tmp_path / "site")
    pictures = [content for name, content in files.items() if name.endswith((".jpg", ".png"))]
    assert sorted(Image.open(io.BytesIO(p)).size for p in pictures) == [(400, 267), (1600, 900)]
    assert any(b"Derived: a reduced overview" in content for content in files.values())
    assert built.size == sum(map(len, files.values())) - len(files["site-manifest.json"])


@pytest.mark.parametrize("compact", [False, True])
def test_a_rebuild_decodes_only_a_screenshot_that_changed(build, tmp_path, monkeypatch, compact):
    decoded, decode = [], screenshots.Screenshot.decode_region
    monkeypatch.setattr(
        screenshots.Screenshot, "decode_region", lambda *part: decoded.append(1) or decode(*part)
    )
    build([row(), row(box=[900, 900, 950, 950], click=None)], compact=compact)
    build([row(click=[5, 5]), row(box=[900, 900, 950, 950], click=None)], compact=compact)
    assert len(decoded) == 1
    assert "0/2" in (tmp_path / "site/index.html").read_text()
    write_pictures(tmp_path / "images", ["a.png"])
    build([row()], compact=compact)
    assert len(decoded) == 2


def test_text_stays_text_in_csv_and_markdown():
    texts = ["=1+1", " @SUM(A1)", "-2+3", 'a|b\n"c",d', "<b>[x](y)</b> *z*"]
    table = Table("Caption", ["=name", "Gap"], [[Cell(text), Cell(-1.5)] for text in texts])
    lines = list(csv.reader(io.StringIO(table.csv().decode("utf-8-sig"), newline="")))
    assert [line[0] for line in lines] == ["'=name", *(f"'{t}" for t in texts[:3]), *texts[3:]]
    assert lines[1][1] == "-1.5"
    assert r"\<b\>\[x\](y)\</b\> \*z\*" in table.markdown(5)
    html = markdown(table.markdown(4), extensions=["tables"])
    caption, rendered = ElementTree.fromstring(f"<div>{html}</div>")
    assert caption.text == "Table: Caption (the first 4 of 5 rows)"
    assert [cell.text for cell in rendered.findall("tbody/tr")[3]] == ['a|b "c",d', "−1.5"]


def test_score_prints_one_object_a_line_with_each_logs_own_options(tmp_path):
    edge = harness_row(id="edge", pred=[30, 20], correctness="wrong")
    a = write_lines(tmp_path / "early/results.json", [edge])
    b = write_lines(tmp_path / "late/results.json", [row(click=[40, 30], declined=True)])
    printed = command("score", a, b, "--json", "--clicks", "", "--clicks", "scale:2").stdout
    keys = ("name", "cases", "hits", "best_point_hits", "disagreements")
    assert [[json.loads(line)[key] for key in keys] for line in printed.splitlines()] == [
        ["early/results", 1, 1, 1, ["edge"]],
        ["late/results", 1, 0, 1, []],
    ]


def test_a_tag_cannot_break_or_command_the_terminal(tmp_path):
    log = write_lines(tmp_path / "log.json", [row(app="\x1b[2J"), row(app="表")])
    printed = command("score", log, env=os.environ | {"PYTHONIOENCODING": "ascii"}).stdout
    assert "\\u8868" in printed
    assert "\x1b" not in printed


def test_a_mistake_is_a_message(tmp_path):
    result = command("compare", tmp_path / "a.json", tmp_path / "b.json", "--name", "one")
    assert result.returncode == 1
    assert result.stderr.startswith("Error: Give --name once for each log")


def test_the_command_starts_without_heavy_libraries():
    code = "import sys, site_builder.cli; print({'pydantic', 'PIL', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def test_the_manuals_table_and_script_do_what_it_says(tmp_path, monkeypatch, capsys):
    for folder in ("artifacts", "samples"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "results.csv").write_text(code_blocks("logs.md", "csv")[0])
    assert api.score(api.read("results.csv")).hits == 1

    exec(code_blocks("api.md", "python")[0], {})
    assert capsys.readouterr().out == code_blocks("api.md", "text")[0]
    assert "No cutoff qualifies" in (tmp_path / "report/cutoffs.html").read_text()
