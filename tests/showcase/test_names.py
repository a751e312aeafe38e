"""One name for each part of the site, in the menu, at home, on its pages and under Method."""

import json
import re

import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from site_builder.cli import app
from site_builder.system.resources import ARTIFACTS

SECTIONS = ["GUI-Actor", "Small pointer", "Whole tasks", "Training", "Arrows"]


def test_the_menu_the_home_page_and_method_name_the_same_sections(page, site):
    page.goto((site / "index.html").as_uri())
    menu = page.locator(".masthead nav a").all_inner_texts()
    assert menu[: menu.index("Method")] == [*SECTIONS[:-1], "Arrows live"]
    headings = page.locator(".feature h2").all_inner_texts()
    assert {heading.partition(":")[0] for heading in headings} >= set(SECTIONS)
    page.goto((site / "method.html").as_uri())
    assert page.locator("h2").all_inner_texts()[:-1] == SECTIONS


def test_each_menu_entry_opens_a_page_whose_heading_begins_with_its_name(page, site):
    page.goto((site / "method.html").as_uri())
    for name in [*SECTIONS, "Method"]:
        page.locator(".masthead nav a", has_text=name).click()
        expect(page.locator("h1")).to_have_text(re.compile(f"^{name}"))


@pytest.mark.parametrize(("width", "tallest"), [(1280, 54), (800, 54), (600, 94), (390, 110)])
def test_the_header_is_low(page, site, width, tallest):
    page.set_viewport_size({"width": width, "height": 720})
    page.goto((site / "method.html").as_uri())
    assert page.locator(".masthead").bounding_box()["height"] <= tallest


@pytest.mark.parametrize("name", ["index", "screenshot-demo", "apps-screenshot-demo"])
def test_highest_patch_links_to_its_meaning(page, site, name):
    page.goto((site / f"{name}.html").as_uri())
    page.locator("a[href^=method]", has_text="highest patch").last.click()
    meaning = page.locator("tr:has(:target)")
    expect(meaning).to_contain_text("The centre of the patch with most attention")


@pytest.mark.parametrize("name", ["index", "miniwob-episodes", "method"])
def test_the_unseen_tasks_stand_beside_the_development_set(site, name):
    summary = json.loads((ARTIFACTS / "miniwob-unseen/results/summary.json").read_text())
    episodes = (ARTIFACTS / "miniwob-unseen/results/episodes.jsonl").read_text().splitlines()
    text = re.sub("<[^>]+>", "", (site / f"{name}.html").read_text())
    assert re.search(rf"\b{sum(summary['successes'].values())}( of |/){len(episodes)}\b", text)


def test_help_groups_the_commands():
    text = CliRunner().invoke(app, ["--help"], env={"COLUMNS": "200"}).output
    text = re.sub(r"\x1b\[[\d;]*m", "", text)
    panels = [re.findall(r"^(?:─ |│ )(\S.*?)(?: ─|  )", each, re.M) for each in text.split("╭")]
    assert panels[2:] == [
        ["Your results", "build", "score", "compare", "table", "serve", "check"],
        ["Running a model", "record", "act", "train"],
        ["This project's demonstrations", "pointer", "arrow", "study", "audit"],
    ]
