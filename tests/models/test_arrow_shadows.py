import numpy as np
import pytest
from PIL import Image, ImageDraw

from site_builder.lab.arrow_reader.saved import SavedReader
from site_builder.system.resources import ARTIFACTS
from tests.models.shadowed_photos import shadowed_photo


@pytest.fixture(scope="module")
def read():
    reader = SavedReader.load(ARTIFACTS)
    return lambda picture: reader.answer(np.asarray(picture.convert("RGBA")))


@pytest.mark.parametrize("seed", range(16))
def test_a_pen_arrow_is_read_under_a_hard_shadow(read, seed):
    picture, label = shadowed_photo(seed, (400, 300))
    assert read(picture) == label


@pytest.mark.parametrize("light", [0.15, 0.4, 0.7])
def test_a_filled_arrow_across_a_shadow_is_not_taken_for_part_of_it(read, light):
    sheet = Image.new("RGB", (400, 300), "ivory")
    corners = [(90, 130), (220, 130), (220, 80), (310, 150), (220, 220), (220, 170), (90, 170)]
    ImageDraw.Draw(sheet).polygon(corners, (15, 15, 20))
    rows, columns = np.indices((300, 400))
    lit = np.where(columns + rows < 330, light, 1)[..., None]
    assert read(Image.fromarray((np.asarray(sheet) * lit).astype(np.uint8))) == "RIGHT"


def test_a_closely_cropped_icon_is_not_taken_for_a_shadow(read):
    icon = Image.new("RGB", (400, 400), "royalblue")
    for stroke in ([(90, 200), (310, 200)], [(220, 110), (310, 200), (220, 290)]):
        ImageDraw.Draw(icon).line(stroke, "white", 30, "curve")
    disc = Image.new("L", icon.size, 255)
    ImageDraw.Draw(disc).circle((200, 200), 201, 0)
    icon.paste("white", mask=disc)
    assert read(icon) == "RIGHT"
