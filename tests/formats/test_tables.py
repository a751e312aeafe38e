import base64
import csv
import gzip
import json
import random

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

from site_builder import api
from site_builder.core.errors import InputError
from site_builder.formats.adapters import known_columns
from site_builder.formats.options import LogOptions
from site_builder.formats.selection.exclusions import Exclusions
from site_builder.formats.tables import values
from site_builder.formats.tables.reading import read_table
from site_builder.recording.cases import read_cases
from tests.made_logs import command, row, write_lines
from tests.made_runs import picture_bytes

ANSWERS = [{"id": "a1", "reply": "café (1, 2)"}, {"id": "b2", "reply": "Größe"}]
WESTERN = ["ação", "Größe", "préférences", "user’s", "5 €", "a;b", "añadir,", '"x"']
RED, BLUE = picture_bytes((64, 48), (200, 0, 0)), picture_bytes((80, 60), (0, 0, 200))


def write_table(path, records, delimiter=",", above="", encoding="utf-8"):
    with path.open("w", newline="", encoding=encoding) as file:
        file.write(above)
        table = csv.DictWriter(file, list(records[0]), delimiter=delimiter)
        table.writeheader()
        table.writerows(records)
    return path


def write_parquet(path, records):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), path)
    return path


def write_workbook(path, records, sheets=1):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    for _ in range(sheets):
        sheet = book.create_sheet()
        for cells in (["Results"], [], list(records[0]), *(list(r.values()) for r in records)):
            sheet.append(cells)
    book.save(path)
    return path


def write_gzip(path, records):
    path.write_bytes(gzip.compress(write_lines(path, records).read_bytes()))
    return path


def write_as_excel_does(path, records):
    return write_table(path, records, ";", "sep=;\r\nResults, May;\r\n", "cp1252")


WRITERS = [write_parquet, write_workbook, write_gzip, write_as_excel_does]


def read_rows(path):
    return read_table(path, known_columns()).rows


def records_of(path):
    return [each.values for each in read_rows(path)]


@pytest.mark.parametrize("write", WRITERS)
def test_western_text_reads_back_from_every_container(tmp_path, write):
    chance = random.Random(0)
    for _ in range(20):
        words = (" ".join(chance.choices(WESTERN, k=chance.randint(1, 3))) for _ in "ab")
        records = [{"id": f"n{at}", "reply": f"é {word}"} for at, word in enumerate(words)]
        assert records_of(write(tmp_path / "log", records)) == records


@pytest.mark.parametrize("write", WRITERS[:3])
def test_a_container_that_is_cut_short_or_too_large_is_refused(tmp_path, write, monkeypatch):
    path = write(tmp_path / "log", [{"id": n, "reply": f"{n}" + "a" * 900} for n in range(99)])
    with monkeypatch.context() as patch:
        patch.setattr("site_builder.formats.tables.files.MOST_FILE_BYTES", 50_000)
        with pytest.raises(InputError, match="when unpacked"):
            read_rows(path)
    with monkeypatch.context() as patch:
        patch.setattr("site_builder.formats.tables.row.MOST_CASES", 98)
        with pytest.raises(InputError, match="more than 98 rows"):
            read_rows(path)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match="damaged"):
        read_rows(path)


def test_a_kind_that_was_retyped_stays_in_its_slice(tmp_path):
    kinds = ["ICON", "icon", "icon", "icon.", "\uff49con", "text"]
    rows = [
        row(box="[10, 10, 30, 20]", click="20, 15", ui_type=kind, key="aA"[at % 2])
        for at, kind in enumerate(kinds)
    ]
    run = api.read(write_workbook(tmp_path / "log.xlsx", rows))
    assert [case.tags["kind"] for case in run.cases] == ["icon"] * 5 + ["text"]
    assert {case.tags["key"] for case in run.cases} == {"a", "A"}


@pytest.mark.parametrize(
    ("words", "encoding", "given"),
    [
        ("点击设置按钮", "gb18030", None),
        ("Größe ändern", "cp1252", None),
        ("点击 Größe", "utf_16", None),
        ("点击 Größe", "utf_16_le", "utf_16_le"),
        ("設定をクリック", "shift_jis", "shift_jis"),
        ("нажмите кнопку", "cp1251", "cp1251"),
    ],
)
def test_an_encoding_other_than_utf_8_is_read_and_named(tmp_path, words, encoding, given):
    log = write_table(
        tmp_path / "log.csv", [row(instruction=words), *[row()] * 99], encoding=encoding
    )
    run = api.read(log, encoding=given)
    assert run.cases[0].instruction == words
    assert api.score(run).reading["encoding"] == encoding


def test_a_named_encoding_leaves_utf_8_alone_and_must_exist(tmp_path):
    log = write_table(tmp_path / "log.csv", [row(instruction="点击")])
    assert api.read(log, encoding="cp1251").cases[0].instruction == "点击"
    with pytest.raises(InputError, match="not text in klingon"):
        api.read(write_table(log, [row(instruction="é")], encoding="cp1252"), encoding="klingon")


def test_two_sheets_of_cases_stop(tmp_path):
    with pytest.raises(InputError, match="both the sheets"):
        read_rows(write_workbook(tmp_path / "log.xlsx", ANSWERS, sheets=2))


@pytest.mark.parametrize(
    "whole",
    [
        {"description": "a run", "results": ANSWERS, "totals": [{"hits": 1}]},
        {"anything": ANSWERS},
        {"id": {"0": "a1", "1": "b2"}, "reply": {"0": "café (1, 2)", "1": "Größe"}},
        {"reply": {"a1": "café (1, 2)", "b2": "Größe"}},
        {"id": ["a1", "b2"], "reply": ["café (1, 2)", "Größe"]},
        {"columns": ["reply"], "index": ["a1", "b2"], "data": [["café (1, 2)"], ["Größe"]]},
        {
            "schema": {"primaryKey": ["index"]},
            "data": [{"index": at, **each} for at, each in enumerate(ANSWERS)],
        },
        dict(enumerate(ANSWERS)),
        {"a1": {"reply": "café (1, 2)"}, "b2": {"reply": "Größe"}},
        {"a1": "café (1, 2)", "b2": "Größe"},
        {"model": "m", "predictions": {"a1": "café (1, 2)", "b2": "Größe"}},
        [{"Unnamed: 0": 5, **each} for each in ANSWERS],
    ],
)
def test_every_shape_of_json_gives_the_same_rows(tmp_path, whole):
    assert records_of(write_lines(tmp_path / "log.json", [whole])) == ANSWERS


def test_a_row_with_a_list_of_objects_stays_one_row(tmp_path):
    record = row(results=[{"x": 1, "y": 2}])
    for count in (1, 2):
        assert records_of(write_lines(tmp_path / "log", [record] * count)) == [record] * count


def test_two_lists_of_rows_stop(tmp_path):
    with pytest.raises(InputError, match="both “results” and “failed”"):
        read_rows(write_lines(tmp_path / "log", [{"results": ANSWERS, "failed": ANSWERS}]))


@pytest.mark.parametrize("delimiter", ",;\t|")
def test_a_header_of_unknown_names_is_found_below_a_title(tmp_path, delimiter):
    records = [{"key": f"k{n}", "said": "at (1, 2)", "ask": "click"} for n in range(3)]
    path = write_table(tmp_path / "log", records, delimiter, "Results, May\n\n")
    assert records_of(path) == records


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("x;y\n1.251;2,5", [1251, 2.5]),
        ("x;y\n1,251;2.5", [1251, 2.5]),
        ("x;y\n874;1.920\n1.251;1.080", [874, 1920, 1251, 1080]),
        ("x;y\n874;5\n1,251;6", [874, 5, 1251, 6]),
        ("x;y\n0.125;1.000\n1.000;1.000", [0.125, 1, 1, 1]),
        ("x;y\n0,125;1,000", [0.125, 1]),
        ("x;y\n310.125;1.250", [310.125, 1.25]),
        ("x;apps\n310.125;1,2", [310.125, 1.2]),
        ("x;confidence\n874;1.000\n1.250;1.000", [874, 1, 1250, 1]),
    ],
)
def test_a_table_shows_what_its_separators_mean(tmp_path, table, expected):
    (tmp_path / "log").write_text(table)
    found = [list(record.values()) for record in records_of(tmp_path / "log")]
    assert values.numbers(found) == expected


def test_a_separator_that_nothing_explains_stops(tmp_path):
    (tmp_path / "log").write_text("image;instruction;box;x;y\na.png;go;[1, 2, 3, 4];1.251;3")
    with pytest.raises(InputError, match=r"line 2: .*“1.251” may be a whole number or a decimal"):
        api.read(tmp_path / "log")


@pytest.mark.parametrize(
    "printed",
    [
        "[np.float64(12.0), np.int64(34)]",
        "tensor([12., 34.], device='cuda:0', dtype=torch.float16, grad_fn=<MulBackward0>)",
        "array([12, 34], dtype=int32)",
        ["np.float32(12.0)", "tensor(34., device='cuda:1')"],
    ],
)
def test_numbers_as_numpy_and_torch_print_them(printed):
    assert values.numbers(printed) == [12, 34]


def as_base64(content):
    return base64.b64encode(content).decode()


@pytest.mark.parametrize(
    ("write", "fields"),
    [
        (write_parquet, lambda content: {"image": {"bytes": content, "path": "a.png"}}),
        (write_table, lambda content: {"image": {"bytes": content, "path": None}}),
        (write_table, lambda content: {"image": as_base64(content + bytes(200_000))}),
        (write_lines, lambda content: {"image": as_base64(content), "image_path": "/a/b.png"}),
        (write_gzip, lambda content: {"image": f"data:image/png;base64,{as_base64(content)}"}),
    ],
)
def test_held_screenshots_are_found_and_stay_apart(tmp_path, write, fields):
    path = write(tmp_path / "log", [row(**fields(content)) for content in (RED, BLUE, RED)])
    for images in (None, tmp_path):
        run, files = read_cases(path, images, LogOptions())
        assert [case.size for case in run.cases] == [(64, 48), (80, 60), (64, 48)]
        assert len(files) == 2
        assert files[run.cases[1].image].read_bytes().startswith(BLUE)


def test_a_site_shows_held_screenshots_and_leaves_none_behind(tmp_path, monkeypatch):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    log = write_lines(tmp_path / "log.jsonl", [row(image=as_base64(BLUE))])
    done = command("build", log, "--out", tmp_path / "site")
    assert done.returncode == 0, done.stderr
    assert "--images" not in done.stdout + done.stderr
    left = (tmp_path / "temporary").iterdir()
    assert [path for path in left if not path.name.startswith("_jinja2-cache")] == []


def test_a_row_may_point_to_the_screenshot_of_another(tmp_path):
    records = [{"index": 7, "image": as_base64(RED)}, {"index": 8, "image": 7}]
    first, second = records_of(write_table(tmp_path / "log.tsv", records, "\t"))
    assert second["image"].sha256 == first["image"].sha256


def test_a_huge_value_is_no_name_of_an_image(tmp_path):
    with pytest.raises(InputError, match=r"line 1: image: .* too long"):
        api.read(write_lines(tmp_path / "log", [row(image="ab/" * 100_000)]))


@pytest.mark.parametrize(
    "text",
    [
        "7\n# id, and why\nb2 # wrong box\n",
        "Left out\n\nID\n7\nb2\nID\n",
        '[7, "b2"]',
        json.dumps({"exclude": [7.0, "b2"]}),
        "sep=;\nLeft out\nCase ID;why\n7;twice\nb2;wrong box\n",
        ",id\n0,7\n1,b2\n",
        '{"id": 7}\n{"id": "b2"}',
    ],
)
def test_a_list_of_cases_reads_alike_in_every_form(tmp_path, text):
    (tmp_path / "list").write_text(text)
    assert [name.id for name in Exclusions.read(tmp_path / "list").listed] == ["7", "b2"]


def test_bare_predictions_take_the_screenshots_that_their_cases_hold(tmp_path):
    cases = [
        {"id": id, "instruction": "go", "box": [1, 1, 9, 9], "image": {"bytes": content}}
        for id, content in (("a1", RED), ("b2", BLUE))
    ]
    log = write_lines(tmp_path / "log.json", [{"b2": "(5, 5)", "a1": "(20, 5)"}])
    run = api.read(log, cases=write_parquet(tmp_path / "cases.parquet", cases))
    assert api.score(run).hits == 1
    assert [run.held[case.image].read_bytes() for case in run.cases] == [RED, BLUE]
