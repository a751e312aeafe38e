"""The pages of figures answer their question, and say nothing twice."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from site_builder import api
from site_builder.analysis.accuracy import Tally
from site_builder.analysis.certificate import certify_run
from site_builder.analysis.review import Clicks
from tests.made_episodes import made_episodes
from tests.made_logs import write_lines
from tests.made_runs import made_case, made_run

HIT, MISS = (20, 15), (50, 40)


def run_of(name, hits, cases=40):
    clicks = [HIT if number < hits else MISS for number in range(cases)]
    made = [made_case(str(n), click=c, confidence=1 - n / 10_000) for n, c in enumerate(clicks)]
    return made_run(made, name)


def with_readouts(run, **points):
    """The run with further readouts, each of which makes its point from the click."""
    cases = [
        case.model_copy(
            update={
                "readouts": case.readouts
                | {name: point(case.readouts["click"]) for name, point in points.items()}
            }
        )
        for case in run.cases
    ]
    names = run.about.readouts | {name: name.title() for name in points}
    return replace(run, cases=tuple(cases), about=run.about.model_copy(update={"readouts": names}))


@pytest.fixture
def visit(page, tmp_path):
    def build_and_open(runs, name, state=""):
        api.build_report(runs, tmp_path / "site", offline=True)
        page.goto((tmp_path / "site" / name).as_uri() + state)

    return build_and_open


def test_a_cutoff_between_the_sliders_stops_is_exact(page, visit):
    visit([run_of("A", 50, cases=1000)], "cutoffs.html", "#cutoff.click=0.99155")
    field, counts = page.get_by_role("textbox"), page.locator(".counts dd")
    expect(field).to_have_value("0.99155")
    expect(page.locator(".standing")).to_contain_text("Cutoff 0.99155:")
    expect(counts).to_have_text(["50", "35", "915", "0"])
    for typed, expected in {
        "2": ["0", "0", "1,000", "50"],
        "−1e-3": ["50", "950", "0", "0"],
        " 0,99895": ["11", "0", "989", "39"],
    }.items():
        field.fill(typed)
        expect(counts).to_have_text(expected)
    field.fill("high")
    field.press("Enter")
    expect(page.locator(".fault")).to_contain_text("Type a number")
    page.reload()
    expect(field).to_have_value("0.99895")
    for column, count in enumerate([11, 0, 989, 39]):
        if count:
            counts.nth(column).get_by_role("link").click()
            expect(page.locator("#position")).to_contain_text(f"1 of {count}")
            page.go_back()
    page.goto(page.url.replace("0.99895", "high"))
    expect(page.locator(".fault")).to_contain_text("“high”, is no number")


def test_a_log_without_clicks_lists_its_wrong_cases(page, visit, tmp_path):
    rows = [
        {"id": n, "instruction": f"open {n}", "correct": n % 2 == 0, "confidence": n / 10}
        for n in range(6)
    ]
    run = api.read(write_lines(tmp_path / "log.jsonl", rows))
    visit([run], "cutoffs.html", "#cutoff.click=0.2")
    expect(page.locator(".still-wrong li")).to_have_text(["“open 5” 0.5", "“open 3” 0.3"])


@pytest.mark.parametrize("rate", [0.01, 0.3])
def test_a_certificate_of_steps_speaks_of_actions(rate):
    clicks = Clicks.of(run_of("A", 10).cases, "click")
    reason = certify_run(clicks, rate, Tally(40, 10, rule="strict")).reason
    assert "actions" in reason
    assert "click" not in reason


@pytest.mark.parametrize(
    ("hits", "verdict"),
    [
        ([10, 10], "Neither is better: they get exactly the same cases right."),
        ([10, 11], "These cases do not settle whether B or A is better."),
        ([10, 30, 14], "B is ahead of C by 40.0 points and A by 50.0 points."),
        ([10, 12, 11], "These cases do not settle whether B is better than C or A."),
        (
            [10, 30, 29],
            "B is ahead of A by 50.0 points, "
            "but these cases do not settle whether B is better than C.",
        ),
    ],
)
def test_which_is_better_is_one_sentence(page, visit, hits, verdict):
    visit(list(map(run_of, "ABC", hits)), "compare.html")
    expect(page.locator(".verdict-sentence")).to_have_text(verdict)


def test_readouts_that_repeat_another_are_shown_once(page, visit):
    run = with_readouts(run_of("A", 10), twin=lambda point: point, lost=lambda point: None)
    visit([run], "failures.html")
    heads = page.get_by_role("table", name="Outcomes").locator("thead th")
    expect(heads).to_have_text(["Outcome", "Click", "Lost (40 unparsable)"])
    expect(page.locator("main")).to_contain_text("“Twin” has the same outcome as “Click”")

    visit([with_readouts(run_of("A", 10), twin=lambda p: p)], "cutoffs.html", "#cutoff.twin=0.5")
    expect(page.get_by_role("textbox")).to_have_value("0.5")
    expect(page.get_by_role("link", name="Comparison")).to_have_count(0)
    page.goto(page.url.replace("cutoffs.html", "compare.html"))
    expect(page.locator(".verdict-sentence")).to_contain_text("None is better")


def test_episodes_go_by_their_goal_and_name_the_readout_that_acted(page, visit, tmp_path):
    run = with_readouts(made_episodes(tmp_path / "run", wrong_at={1: 2}), lost=lambda point: None)
    visit([run], "episodes.html")
    tasks = page.get_by_role("table", name="Success by task").locator("tbody th")
    expect(tasks).to_have_text(["Such as: Reach <goal> 0", "Reach <goal> 1"])
    failures = page.get_by_role("table", name="Failures of A")
    expect(failures.get_by_role("link")).to_have_text(["Reach <goal> 1"])
    for label in ("Failures", "Comparison", "Episodes"):
        page.get_by_role("navigation").get_by_role("link", name=label).click()
        expect(page.locator("h1")).to_have_text(label)
        if label != "Episodes":
            expect(page.locator("main")).to_contain_text("Only “Click” acted.")
            expect(page.locator("main")).to_contain_text("Lost (did not act")
