"""Training the role network, and the matcher with the action head."""

import random
from collections.abc import Callable, Iterable
from itertools import accumulate, count

import torch
from torch import Tensor
from torch.nn import functional

from site_builder.lab.pointer.features.extractor import OPPOSED
from site_builder.lab.pointer.features.roles import ROLES, RoleNetwork, Scene, scene_of
from site_builder.lab.pointer.screens.perception import Sample
from site_builder.lab.pointer.train.batches import BatchSampler
from site_builder.lab.pointer.train.dataset import (
    Encoders,
    centres,
    inside,
    tensors,
)
from site_builder.lab.pointer.train.loop import optimise
from site_builder.lab.pointer.train.networks import Actor, Matcher
from site_builder.lab.pointer.train.protocol import PointerParameters
from site_builder.models.method.head import ActionHead

SCENES_PER_STEP = 6

Loss = Callable[[Tensor, Tensor], Tensor]
"""A loss of the log attention, and of the overlaps with the target."""


def any_patch(log_attention: Tensor, overlaps: Tensor) -> Tensor:
    """The target's attention may lie anywhere in it: on a row's label, and not on its chevron."""
    return -log_attention.masked_fill(overlaps == 0, -torch.inf).logsumexp(1).mean()


def train_roles(
    samples: Iterable[Sample], encoders: Encoders, parameters: PointerParameters
) -> RoleNetwork:
    """Teach each element the role of the smallest control in which its centre lies."""
    torch.manual_seed(parameters.seed)
    scenes = []
    for sample in samples:
        inputs = tensors(encoders.elements(sample).inputs(encoders.embed))
        del inputs["bags"], inputs["words"]
        labels = torch.zeros(len(inputs["boxes"]), dtype=torch.long)
        for box, role in sorted(sample.parts, key=lambda part: -part[0].area):
            within = inside(centres(inputs["boxes"])[None], torch.tensor([[box]]))[0]
            labels[within] = ROLES.index(role)
        scenes.append((scene_of(**inputs)[0], labels))
    network, rng = RoleNetwork(scenes[0][0]), random.Random(parameters.seed)

    def loss() -> Tensor:
        drawn, labels = zip(*rng.choices(scenes, k=SCENES_PER_STEP), strict=True)
        starts = accumulate((len(scene.look) for scene in drawn), initial=0)
        moved = (
            s._replace(neighbours=s.neighbours + at) for s, at in zip(drawn, starts, strict=False)
        )
        logits = network(Scene(*map(torch.cat, zip(*moved, strict=True))))
        # A crowded screen's elements count for less, or a few such screens would drown the forms.
        weights = torch.cat([torch.full(each.shape, len(each) ** -0.5) for each in labels])
        losses = functional.cross_entropy(logits, torch.cat(labels), reduction="none")
        return (losses * weights).sum() / weights.sum()

    optimise(network, (loss() for _ in count()), parameters.roles, "Roles")
    return network


def train_actor(
    sampler: BatchSampler,
    weights: Tensor,
    parameters: PointerParameters,
    member: int = 0,
    target_loss: Loss = any_patch,
) -> Actor:
    """`weights` says how often the examples of each of the sampler's screens are drawn."""
    torch.manual_seed(parameters.seed + member)
    hardness, width = sampler.initial_hardness(), parameters.width
    steps = parameters.actor.steps
    drawn = sampler.rows(weights, steps * parameters.instructions_per_step).chunk(steps)
    actor = Actor(Matcher(sampler.batch(drawn[0], hardness).features, width), ActionHead(width))

    def loss(rows: Tensor) -> Tensor:
        _, columns, features, overlaps = sampler.batch(rows, hardness)
        log_attention: Tensor = actor(features)
        hardness[rows[:, None], columns] = log_attention.detach()
        present = overlaps.any(1)
        on_opposites = (log_attention.exp() * features.matches[..., OPPOSED])[~present].sum(1)
        misled = -(1 - on_opposites.clamp(max=0.99)).log().sum() / len(rows)
        return misled + target_loss(log_attention[present], overlaps[present])

    optimise(actor, map(loss, drawn), parameters.actor, "Action head")
    return actor
