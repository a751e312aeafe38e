"""A region of a screenshot is the whole picture's, and damage outside it is still found."""

import io
import random
import struct
import zlib

import numpy as np
import pytest
from PIL import ExifTags, Image
from PIL.PngImagePlugin import putchunk

from site_builder.images.derived import Region
from site_builder.images.png_region import png_region
from site_builder.images.screenshots import DECODING_ERRORS, Screenshot, load_screenshot

WIDTH, HEIGHT = 23, 31
CORNER = Region(1, 1, 5, 5)


def random_rows(chance, channels=3):
    """Any bytes are valid under any of the five filters."""
    filters = chance.choices(range(5), [1, 1, 4, 4, 4], k=HEIGHT)
    return b"".join(bytes([kind]) + chance.randbytes(WIDTH * channels) for kind in filters)


def png(packed, colour=2, before=(), after=()):
    header = struct.pack(">II5B", WIDTH, HEIGHT, 8, colour, 0, 0, 0)
    pixels = [(b"IDAT", packed[at : at + 500]) for at in range(0, len(packed), 500)]
    file = io.BytesIO()
    for kind, body in [(b"IHDR", header), *before, *pixels, *after, (b"IEND", b"")]:
        putchunk(file, kind, body)
    return b"\x89PNG\r\n\x1a\n" + file.getvalue()


def loaded(folder, content):
    (folder / "shot").write_bytes(content)
    return load_screenshot(folder / "shot")


def colours(image):
    return image.size, image.convert("RGBA").tobytes()


@pytest.mark.parametrize(("colour", "channels"), [(0, 1), (2, 3), (3, 1), (4, 2), (6, 4)])
def test_any_region_has_the_whole_pictures_pixels(colour, channels):
    chance = random.Random(colour)
    palette = [(b"PLTE", chance.randbytes(768)), (b"tRNS", chance.randbytes(256))]
    for _ in range(40):
        content = png(zlib.compress(random_rows(chance, channels)), colour, palette * (colour == 3))
        left, right = sorted(chance.sample(range(WIDTH + 1), 2))
        top, bottom = sorted(chance.sample(range(HEIGHT + 1), 2))
        region = Region(left, top, right, bottom)
        whole = Image.open(io.BytesIO(content))
        assert colours(png_region(content, region)) == colours(whole.crop(region))


def test_other_kinds_of_file_give_their_region_too(tmp_path):
    levels = np.random.default_rng(0).integers(2**16, size=(HEIGHT, WIDTH), dtype=np.uint16)
    grey, turned = Image.fromarray(levels.astype(np.uint8)), Image.Exif()
    turned[ExifTags.Base.Orientation] = 6
    for image, options in [
        (Image.fromarray(levels), {"format": "PNG"}),
        (grey.convert("1"), {"format": "PNG"}),
        (grey, {"format": "PNG", "exif": turned}),
        (grey, {"format": "PNG", "save_all": True, "append_images": [grey.rotate(180)]}),
        (grey, {"format": "JPEG"}),
    ]:
        file = io.BytesIO()
        image.save(file, **options)
        screenshot = loaded(tmp_path, file.getvalue())
        assert colours(screenshot.decode_region(CORNER)) == colours(
            screenshot.decode().crop(CORNER)
        )


def damaged_files():
    rows = random_rows(random.Random(0))
    packed, last_row = zlib.compress(rows), len(rows) - 1 - 3 * WIDTH
    yield png(packed[:-100])
    yield png(zlib.compress(rows[:last_row] + b"\5" + rows[last_row + 1 :]))
    yield png(zlib.compress(rows[:-9]))
    yield png(zlib.compress(rows + bytes(1000)))
    yield png(packed, after=[(b"zTXt", b"note\0\1unknown compression")])
    whole = png(packed)
    for at in [*range(40, len(whole), 37), *range(len(whole) - 24, len(whole))]:
        yield whole[:at]
        yield whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :]


def test_a_damaged_file_fares_as_it_does_when_decoded_whole(tmp_path):
    def outcome(decode):
        try:
            return colours(decode())
        except DECODING_ERRORS:
            return None

    refused = 0
    for content in damaged_files():
        if isinstance(shot := loaded(tmp_path, content), Screenshot):
            expected = outcome(lambda shot=shot: shot.decode().crop(CORNER))
            assert outcome(lambda shot=shot: shot.decode_region(CORNER)) == expected
            refused += expected is None
    assert refused > 50
