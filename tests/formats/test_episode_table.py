import re
from pathlib import Path

import pytest
from PIL import Image

from site_builder import api
from site_builder.core.errors import InputError

DOC = Path(__file__).parents[2] / "docs/episode-logs.md"


@pytest.fixture
def read(tmp_path):
    def read_text(text, **options):
        (tmp_path / "log.csv").write_text(text)
        return api.read(tmp_path / "log.csv", **options)

    return read_text


def test_two_columns_give_a_paired_test_and_a_site(read, tmp_path):
    a = read("Task;Success\n" + "".join(f"t{n};PASS\n" for n in range(7)) + "t7;\n")
    b = api.read({"task": f"t{n}", "success": n == 0} for n in reversed(range(8)))
    found = api.compare(a, b)
    assert (found.both, found.only_a, found.unknown) == (1, 6, 1)
    assert found.p_value == pytest.approx(2 / 2**6)
    assert not any(pair.has_steps for pair in found.pairs)
    assert api.build_report([a, b], tmp_path / "site", strict=True).warnings == []
    assert api.score(api.read(tmp_path / "site/data/run-1")).success.total.hits == 7


def test_steps_are_gathered_and_put_in_order(read):
    run = read(
        "task,seed,step,action,success\n"
        'a,0,10,DONE,1\na,1,1,WAIT,0\na,0,9,"pyautogui.click(0.5, 0.25)",\n'
    )
    assert [(each.seed, each.success) for each in run.episodes] == [(0, True), (1, False)]
    click, stop = run.steps_of(run.episodes[0])
    assert (click.readouts["click"], click.relative, stop.action.kind) == ((500, 250), True, "stop")


def test_odd_spaces_do_not_split_a_task():
    run = api.read({"task": task, "success": 1} for task in ("a b", "a\xa0b", "a  b "))
    assert list(api.score(run).success.by_task) == ["a b"]


def test_the_manuals_table_of_steps_is_read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("traces").mkdir()
    Image.new("RGB", (160, 90)).save("traces/1.png")
    *_, table = re.findall(r"```csv\n(.*?)```", DOC.read_text(encoding="utf-8"), re.DOTALL)
    Path("episodes.csv").write_text(table)
    run = api.read("episodes.csv")
    assert [(each.success, len(each.steps)) for each in run.episodes] == [(True, 2), (False, 1)]
    assert run.cases[0].readouts["click"] == (120, 48)
    assert api.build_report([run], "site", strict=True).warnings == []


def test_a_grounding_log_with_a_task_and_a_success_stays_one(read):
    run = read("task,success,left,top,right,bottom,x,y\nicon,0,0,0,50,50,9,9\n", clicks="pixels")
    assert (run.episodes, api.score(run).hits) == ((), 1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("task,success\na,1\nb,0.5\n", "line 3: success: .*Partial credit"),
        ("task,success\na,maybe\n", "line 2: success: “maybe”"),
        ("task,success\na,1\nb,0\nTotal,1\n", "line 4: “Total” looks like a total"),
        ("task,success\n,1\n", "line 2: has no task"),
        ("task,seed,success\na,1.5,1\n", "line 2: seed: .*whole"),
        ("task,success,score\na,1,1\nb,0,\n", "line 3: give both"),
        ("task,success,score\na,1,70\n", "line 2: score: .*0 to 1"),
        ("task,step,success\na,1,0\na,2,1\n", "line 3: its success differs"),
        ("task,step,success\na,1,1\na,1,1\n", "line 3: repeats step 1"),
        ("task,action,success\na,DONE,1\na,DONE,1\n", "line 3: may be a further step"),
        ("model,task,success\nx,a,1\ny,a,0\n", "several runs"),
        ("task,reward\na,1\n", "needs a column “success”"),
        ("task,success,correct\na,1,0\n", "may hold cases"),
        ("task,success,image,instruction\nicon,1,a.png,Go\n", "remove the column “image”"),
        ('task,success,bbox\nicon,1,"[0, 0, 9, 9]"\n', "remove the column “bbox”"),
    ],
)
def test_bad_or_ambiguous_input_names_its_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)
