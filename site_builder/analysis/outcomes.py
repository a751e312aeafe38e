"""What became of a case. Hits are defined here and nowhere else."""

import math
from enum import StrEnum

from site_builder.runs.model import Box, Case, Point


class Outcome(StrEnum):
    HIT = "hit"
    MISS = "miss"
    WITHHELD = "withheld"
    FALSE_CLICK = "false click"
    RIGHTLY_DECLINED = "rightly declined"
    UNPARSABLE = "unparsable"

    @property
    def is_right(self) -> bool:
        return self in (Outcome.HIT, Outcome.RIGHTLY_DECLINED)


def point_hits(case: Case, readout: str) -> bool:
    """Whether the readout's point lies in the target, clicked or declined."""
    point = case.readouts[readout]
    return point is not None and case.target is not None and case.target.contains(point)


def outcome_of(case: Case, readout: str) -> Outcome:
    if case.declined:
        return Outcome.WITHHELD if case.target else Outcome.RIGHTLY_DECLINED
    if case.readouts[readout] is None:
        return Outcome.UNPARSABLE
    if case.target is None:
        return Outcome.FALSE_CLICK
    return Outcome.HIT if point_hits(case, readout) else Outcome.MISS


def overshoot(target: Box, point: Point) -> Point:
    """From the target's nearest edge to the point: (0, 0) inside it."""
    return Point(
        point.x - min(max(point.x, target.left), target.right),
        point.y - min(max(point.y, target.top), target.bottom),
    )


def distance_outside(target: Box, point: Point) -> float:
    return math.hypot(*overshoot(target, point))
