"""Every written plan succeeds when each click lands on its true target."""

import io
import os
from contextlib import nullcontext
from dataclasses import replace
from itertools import product

import pytest
from PIL import Image

from site_builder.core.geometry import Point
from site_builder.core.run import About
from site_builder.core.targets.box import Box
from site_builder.lab.miniwob import MiniwobStudy, UnseenMiniwobStudy
from site_builder.recording.episodes import loop
from site_builder.recording.episodes.fence import Fence
from site_builder.recording.episodes.miniwob import UNSEEN_PLANS, miniwob_suite
from site_builder.recording.episodes.planners import WrittenPlan
from site_builder.recording.episodes.tab import SETTLE_SECONDS, Tab, opened

SEEN, UNSEEN = miniwob_suite(), miniwob_suite(plans=UNSEEN_PLANS)
SUITE = replace(SEEN, tasks=SEEN.tasks | UNSEEN.tasks)
# The held-out tasks go by numbers, so that a test's report does not give them away.
IDS = [*SEEN.tasks, *(f"unseen-{number}" for number in range(len(UNSEEN.tasks)))]
FIRST = next(iter(SUITE.tasks.values()))
SEEDS = range(int(os.environ.get("PLAN_SEEDS", "1")))
ABOUT = About(name="Oracle", readouts={"click": "Click"}, main_readout="click")
LATTICE = set(product(range(0, FIRST.screen.width, 6), range(0, FIRST.screen.height, 6)))

# A label passes its clicks on to its control.
REACHED = """(elements, pixels) => {
  const controls = elements.map(each => each.control ?? each);
  return pixels.split(";").map(pixel => {
    const hit = document.elementFromPoint(...pixel.split(","));
    return +controls.some(each => each.contains(hit) || hit?.closest("label")?.control === each);
  }).join("");
}"""


def oracle(case):
    assert case.target, case.id
    box = max(map(Box.around, case.target.outlines), key=lambda each: each.area)
    row = (Point(x, box.centre.y) for x in range(int(box.left), int(box.right) + 1))
    inside = list(filter(case.target.contains, row))
    return case.model_copy(update={"readouts": {"click": inside[len(inside) // 2]}})


def assert_is_the_browsers(target, locator):
    """Asks the browser about the pixels on both sides of the target's edge, and a lattice."""
    scale = FIRST.scale
    left, top, right, bottom = (int(side // scale) for side in target.bounds)
    around = product(range(left, right + 1), range(top, bottom + 1))
    held = {(x, y) for x, y in around if target.contains(Point(scale * x, scale * y))}
    pixels = set(LATTICE)
    for x, y in held:
        if outside := {(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)} - held:
            pixels |= {(x, y), *outside}
    asked = sorted(pixels)
    answers = locator.evaluate_all(REACHED, ";".join(f"{x},{y}" for x, y in asked))
    reached = {pixel for pixel, answer in zip(asked, answers, strict=True) if answer == "1"}
    assert reached == held & pixels


@pytest.fixture(scope="module")
def tab(browser):
    """One tab for all the tasks, without what costs time and other tests cover.

    Its screenshots are blank, as the oracle does not look, and its clock moves in one tick.
    """
    blank = io.BytesIO()
    Image.new("RGB", [side * FIRST.scale for side in FIRST.screen]).save(blank, "BMP")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Fence, "enforced", lambda *_: nullcontext([]))
        patch.setattr("site_builder.recording.episodes.tab.TICK_MS", 1000 * SETTLE_SECONDS)
        patch.setattr("site_builder.recording.episodes.tab.POLL_MS", 0)
        with opened(browser, FIRST, Fence.around(FIRST.address, SUITE.folder), 0) as tab:
            patch.setattr(tab._page, "screenshot", lambda **_: blank.getvalue())
            yield tab


@pytest.mark.parametrize("name", SUITE.tasks, ids=IDS)
def test_the_plan_succeeds_and_its_targets_are_the_browsers(tab, tmp_path, name, monkeypatch):
    def reopened(_browser, task, fence, seed):
        tab._task = task
        tab._page.goto(fence.address)
        tab._page.evaluate(f"seed => {{{task.start}}}", seed)
        return nullcontext(tab)

    def checked(selector):
        target = Tab.target(tab, selector)
        assert target, selector
        assert_is_the_browsers(target, tab._page.locator(selector))
        return target

    monkeypatch.setattr(loop, "opened", reopened)
    monkeypatch.setattr(tab, "target", checked)
    agent = loop.Agent(WrittenPlan(), oracle, ABOUT, tmp_path)
    endings = {seed: agent.play(None, SUITE, name, seed).episode.ending for seed in SEEDS}
    assert endings == dict.fromkeys(SEEDS, "success")


def test_the_studies_share_their_settings_and_no_task():
    seen, unseen = MiniwobStudy.parameters.tasks, UnseenMiniwobStudy.parameters.tasks
    assert (len(seen), len(unseen), len({*seen, *unseen})) == (21, 10, 31)
    own = {"address", "goal_script", "wording", "steps"}
    assert len({task.model_dump_json(exclude=own) for task in SUITE.tasks.values()}) == 1
