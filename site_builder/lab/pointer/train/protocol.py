"""What the small pointer's two studies fix before they run."""

from collections import Counter
from typing import Annotated, Self

from pydantic import ConfigDict, Field, PositiveFloat, PositiveInt, model_validator

from site_builder.core.record import Record
from site_builder.lab.pointer.screens.icon_sets import UNSEEN_FAMILIES


class Schedule(Record):
    steps: PositiveInt
    learning_rate: PositiveFloat
    weight_decay: float = 0.05


class Seeds(Record):
    first: int
    count: PositiveInt

    @property
    def range(self) -> range:
        return range(self.first, self.first + self.count)


class IconParameters(Record):
    seed: int = 1
    threads: PositiveInt = 1
    held_out_families: tuple[str, ...] = UNSEEN_FAMILIES
    """Most generated screens use these, so that the head learns how far to trust this network."""
    screens: Seeds = Seeds(first=1000, count=240)
    drawings_per_step: PositiveInt = 96
    screen_crops_per_step: PositiveInt = 32
    schedule: Schedule = Schedule(steps=5000, learning_rate=0.004)


class PointerParameters(Record):
    # An earlier release sealed parameters that are gone, and its studies are still audited.
    model_config = ConfigDict(extra="ignore")

    seed: int = 1
    threads: PositiveInt = 1
    train: Seeds = Seeds(first=1000, count=1400)
    """The generated screens."""
    tune_kits: tuple[str, ...] = ()
    test_kits: tuple[str, ...] = ()
    train_kits: tuple[str, ...] = ()
    real_share: float = 0.6
    """The share of the examples in a batch that are of real screens."""
    named_per_screen: int = 4
    """The most instructions that are made from a real screen's accessible names."""
    absent_per_screen: PositiveInt = 4
    hidden_phrase_share: float = 0.75
    """How often the phrase that an instruction was made from is hidden from the backbone."""
    mistaken_icon_share: float = 0.15
    sparse_screen_share: float = 0.04
    roles: Schedule = Schedule(steps=2500, learning_rate=0.004)
    width: PositiveInt = 48
    members: Annotated[int, Field(ge=2)] = 4
    """The size of the ensemble of matchers and heads, each trained from its own seed."""
    instructions_per_step: PositiveInt = 48
    actor: Schedule = Schedule(steps=2000, learning_rate=0.005, weight_decay=0.3)
    verifier_width: PositiveInt = 96
    verifier: Schedule = Schedule(steps=2500, learning_rate=0.003, weight_decay=0.3)
    accept_at: float = 0
    """The verifier scores the head's best point. Letting it choose another gains nothing."""
    hits_kept: float = 0.9
    """The pointer declines below the score that keeps this share of its tuning hits."""

    @property
    def kits(self) -> tuple[str, ...]:
        return (*self.train_kits, *self.tune_kits, *self.test_kits)

    @model_validator(mode="after")
    def _splits_are_apart(self) -> Self:
        if shared := [kit for kit, uses in Counter(self.kits).items() if uses > 1]:
            raise ValueError(f"the kit {shared[0]} is in two splits")
        return self
