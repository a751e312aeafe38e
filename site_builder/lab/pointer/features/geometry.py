"""Features of where elements stand and how they look, on the screen and among one another."""

import torch
from torch import Tensor

from site_builder.models.small.elements import TRAITS

FAR = 1e5
SIDES = 4
"""Left, right, above and below, in this order."""
PLACES = 5
"""The places among an element's likes that are told apart: the first four, and the last."""


def trait(traits: Tensor, name: str) -> Tensor:
    return traits[:, TRAITS.index(name)]


def extents_of(boxes: Tensor, frames: Tensor, traits: Tensor) -> Tensor:
    """A text that is alone in its frame stands for all of that, as a field's value does."""
    is_alone = trait(traits, "text") * trait(traits, "lines in frame") == 1
    return torch.where(is_alone[:, None], frames, boxes)


def text_height(boxes: Tensor, traits: Tensor) -> Tensor:
    is_text = trait(traits, "text")
    return (((boxes[:, 3] - boxes[:, 1]) * is_text).sum() + 20) / (is_text.sum() + 1)


def gaps_between(extents: Tensor, boxes: Tensor) -> Tensor:
    """The gap on each side of each extent to each box in line with it: (SIDES, from, to)."""
    before = extents[:, None, :2] - boxes[None, :, 2:]  # (from, to, axis)
    after = boxes[None, :, :2] - extents[:, None, 2:]
    in_line = torch.maximum(before, after) < 0

    def gap(gaps: Tensor, others: Tensor, axis: int) -> Tensor:
        ahead = (gaps[..., axis] > -6) & (gaps[..., axis] > others[..., axis])
        return torch.where(in_line[..., 1 - axis] & ahead, gaps[..., axis].clamp(min=0), FAR)

    sides = ((before, after, 0), (after, before, 0), (before, after, 1), (after, before, 1))
    return torch.stack([gap(*side) for side in sides])


def distances_between(boxes: Tensor) -> Tensor:
    """The distance between each two boxes. A step along a row counts for less than one across."""
    before = boxes[:, None, :2] - boxes[None, :, 2:]
    apart = torch.maximum(before, before.transpose(0, 1)).clamp(min=0)
    return apart[..., 0] * torch.where(apart[..., 1] > 0, 1.0, 0.15) + apart[..., 1]


def closeness(gaps: Tensor, line: Tensor) -> Tensor:
    """Gaps at three scales, from touching to across the screen, in a new last axis."""
    return (-gaps[..., None] / (line * torch.tensor([0.7, 3, 20]))).exp()


def look_of(size: Tensor, boxes: Tensor, frames: Tensor, traits: Tensor, colours: Tensor) -> Tensor:
    """What can be told of each element by itself: its place, size, frame and colours."""
    line, centres = text_height(boxes, traits), (boxes[:, :2] + boxes[:, 2:]) / 2
    margins = torch.cat([centres, size - centres], 1)
    room = torch.cat([boxes[:, :2] - frames[:, :2], frames[:, 2:] - boxes[:, 2:]], 1)
    room = (room.clamp(min=0) / line).log1p()
    drawn = 1 - trait(traits, "field")[:, None]
    paper, ink = colours[:, :3] / 255, colours[:, 3:] / 255
    contrast = (ink - paper).abs().mean(1, keepdim=True)

    def unusual(values: Tensor) -> Tensor:
        return drawn * (values - (values * drawn).sum(0) / drawn.sum().clamp(min=1))

    # Hues without their brightness, so that a dark theme looks like a light one.
    hues = [each - each.mean(1, keepdim=True) for each in (paper, ink)]
    return torch.cat(
        [
            traits[:, : TRAITS.index("lines in frame")],
            traits[:, TRAITS.index("lines in frame") :].log1p() / 2,
            2 * centres / size - 1,
            (-margins / 60).exp(),
            (-margins[:, 1::2] / 200).exp(),
            ((boxes[:, 2:] - boxes[:, :2]).clamp(min=1) / line).log(),
            (size[0] / size[1]).log().clamp(-1, 1).expand(boxes.shape[0], 1),
            room / 2,
            room[:, 2:] - room[:, :2],
            *(2 * each for each in hues),
            *(3 * each.abs().amax(1, keepdim=True) for each in hues),
            contrast,
            2 * unusual(contrast),
            2 * unusual(paper).abs().mean(1, keepdim=True),
        ],
        1,
    )


def places_among(alike: Tensor, boxes: Tensor) -> Tensor:
    """Each element's place in reading order among its likes, and how many they are."""
    centres = (boxes[:, :2] + boxes[:, 2:]) / 2
    ahead = centres[None] - centres[:, None]
    order = torch.where(ahead[..., 1].abs() > 12, ahead[..., 1], ahead[..., 0])
    earlier, later = (alike * (order < 0)).sum(1), (alike * (order > 0)).sum(1)
    places = [(earlier == place).float() for place in range(PLACES - 1)]
    return torch.stack([*places, (later == 0).float(), (earlier + later).log1p() / 2], 1)
