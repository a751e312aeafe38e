"""The small pointer's trained parts, as its studies saved them."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Trained:
    graphs: dict[str, Path]
    """By role: icons, evidence, matcher, head and verifier."""
    accept_at: float
    decline_below: float
    revision: str
