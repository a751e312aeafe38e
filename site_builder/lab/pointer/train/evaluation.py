"""Evaluating torch modules on held-out examples, by the same method as `record`."""

from collections.abc import Callable, Sequence

import torch

from site_builder.core.geometry import Point
from site_builder.core.targets.box import Box
from site_builder.lab.pointer.features.extractor import IS_TEXT_AND_IS_ICON
from site_builder.lab.pointer.train.dataset import ScreenExamples
from site_builder.lab.pointer.train.networks import Actor
from site_builder.lab.pointer.train.results import Prediction
from site_builder.lab.pointer.train.verifier import PointVerifier
from site_builder.models.method.pointer import answer_from, paint
from site_builder.models.method.readouts import feature_candidates

ICON_OFFSETS = tuple(step / 20 for step in range(-4, 9))


@torch.no_grad()
def predict(
    screens: Sequence[ScreenExamples],
    actor: Actor,
    verifier: PointVerifier | None,
    accept_at: float,
) -> dict[str, list[Prediction]]:
    """Each readout's prediction for every example."""
    found: dict[str, list[Prediction]] = {}
    for screen in screens:
        elements, size = screen.elements, screen.elements.size
        for row, shares in enumerate(actor(screen.features()).exp()):
            judge = _judge(verifier, screen, row, shares) if verifier else None
            aims = screen.aims[row].numpy()
            answer = answer_from(
                paint(shares.numpy(), elements.places(aims), elements.grid),
                judge,
                accept_at,
                feature_candidates(shares.numpy(), elements.points(aims)),
            )
            for readout, (x, y) in answer.readouts.items():
                attempt = Prediction(
                    round(x * size.width, 1), round(y * size.height, 1), round(answer.confidence, 4)
                )
                found.setdefault(readout, []).append(attempt)
    return found


def similarity_predictions(
    screens: Sequence[ScreenExamples], icon_offset: float
) -> list[Prediction]:
    """The baseline with no head: the element with the best cosine, after a bonus for icons."""
    found = []
    for screen in screens:
        matches, _, layout, *_ = screen.features()
        scores, best = (matches[..., 0] + icon_offset * layout[:, IS_TEXT_AND_IS_ICON[1]]).max(1)
        for score, box in zip(
            scores.tolist(), screen.elements.boxes[best.numpy()].tolist(), strict=True
        ):
            x, y = Box(*box).centre
            found.append(Prediction(round(x, 1), round(y, 1), round(score, 4)))
    return found


def _judge(
    verifier: PointVerifier, screen: ScreenExamples, row: int, shares: torch.Tensor
) -> Callable[[Point], float]:
    features, aims = screen.features(slice(row, row + 1)), screen.aims[row : row + 1]

    def judge(point: Point) -> float:
        points = torch.tensor([[point]]) * torch.tensor(screen.elements.size)
        return float(verifier(*features, aims, shares[None], points).sigmoid())

    return judge
