"""Made-up photographs of a pen arrow on paper, with the hard shadow of a phone across them."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from site_builder.models.arrows.cards import ACTIONS

STROKES = ([-1, 0.03j, 1], [0.55 - 0.35j, 1, 0.55 + 0.35j])
PENS = ((25, 25, 30), (30, 45, 140), (110, 110, 115), (190, 40, 40))
# Each outline lies left of 0, and is turned and moved at random.
SHADOWS = (
    [-9j, 9j, -9 + 9j, -9 - 9j],  # One straight edge.
    [-0.25j, 0.25j, -9 + 0.25j, -9 - 0.25j],  # The end of a phone.
    [0, -9 + 9j, -9 - 9j],  # Its corner.
    [-9j, 9j, -0.3 + 9j, -0.3 - 9j],  # An arm.
)


def shadowed_photo(seed, size=(800, 600)):
    """A picture and its label. The shadow leaves from 20% to 85% of the light."""
    rng = np.random.default_rng(seed)
    turns, side = seed % 4, min(size)
    centre = complex(*size) / 2

    def placed(points, origin, scale):
        return [(at.real, at.imag) for at in origin + scale * np.array(points)]

    sheet = Image.new("RGB", size, tuple(rng.integers(215, 245, 3)))
    reach = side * rng.uniform(0.12, 0.38) * 1j ** (turns - 1) * np.exp(1j * rng.uniform(-0.1, 0.1))
    pen, width = PENS[rng.integers(len(PENS))], round(side * rng.uniform(0.004, 0.02))
    for stroke in STROKES:
        ImageDraw.Draw(sheet).line(placed(stroke, centre, reach), pen, width, "curve")

    shadow = Image.new("L", size)
    origin = centre + side * complex(*rng.uniform(-0.3, 0.3, 2))
    outline = placed(SHADOWS[seed // 4 % 4], origin, side * np.exp(2j * np.pi * rng.random()))
    ImageDraw.Draw(shadow).polygon(outline, 255)
    shade = np.asarray(shadow.filter(ImageFilter.GaussianBlur(side * rng.uniform(0, 0.008))))
    # Daylight leaves a shadow bluer than the rest.
    depth = rng.uniform(0.15, 0.8) * np.array([1, 0.97, 0.9])
    light = (1 - shade[..., None] / 255 * depth) * np.linspace(0.85, 1, size[0])[:, None]
    levels = np.asarray(sheet) * light + rng.normal(0, 2.5, (*shade.shape, 1))
    return Image.fromarray(levels.clip(0, 255).astype(np.uint8)), ACTIONS[turns]
