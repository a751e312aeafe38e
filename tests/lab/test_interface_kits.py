"""The real interfaces that the small pointer trains on."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

from site_builder.lab.pointer.interfaces.harvest import harvest
from site_builder.lab.pointer.interfaces.kit import (
    Kit,
    View,
    kit_names,
    read_instructions,
    read_kit,
)
from site_builder.lab.pointer.study import PointerStudy

PAGE = """<h1>Account</h1><label for=e>Email</label><input id=e>
<label><input type=checkbox> Remember me</label>
<button onclick="menu.hidden = false" aria-label="More"></button>
<a href=# hidden id=menu>Log out</a>
<p><a href=#>Edit</a> <a href=#>Edit</a></p>
<div style="position: relative"><button>Covered</button>
<p style="position: absolute; inset: -20px"></div>
<a href=# style="position: absolute; top: 2000px">Far below</a>"""


@pytest.mark.parametrize("name", kit_names())
def test_every_view_of_a_kit_has_instructions(name):
    assert {each.view for each in read_instructions(name)} == read_kit(name).views.keys()


def test_every_kit_is_in_a_split():
    assert sorted(PointerStudy.parameters.kits) == kit_names()


def test_the_controls_in_view_are_harvested_with_their_names():
    view = View(page="a.html", device="phone", click=("[aria-label=More]",))
    kit = Kit(packages=(), licence="MIT", hosts={"a.html": PAGE}, views={"a": view})
    # In a thread, because Playwright allows one browser a thread.
    with ThreadPoolExecutor() as pool:
        [screen] = pool.submit(list, harvest(kit, [view])).result()
    assert list(screen.controls) == [
        *("heading Account", "field Email", "checkbox Remember me", "button More"),
        *("link Log out", "link Edit", "link Edit #2"),
    ]
    assert len(screen.controls["field Email"].boxes) == 1
    assert len(screen.controls["checkbox Remember me"].boxes) == 2
    with Image.open(screen.picture) as picture:
        assert screen.controls["heading Account"].boxes[0].right == picture.width - 16
