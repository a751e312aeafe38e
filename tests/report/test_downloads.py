import csv
import os
import re
import shutil
import subprocess

import pytest
from playwright.sync_api import expect

from site_builder import api
from site_builder.analysis.accuracy import Tally
from site_builder.web.downloads import Downloads
from site_builder.web.tables import Cell, Table
from tests.made_logs import scattered_rows, write_lines

ODD = r"=50% \input{x} & $_#~^ 模型"
OURS, THEIRS = "Screen Pro", "模型 v2"


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder, runs = tmp_path_factory.mktemp("logs"), []
    logs = [(OURS, "a", 0.5), (OURS, ODD, 0.95), (OURS, "c", 0.7), (THEIRS, "a", 0.6)]
    for at, (benchmark, name, share) in enumerate(logs):
        rows = [row | {"confidence": n / 80} for n, row in enumerate(scattered_rows(80, share, at))]
        run = api.read(write_lines(folder / f"{at}.jsonl", rows), name=name)
        runs.append(run.with_settings({"benchmark": benchmark, "step": 100 * (at + 1)}))
    return runs


@pytest.fixture(scope="module")
def report(runs, tmp_path_factory):
    api.build_report(runs, site := tmp_path_factory.mktemp("downloads"))
    return site


def saved(page, link):
    with page.expect_download() as started:
        link.click()
    return started.value.suggested_filename, started.value.path().read_text(encoding="utf-8-sig")


def records(text):
    """Only what stands without quotes is read as a number."""
    head, *rows = csv.reader(text.splitlines(keepends=True), quoting=csv.QUOTE_NONNUMERIC)
    return [dict(zip(head, row, strict=True)) for row in rows]


def test_every_download_names_its_benchmark(report):
    suffixes = set()
    for file in report.glob("*-*.html"):
        name, stem = (OURS, "screen-pro") if "pro" in file.name else (THEIRS, "模型-v2")
        for href, download in re.findall(r'href="([^"]+)" download="([^"]+)"', file.read_text()):
            assert stem in download
            assert name.split()[-1] in (report / href).read_text(), download
            suffixes.add(download.rpartition(".")[2])
    assert suffixes == {"csv", "tex", "svg"}


def test_the_replays_downloads_name_it_from_disk_too(page, report):
    page.goto((report / "screen-pro-screenshot-demo.html").as_uri())
    name, text = saved(page, page.get_by_role("link", name="CSV:").first)
    assert name.startswith("screen-pro-accuracy")
    assert {row["Benchmark"] for row in records(text)} == {OURS}
    with page.expect_download() as started:
        page.locator("#download-flags").dispatch_event("click")
    assert started.value.suggested_filename == "screen-pro-flags.csv"


@pytest.mark.parametrize(
    ("benchmark", "title", "name"),
    [
        (None, "Paired cases", "a-vs-b-paired-cases.csv"),
        ("../v2", "Accuracy (%) on ../v2 by kind", "accuracy-on-v2-by-kind.csv"),
        ("kind", "By kind", "kind-by-kind.csv"),
        ("模" * 99, "型" * 99, f"{'模' * 26}-{'型' * 46}.csv"),
    ],
)
def test_a_file_name_is_short_and_plain(benchmark, title, name):
    assert Downloads(None, benchmark, "A vs B").file_name(title, "csv") == name


def test_no_figure_in_a_csv_file_is_text(report):
    for file in report.glob("assets/*.csv"):
        rows = records(file.read_text(encoding="utf-8-sig"))
        for column in rows[0]:
            values = [row[column] for row in rows if row[column] != ""]
            assert len(set(map(type, values))) <= 1, (file.name, column)
            for text in (value for value in values if isinstance(value, str)):
                assert not re.match(r"=|'?[+−-]?[\d.,]+(%|\*| \(|( to \d+)?$)", text), file.name


def test_the_matrix_holds_each_pairs_figures(report, runs):
    (file,) = report.glob("assets/row-less-column*.csv")
    first, second, _ = records(file.read_text(encoding="utf-8-sig"))
    pair = api.compare(runs[0], runs[1])
    assert first["2 gap"] == -second["1 gap"] == pytest.approx(100 * pair.gap)
    assert (first["2 only the row right"], first["2 settled"]) == (pair.only_a, 1)
    assert first["1 gap"] == ""


def test_words_among_figures_get_their_own_column():
    rows = [[Cell("rejects all"), Cell("Not judged")], [Cell(0.5), Cell(Tally(1, 2))]]
    words, figures = records(Table("", ["Cut", "A"], rows, ["=x"]).csv("@b").decode("utf-8-sig"))
    assert (words["Cut"], words["Cut note"], words["A note"]) == ("", "rejects all", "Not judged")
    assert (figures["Cut"], figures["A hits"], figures["A note"]) == (0.5, 1, "")
    assert (figures["Benchmark"], figures["Notes"]) == ("'@b", "'=x")


def test_the_table_commands_csv_names_its_benchmark(runs):
    assert [row["Benchmark"] for row in records(api.table(runs, benchmark=THEIRS).csv())] == [
        THEIRS
    ]


def test_latex_and_markdown_follow_the_sorting(page, report):
    page.goto((report / "index.html").as_uri())
    link = page.get_by_role("link", name="LaTeX:")
    _, unsorted = saved(page, link)
    for order in ("=ca", "ac="):
        page.get_by_role("button", name=f"{OURS}: sort").click()
        expect(page.locator("tbody th")).to_have_text([re.compile(f"^{each}") for each in order])
        name, latex = saved(page, link)
        assert name.endswith("accuracy-by-benchmark.tex")
        assert sorted(latex.splitlines()) == sorted(unsorted.splitlines())
        assert "".join(re.findall(r"(?m)^([=ac]).*\\\\$", latex)) == order
        assert page.get_by_text("Copy as LaTeX").get_attribute("data-copy") == latex
        markdown = page.get_by_text("Copy as Markdown").get_attribute("data-copy")
        assert "".join(re.findall(r"(?m)^\| ([=ac])", markdown)) == order


@pytest.mark.skipif(
    not (shutil.which("pdflatex") or os.environ.get("REQUIRE_DATA")),
    reason="pdflatex is not installed",
)
def test_every_tables_latex_fits_a_page_and_text_stays_text(report, tmp_path):
    rows = [[Cell(f"[{n}] {ODD} " * (1 + n % 9)), Cell(-n)] for n in range(100)]
    long = Table(ODD, [ODD * 3, "*"], rows, [ODD]).latex(100, ODD)
    assert long.count("$-$") == 99
    tables = [long, *(file.read_text() for file in report.glob("assets/*.tex"))]
    (tmp_path / "paper.tex").write_text(
        "\\documentclass{article}\\usepackage{booktabs,graphicx}\\begin{document}\n"
        + "\\clearpage\n".join([*tables, "\\end{document}"])
    )
    line = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout
    assert "Overfull" not in done.stdout
    assert "too large" not in done.stdout
