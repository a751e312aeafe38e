"""The network that scores a point, and its training."""

from collections.abc import Iterable
from typing import NamedTuple

import torch
from torch import Tensor, nn

from site_builder.lab.pointer.features.extractor import IS_TEXT_AND_IS_ICON, OWN, ElementFeatures
from site_builder.lab.pointer.train.dataset import ScreenExamples, centres, inside
from site_builder.lab.pointer.train.loop import optimise
from site_builder.lab.pointer.train.networks import ElementEncoder
from site_builder.lab.pointer.train.protocol import PointerParameters

LIKELY_POINTS = 2
EXAMPLES_PER_STEP = 128
NEAR_MISS_WEIGHT = 3
"""Near misses are few, and the hardest to decline."""


class Probe(NamedTuple):
    """What the verifier sees of each point."""

    features: ElementFeatures
    """Those of the element that is nearest to it."""
    attention: Tensor  # (instructions, points, any)


def probe(features: ElementFeatures, aims: Tensor, shares: Tensor, points: Tensor) -> Probe:
    """`points` are (instructions, points, 2), in the working picture's pixels."""
    matches, word_matches, layout, kinds, cues, word_cues = features
    start, end, at = aims[:, None, :, :2], aims[:, None, :, 2:], points[:, :, None]
    away = (at - (start + end) / 2).square().sum(3).sqrt()  # (instructions, points, elements)
    outside = torch.maximum(start - at, at - end).clamp(min=0).sum(3)
    nearest = (outside + 0.2 * away).argmin(2, keepdim=True)
    row, column = torch.arange(matches.shape[0])[:, None], nearest[..., 0]
    share, peak = shares[row, column], shares.amax(1, keepdim=True)
    entropy = -(shares * (shares + 1e-9).log()).sum(1, keepdim=True)
    at_point = [
        (-outside.gather(2, nearest)[..., 0] / 8).exp(),
        (-away.gather(2, nearest)[..., 0] / 30).exp(),
        3 * share,
        (share + 1e-4).log() / 4,
        share / peak,
        3 * (shares[:, None] * (-outside / 50).exp()).sum(2),
        peak.expand_as(share),
        entropy.expand_as(share),
    ]
    # How well anything on the screen matches, by text and by icon, tells an absent target.
    best = torch.cat(
        [(matches[..., :OWN] * layout[:, kind, None]).amax(1) for kind in IS_TEXT_AND_IS_ICON], 1
    )
    attention = [torch.stack(at_point, 2), 3 * best[:, None].expand(-1, points.shape[1], -1)]
    parts = (matches[row, column], word_matches[row, column], layout[column], kinds[column])
    return Probe(ElementFeatures(*parts, cues, word_cues), torch.cat(attention, 2))


class PointVerifier(nn.Module):
    def __init__(self, example: Probe, width: int) -> None:
        super().__init__()
        self.describe = ElementEncoder(example.features)
        self.judge = nn.Sequential(
            nn.Linear(self.describe.width + example.attention.shape[2], width),
            nn.GELU(),
            nn.Linear(width, width // 2),
            nn.GELU(),
            nn.Linear(width // 2, 1),
        )

    def forward(self, *inputs: Tensor) -> Tensor:
        """From the `ElementFeatures`, aims, shares and points, to a logit for each point."""
        *features, aims, shares, points = inputs
        return self.score(probe(ElementFeatures(*features), aims, shares, points))

    def score(self, probed: Probe) -> Tensor:
        element, _ = self.describe(probed.features)
        logits: Tensor = self.judge(torch.cat([element, probed.attention], 2))[..., 0]
        return logits


def train_verifier(
    attended: Iterable[tuple[ScreenExamples, Tensor, float]], parameters: PointerParameters
) -> PointVerifier:
    """Train on screens, each with its examples' weight and the attention of a head.

    That head must not have learnt from the screen, or it would seem surer than it is elsewhere.
    """
    torch.manual_seed(parameters.seed)
    tables = []
    for screen, shares, weight in attended:
        points, weights = _points(screen, shares)
        features, attention = probe(screen.features(), screen.aims, shares, points)
        parts = (*features, attention, inside(points, screen.targets), weights)
        stress = [NEAR_MISS_WEIGHT if task.kind == "near miss" else 1 for task in screen.tasks]
        tables.append((*(part.half() for part in parts), weight * torch.tensor(stress)))
    *joined, chances = map(torch.cat, zip(*tables, strict=True))
    del tables

    def batch(rows: Tensor) -> tuple[Probe, Tensor, Tensor]:
        *features, attention, right, weights = (table[rows].float() for table in joined)
        return Probe(ElementFeatures(*features), attention), right, weights

    def loss(rows: Tensor) -> Tensor:
        probed, right, weights = batch(rows)
        return nn.functional.binary_cross_entropy_with_logits(
            verifier.score(probed), right, weights
        )

    steps = parameters.verifier.steps
    drawn = torch.multinomial(chances, steps * EXAMPLES_PER_STEP, replacement=True).chunk(steps)
    verifier = PointVerifier(batch(drawn[0])[0], parameters.verifier_width)
    optimise(verifier, map(loss, drawn), parameters.verifier, "Verifier")
    return verifier


def _points(screen: ScreenExamples, shares: Tensor) -> tuple[Tensor, Tensor]:
    """The head's favourites, the target, and any point, with the weight of each."""
    ranks = torch.arange(LIKELY_POINTS).clamp(max=shares.shape[1] - 1)
    likely_shares, likely = (each[:, ranks] for each in shares.sort(descending=True))
    picked = torch.cat([likely, torch.multinomial(screen.overlaps + 1e-9, 1)], 1)
    chosen = centres(screen.aims).gather(1, picked[..., None].expand(-1, -1, 2))
    anywhere = torch.rand(len(chosen), 1, 2) * torch.tensor(screen.elements.size)
    # The points that it will be asked about count most, so that its scores stay probabilities.
    likely_weights = (likely_shares / likely_shares[:, :1]).clamp(min=0.1)
    weights = torch.cat([likely_weights, torch.full((len(chosen), 2), 0.05)], 1)
    return torch.cat([chosen, anywhere], 1), weights
