import subprocess

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from site_builder.lab.arrow_reader.generator.samples import sample
from site_builder.models.arrows.reader.normalise import MARGIN, SIDE, normalise
from site_builder.models.arrows.reader.resample import shrink
from site_builder.system.resources import ROOT
from tests.made_pictures import arrow
from tests.models.shadowed_photos import shadowed_photo

colours = st.tuples(*[st.integers(0, 255)] * 3)
sides = st.integers(1, 90)


def premultiplied(picture):
    return np.asarray(picture.convert("RGBA").convert("RGBa"))


def noise(seed, width, height):
    levels = np.random.default_rng(seed).integers(0, 256, (height, width, 4), np.uint8)
    return Image.fromarray(levels)


def view_of(picture):
    return normalise(premultiplied(picture)).astype(int)


PLAIN = view_of(arrow())


def awkward_pictures():
    for seed in range(200):
        yield sample(seed)[0]
    for seed in range(20):
        picture = sample(seed)[0]
        yield picture.resize((517 + 31 * seed, 803 - 17 * seed))
        cut_out = Image.new("RGBA", picture.size, ("white", "black", "teal")[seed % 3])
        cut_out.putalpha(picture.convert("L"))
        yield cut_out
    for seed, size in enumerate([(1, 1), (1, 70), (70, 1), (2, 3), (25, 23), (2048, 2)]):
        yield noise(seed, *size)
    yield Image.new("RGBA", (30, 30))
    yield arrow(size=(2047, 1531), box=(1950, 7, 80))
    desk = Image.new("RGB", (1300, 900), "brown")
    desk.paste(arrow(size=(700, 600), box=(200, 150, 260)), (310, 170))
    yield desk
    for seed in range(0, 16, 3):
        yield shadowed_photo(seed, (330 + 40 * seed, 700 - 30 * seed))[0]


def test_javascript_makes_the_same_views(tmp_path):
    files, expected = [], []
    for index, picture in enumerate(awkward_pictures()):
        files.append(tmp_path / f"{picture.width}-{picture.height}-{index}")
        files[-1].write_bytes(premultiplied(picture).tobytes())
        expected.append(view_of(picture))
    output = subprocess.check_output(["node", ROOT / "tests/js/normalise-files.js", *files])
    views = np.frombuffer(output, np.uint8).reshape(-1, SIDE, SIDE)
    rows = zip(files, views, expected, strict=True)
    assert [file.name for file, theirs, ours in rows if (theirs != ours).any()] == []


@given(st.integers(5, 200), st.integers(5, 200), st.integers(5, 200))
def test_the_place_and_the_margin_do_not_matter(left, top, spare):
    size = (left + 90 + spare, top + 90 + spare)
    moved = Image.new("RGB", size, "white")
    moved.paste(arrow().crop((20, 9, 111, 100)), (left, top))
    assert np.abs(view_of(moved) - PLAIN).max() <= 1


@given(colours, colours)
def test_the_colours_do_not_matter(ink, paper):
    view = view_of(arrow(ink=ink, paper=paper))
    if np.abs(np.subtract(ink, paper)).max() >= 50:
        assert np.abs(view - PLAIN).max() <= 1


@given(colours)
def test_any_colour_shows_on_a_transparent_ground(ink):
    assert np.abs(view_of(arrow("RGBA", ink, (0, 0, 0, 0))) - PLAIN).max() <= 1


@given(st.integers(150, 290), st.integers(5, 290))
def test_a_speck_is_left_out(x, y):
    picture = arrow(size=(300, 300))
    ImageDraw.Draw(picture).circle((x, y), 3, "black")
    assert np.abs(view_of(picture) - PLAIN).max() <= 1


@given(st.integers(), sides, sides)
def test_a_view_is_blank_or_has_full_ink_and_an_empty_margin(seed, width, height):
    view = view_of(noise(abs(seed), width, height))
    assert view.max() in (0, 255)
    assert view.sum() == view[MARGIN:-MARGIN, MARGIN:-MARGIN].sum()


@given(colours, sides, sides)
def test_one_colour_is_no_ink(colour, width, height):
    assert not view_of(Image.new("RGB", (width, height), colour)).any()


@given(sides, sides, st.integers(2, 9))
def test_shrinking_agrees_with_pillow(width, height, factor):
    picture = noise(0, width, height).convert("RGB")
    difference = shrink(np.asarray(picture), factor) - np.asarray(picture.reduce(factor), int)
    assert np.abs(difference).max() <= 1
