"""The generated screens that the small pointer trains on."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import pytest
from PIL import Image

from site_builder.core.errors import SiteBuilderError
from site_builder.lab.pointer.lexicon import concepts
from site_builder.lab.pointer.screens import draft
from site_builder.lab.pointer.screens.capture import capture_screens
from site_builder.lab.pointer.screens.icon_sets import Icon
from site_builder.lab.pointer.screens.instructions import InstructionWriter, keys_of

SQUARE = '<svg viewBox="0 0 4 4"><path d="M0 0h4v4H0z" fill="currentColor"/></svg>'


@pytest.fixture(scope="module")
def screens():
    # Fetching the real icon families would take a minute.
    icons = [Icon("plain", name, name, SQUARE) for name in concepts()]
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(draft, "load_icons", lambda: icons)
            patch.setattr(draft, "_drawings", cache(draft._drawings.__wrapped__))
            patch.setattr(draft, "_families", cache(draft._families.__wrapped__))
            # In a thread, because Playwright allows one browser a thread.
            with ThreadPoolExecutor() as pool:
                return pool.submit(list, capture_screens([1, 2, 1])).result()
    except SiteBuilderError as error:
        if os.environ.get("REQUIRE_DATA") == "1":
            raise
        pytest.skip(str(error))


@pytest.fixture(scope="module")
def tasks(screens):
    return [InstructionWriter(screen).tasks() for screen in screens]


def test_a_seed_gives_the_same_screen_whatever_came_before(screens, tasks):
    first, _, again = screens
    assert (first.picture, first.lines, tasks[0]) == (again.picture, again.lines, tasks[2])
    assert tasks[0] != tasks[1]


def test_every_box_lies_in_the_picture(screens):
    for screen in screens:
        with Image.open(screen.picture) as image:
            width, height = image.size
        for box in [box for box, *_ in screen.lines + screen.icons] + [*screen.boxes.values()]:
            assert 0 <= box.left < box.right <= width
            assert 0 <= box.top < box.bottom <= height
        assert all(len(edges) == len(text.split()) for _, text, edges in screen.lines)


def test_tasks_ask_for_what_is_on_the_screen(screens, tasks):
    for screen, written in zip(screens, tasks, strict=True):
        assert {task.kind for task in written} >= {"text", "icon", "near miss"}
        for task in written:
            assert (task.target is None) == (task.kind in ("near miss", "absent"))
            assert not task.key or task.key in keys_of(screen)
            if task.kind == "icon":
                assert any(task.target.contains(box.centre) for box, _ in screen.icons)
