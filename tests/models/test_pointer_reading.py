"""What the small pointer reads: every line of a long page, and where each word is."""

import shutil

import pytest
from PIL import Image, ImageDraw, ImageFont

from site_builder.core.geometry import Size
from site_builder.models.small import text
from site_builder.models.small.pictures import resized, working_size
from site_builder.models.small.pretrained import (
    COMPACT,
    PARTS,
    pretrained_cache,
    pretrained_files,
)
from site_builder.system.storage import file_sha256

FONT = ImageFont.load_default(14)


def page(size, labels):
    image = Image.new("RGB", size, "white")
    for place, label in labels.items():
        ImageDraw.Draw(image).text(place, label, "black", FONT)
    return image


def read(pointer, image):
    graphs, working = pointer.backbone.graphs, resized(image, working_size(Size(*image.size)))
    return text.read_lines(graphs["detector"], graphs["recogniser"], image, working)


@pytest.mark.parametrize("size", [(1280, 10_000), (3840, 2160)])
def test_a_large_page_keeps_every_line_once(pointer, size):
    places = [(n * (size[0] - 200) // 40 + 10, n * (size[1] - 40) // 40 + 10) for n in range(41)]
    labels = {place: f"Order number {n + 23}" for n, place in enumerate(places)}
    assert [line.text for line in read(pointer, page(size, labels))] == list(labels.values())


def test_a_very_long_line_is_read(pointer):
    sentence = "the quick brown fox jumps over a lazy dog and runs home"
    words = sentence.split() * 10
    lines = read(pointer, page((3840, 400), {(10, 40): " ".join(words)}))
    found = " ".join(line.text for line in lines).split()
    assert sum(word in words for word in found) > 0.9 * len(words)


def test_each_word_has_its_edges(pointer):
    sentence = "Read our terms before you order"
    [line] = read(pointer, page((400, 100), {(20, 40): sentence}))
    scale = working_size(Size(400, 100)).width / 400
    for word, edges in zip(sentence.split(), line.words, strict=True):
        left = 20 + FONT.getlength(sentence[: sentence.index(word)])
        true = (left, left + FONT.getlength(word))
        assert [edge / scale for edge in edges] == pytest.approx(true, abs=5)


def test_a_line_is_cut_where_another_control_begins(pointer):
    image = page((500, 140), {(20, 30): "New here? Sign up", (20, 90): "Terms | Privacy policy"})
    found = [line.text for line in read(pointer, image)]
    assert found == ["New here?", "Sign up", "Terms", "Privacy policy"]


def test_a_limit_that_cuts_says_so(pointer, monkeypatch, caplog):
    image = page((400, 200), {(20, 40): "Top line", (20, 140): "Bottom line"})
    read(pointer, image)
    assert not caplog.text
    monkeypatch.setattr(text, "MOST_LINES", 1)
    assert [line.text for line in read(pointer, image)] == ["Top line"]
    assert "2 lines of text, of which only the top 1 are read" in caplog.text
    working_size(Size(1280, 60_000))
    assert "1280 × 60000 pixels" in caplog.text


def test_the_makers_files_are_compacted_into_the_cache(pretrained, tmp_path):
    folder = tmp_path / "makers"
    folder.mkdir()
    for part in PARTS.values():
        shutil.copy(pretrained / part.file, folder)
    pretrained_cache().mkdir(parents=True)
    (pretrained_cache() / COMPACT["detector"].file).write_text("damaged")
    files = pretrained_files(folder)
    for role, pin in COMPACT.items():
        assert (file_sha256(files[role]), files[role].stat().st_size) == (pin.sha256, pin.size)
    assert len(list(folder.iterdir())) == len(PARTS)
