"""Runs, curves and benchmarks are named by what differs."""

import pytest
from playwright.sync_api import expect

from site_builder import api
from site_builder.analysis.benchmarks import benchmarks_of
from site_builder.analysis.lineup import Lineup
from site_builder.analysis.training import training_curves
from site_builder.cli.logs import Reading
from tests.made_logs import row, write_lines, write_pictures


def logs(folder, *paths):
    """Logs whose paths hold "pro" answer other cases than the rest."""
    return [
        write_lines(folder / f"{path}.jsonl", [row(image="p.png" if "pro" in path else "a.png")])
        for path in paths
    ]


@pytest.mark.parametrize("read", [Reading().runs, lambda paths: list(map(api.read, paths))])
@pytest.mark.parametrize(
    ("paths", "curves"),
    [
        (
            "sft/checkpoint-1/results sft/checkpoint-2/results rl/checkpoint-1/results",
            ["sft", "rl"],
        ),
        ("sft/checkpoint-1/results sft/checkpoint-2/results", ["sft"]),
        ("sft/step_1 sft/step_2", ["sft"]),
        ("a-step_1-7b a-step_2-7b", ["a-7b"]),
    ],
)
def test_a_curve_is_named_by_its_folder(tmp_path, read, paths, curves):
    (benchmark,), _ = benchmarks_of(read(logs(tmp_path, *paths.split())))
    assert [curve.name for curve in training_curves(benchmark.lineup.series)] == curves


def test_files_of_one_name_all_keep_their_models_folder(tmp_path):
    paths = ["sft/step_1/results", "sft/step_2/results", "rl/step_1/results", "base"]
    runs = Reading().runs(logs(tmp_path, *paths))
    assert [series.name for series in Lineup(runs).series] == paths


@pytest.mark.parametrize(
    ("paths", "name", "names"),
    [
        ("a/results b/results", None, ["a/results", "b/results"]),
        ("a/eval/results b/eval/results", None, ["a/results", "b/results"]),
        ("early late", "Ours", ["Ours, early", "Ours, late"]),
        ("home/ann/log home/bob/log", None, ["user-1/log", "user-2/log"]),
        ("log log", None, ["log", "log-2"]),
    ],
)
def test_runs_of_one_name_are_told_apart(tmp_path, paths, name, names):
    runs = [api.read(path, name=name) for path in logs(tmp_path, *paths.split())]
    api.build_report(runs, tmp_path / "site", offline=True)
    assert f"<h1>{' vs '.join(names)}</h1>" in (tmp_path / "site/index.html").read_text()


@pytest.mark.parametrize(
    ("paths", "named"),
    [
        ("v2/ours v2/theirs pro/ours", {"v2": ["ours", "theirs"], "pro": ["ours"]}),
        ("a_v2 b_v2 c_pro", {"v2": ["a_v2", "b_v2"], "Cases of c_pro": ["c_pro"]}),
        ("a b pro", {"Cases of a": ["a", "b"], "Cases of pro": ["pro"]}),
    ],
)
def test_a_benchmark_is_named_by_what_its_logs_share(tmp_path, paths, named):
    benchmarks, _ = benchmarks_of(Reading().runs(logs(tmp_path, *paths.split())))
    assert {each.name: [s.name for s in each.lineup.series] for each in benchmarks} == named


def test_a_shortened_label_keeps_the_word_that_differs(page, tmp_path):
    (log,) = logs(tmp_path, "log")
    names = [f"qwen2.5-vl-7b-instruct-{way}-lr1e-5-batch64-epoch3-final" for way in ("sft", "grpo")]
    images = write_pictures(tmp_path / "images", ["a.png"], (640, 400))
    api.build_report([api.read(log, name=name) for name in names], tmp_path / "site", images=images)
    page.goto((tmp_path / "site/screenshot-demo.html").as_uri())
    for way in ("sft", "grpo"):
        label = page.locator(".mark-names text", has_text=way)
        expect(label).to_contain_text("…")
        assert len(label.text_content()) <= 36
