import gzip
import json
import re
import shutil
from dataclasses import replace

import pytest

from site_builder.analysis.episodes import WRITTEN_PLAN_NOTE
from site_builder.core.errors import DamagedError, InputError
from site_builder.formats.store.run_folder import read_run
from site_builder.lab.miniwob import miniwob_run
from site_builder.lab.open_apps import open_apps_run
from site_builder.showcase.build import build_site
from site_builder.system.resources import ARTIFACTS
from site_builder.system.storage import sha256
from tests.made_episodes import made_episodes
from tests.made_runs import files_of, picture_bytes

CASES = read_run(ARTIFACTS / "gui-actor-screenspot").cases


def test_two_builds_are_identical(tmp_path):
    for name in "ab":
        build_site(tmp_path / name, offline=True)
    assert files_of(tmp_path / "a") == files_of(tmp_path / "b")


def test_originals_are_copied_byte_for_byte_under_their_true_type(shared, site):
    copies = files_of(site / "screenshots")
    tested = read_run(ARTIFACTS / "recipe/results/text/test")
    own = filter(None, [open_apps_run(ARTIFACTS), miniwob_run(ARTIFACTS), tested])
    cases = [*CASES, *(case for run in own for case in run.cases)]
    expected = {case.sha256 for case in cases if case.id != "1110"}
    assert {sha256(copy) for copy in copies.values()} == expected
    assert sum(name.endswith(".jpg") for name in copies) == 12


def test_wrong_and_missing_screenshots_are_reported_once_and_never_shown(tmp_path):
    (tmp_path / "images").mkdir()
    wrong_picture = picture_bytes(CASES[0].size)
    (tmp_path / "images" / CASES[0].image).write_bytes(wrong_picture)
    built = build_site(tmp_path / "site", images=tmp_path / "images")
    wrong, missing = built.warnings
    assert wrong == f"1 of 30 screenshots did not match the recorded SHA-256: {CASES[0].image}"
    assert re.match(
        f"29 of 30 screenshots were not available: {CASES[1].image}.*{CASES[-1].image}$", missing
    )
    assert wrong_picture not in files_of(tmp_path / "site").values()
    assert "25/30" in (tmp_path / "site/screenshot-demo.html").read_text()
    home = (tmp_path / "site/index.html").read_text()
    assert home.index("Small pointer: ") < home.index("Arrows: ") < home.index("GUI-Actor: ")

    before = files_of(tmp_path / "site")
    with pytest.raises(InputError, match="--strict"):
        build_site(tmp_path / "site", images=tmp_path / "images", strict=True)
    assert files_of(tmp_path / "site") == before


@pytest.mark.parametrize(
    "name",
    [
        "gui-actor-screenspot/cases.jsonl",
        "gui-actor-screenspot/run.json",
        "review/protocol.json",
        "pointer/results/head.onnx",
        "open-apps/images/jupyter-notebook.png",
        "review/results/review.json",
        "recipe/results/text/test/cases.jsonl",
        "arrow-mlp/results/weights.safetensors",
    ],
)
def test_a_damaged_artifact_is_named(tmp_path, name):
    damaged = shutil.copytree(ARTIFACTS, tmp_path / "artifacts") / name
    damaged.write_bytes(damaged.read_bytes()[:-20])
    with pytest.raises(DamagedError, match=re.escape(name)):
        build_site(tmp_path / "site", offline=True, artifacts=tmp_path / "artifacts")


def test_recorded_episodes_get_a_section_a_place_at_home_and_their_licence(tmp_path, monkeypatch):
    run = made_episodes(tmp_path / "run", wrong_at={1: 2})
    run = replace(run, notices={"LICENSE.txt": "The tasks’ own licence"})
    monkeypatch.setattr("site_builder.showcase.build.miniwob_run", lambda _: run)
    build_site(tmp_path / "site", offline=True)
    home, episodes, notice = (
        (tmp_path / f"site/{name}.html").read_text()
        for name in ("index", "miniwob-episodes", "notice")
    )
    assert 'episode=succeeded">2</a></strong> of 3 episodes' in home
    assert WRITTEN_PLAN_NOTE in home
    assert 'href="miniwob-episodes.html">Whole tasks' in home
    assert "failures included. <a" in episodes
    assert "task-1, seed 1" in episodes
    assert "The tasks’ own licence" in notice


def test_the_replay_is_light(site):
    page = (site / "screenshot-demo.html").read_text()
    loaded = ["screenshot-demo.html", *re.findall(r'"(assets/[^"]+)"', page)]
    index = next(site / name for name in loaded if "replay-data" in name)
    files = [site / name for name in loaded + re.findall(r"assets/cases[\w.]+", index.read_text())]
    assert sum(len(gzip.compress(file.read_bytes())) for file in files) < 100_000


def test_the_training_study_shows_three_curves_beside_chance_and_its_saved_totals(site):
    page = (site / "recipe.html").read_text()
    assert (page.count("<polyline"), page.count("Chance: ")) == (3, 2)
    summary = json.loads((ARTIFACTS / "recipe/results/summary.json").read_text())
    assert all(f">{each['test_hits']}/256</a>" in page for each in summary["stages"].values())
