"""What the icon network learns from: the icon sets' drawings, and crops of generated screens."""

import io
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops

from site_builder.lab.pointer.lexicon import concepts
from site_builder.lab.pointer.screens.feature_cache import cached_arrays
from site_builder.lab.pointer.screens.icon_sets import DRAWN_CONTROLS, Icon
from site_builder.lab.pointer.screens.perception import Sample
from site_builder.models.small.pictures import Bytes
from site_builder.models.small.shapes import icon_crop
from site_builder.system.browser import chromium
from site_builder.system.progress import with_progress

CELL, DRAWN, COLUMNS = 52, 40, 24
SOME_ICON = -1
"""The label of a crop that is an icon, but whose concept the network must not be told."""


def class_names(icons: Iterable[Icon]) -> list[str]:
    """The curated concepts, then the others by how many drawings they have."""
    counts = Counter(icon.concept for icon in icons)
    return list(dict.fromkeys(chain(concepts(), (name for name, _ in counts.most_common()))))


def drawn_crops(icons: Sequence[Icon]) -> Bytes:
    (crops,) = cached_arrays("".join(icon.svg for icon in icons), lambda: [_draw(icons)])
    return crops


def screen_crops(
    samples: Iterable[Sample], names: Sequence[str]
) -> tuple[Bytes, NDArray[np.int64]]:
    """Proposals that are clearly an icon, a control, or neither. Parts of icons are left out."""
    crops, labels = [], []
    for sample in samples:
        boxes = sample.seen.shapes.proposals
        icons = np.array([box for box, _ in sample.parts]).reshape(-1, 4)
        sides = (icons[:, 2:] - icons[:, :2]).max(axis=1)
        scale = (boxes[:, 2:] - boxes[:, :2]).max(axis=1)[:, None] / sides  # (proposals, icons)
        apart = (boxes[:, None, :2] + boxes[:, None, 2:] - icons[:, :2] - icons[:, 2:]) / 2
        offset = np.abs(apart).max(axis=2) / sides
        same = (offset < 0.17) & (scale > 0.45) & (scale < 1.35)
        doubtful = (offset < 0.45) & (scale > 0.3) & (scale < 2.6)
        for crop, matches, unsure in zip(
            sample.seen.crops, same, doubtful.any(axis=1), strict=True
        ):
            if matches.any():
                concept = sample.parts[matches.argmax()][1]
                labels.append(names.index(concept) if concept in DRAWN_CONTROLS else SOME_ICON)
            elif unsure:
                continue
            else:
                labels.append(len(names))
            crops.append(crop)
    return np.array(crops), np.array(labels)


def _draw(icons: Sequence[Icon]) -> Bytes:
    side, crops = CELL * COLUMNS, []
    style = (
        "body { margin: 0; display: flex; flex-wrap: wrap }"
        f"body > svg {{ width: {DRAWN}px; height: {DRAWN}px; margin: {(CELL - DRAWN) // 2}px }}"
    )
    starts = range(0, len(icons), COLUMNS**2)
    with chromium() as browser:
        page = browser.new_page(viewport={"width": side, "height": side})
        for start in with_progress(starts, "Drawing icons", len(starts)):
            batch = icons[start : start + COLUMNS**2]
            page.set_content(
                f"<!doctype html><style>{style}</style>{''.join(icon.svg for icon in batch)}"
            )
            sheet = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
            for index in range(len(batch)):
                top, left = (CELL * place for place in divmod(index, COLUMNS))
                cell = sheet.crop((left, top, left + CELL, top + CELL))
                crops.append(
                    icon_crop(cell, ImageChops.invert(cell).getbbox() or (0, 0, CELL, CELL))
                )
    return np.array(crops)
