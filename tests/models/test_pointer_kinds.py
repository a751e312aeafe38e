"""Controls that are asked for by their kind, on plain forms drawn here."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from site_builder.core.geometry import Point
from site_builder.core.targets.box import Box
from site_builder.models.small.shapes import find_shapes

SIZE = (480, 360)
FIELDS = [Box(30, 40 + 60 * row, 300, 76 + 60 * row) for row in range(3)]
BUTTON = Box(30, 197, 150, 235)
"""It touches the last field."""


def form(fields, button=None):
    image = Image.new("RGB", SIZE, "white")
    draw = ImageDraw.Draw(image)
    for box in fields:
        draw.rectangle(box, outline="grey")
    if button:
        draw.rectangle(button, "#eee", "grey")
        draw.text(button.centre, "Send", "black", ImageFont.load_default(18), anchor="mm")
    return image


def click(pointer, image, instruction):
    answer = pointer.answer(pointer.backbone.encode(image), instruction)
    if answer.confidence >= pointer.decline_below:
        return Point(*np.multiply(answer.readouts["verified"], SIZE))
    return None


def test_controls_that_touch_have_a_frame_each():
    frames = find_shapes(np.asarray(form(FIELDS, BUTTON)), []).frames
    np.testing.assert_allclose(frames, [*FIELDS, BUTTON], atol=4)


@pytest.mark.parametrize(
    ("fields", "button", "instruction", "target"),
    [
        (FIELDS[:1], None, "click the text box", FIELDS[0]),
        (FIELDS[2:], BUTTON, "type in the input field", FIELDS[2]),
        (FIELDS, BUTTON, "focus the last textbox", FIELDS[2]),
        (FIELDS, BUTTON, "press the button", BUTTON),
    ],
)
def test_a_control_is_found_by_its_kind(pointer, fields, button, instruction, target):
    point = click(pointer, form(fields, button), instruction)
    assert point
    assert target.contains(point)


@pytest.mark.parametrize("instruction", ["tick the checkbox", "press the Delete button"])
def test_a_kind_that_is_not_there_is_declined(pointer, instruction):
    assert click(pointer, form(FIELDS, BUTTON), instruction) is None
