"""The network that tells what each element is part of. It learns from the DOM's roles."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from site_builder.lab.pointer.features.geometry import (
    SIDES,
    closeness,
    extents_of,
    gaps_between,
    look_of,
    text_height,
)
from site_builder.models.small.words import EMBEDDING

ROLES = (
    *("plain", "heading", "picture", "link", "tab", "button"),
    *("field", "dropdown", "checkbox", "radio", "slider"),
)
WIDTH = 64
ROUNDS = 2
"""How many times each element hears from its neighbours."""


class Scene(NamedTuple):
    """A screen's elements, each with its nearest neighbour on every side."""

    look: Tensor  # (elements, look)
    concepts: Tensor  # (elements, concepts)
    embeddings: Tensor  # (elements, 384)
    neighbours: Tensor  # (elements, SIDES)
    links: Tensor  # (elements, SIDES, 5): closeness, and how well their starts and centres align


def scene_of(
    size: Tensor,
    boxes: Tensor,
    frames: Tensor,
    traits: Tensor,
    colours: Tensor,
    concepts: Tensor,
    embeddings: Tensor,
) -> tuple[Scene, Tensor]:
    """The scene, and the gaps from which it was made."""
    extents, line = extents_of(boxes, frames, traits), text_height(boxes, traits)
    gaps = gaps_between(extents, boxes)
    nearest, neighbours = (each.T for each in gaps.min(2))
    offsets = extents[neighbours] - extents[:, None]  # (elements, SIDES, 4)
    across = torch.cat([offsets[:, :2, 1::2], offsets[:, 2:, ::2]], 1)
    misfits = torch.stack([across[..., 0], across.mean(2)], 2).abs()
    near = closeness(nearest, line)
    links = torch.cat([near, (-2 * misfits / line).exp() * near[..., 2:]], 2)
    look = look_of(size, boxes, frames, traits, colours)
    return Scene(look, concepts, embeddings, neighbours, links), gaps


class RoleNetwork(nn.Module):
    def __init__(self, example: Scene) -> None:
        super().__init__()
        self.look = nn.Linear(example.look.shape[1], WIDTH)
        self.concepts = nn.Linear(example.concepts.shape[1], WIDTH, bias=False)
        self.meaning = nn.Sequential(nn.Dropout(0.3), nn.Linear(EMBEDDING, WIDTH, bias=False))
        heard = WIDTH + SIDES * (WIDTH + example.links.shape[2])
        self.rounds = nn.ModuleList(
            nn.Sequential(nn.Dropout(0.1), nn.Linear(heard, WIDTH), nn.GELU())
            for _ in range(ROUNDS)
        )
        self.roles = nn.Linear(WIDTH, len(ROLES))

    def forward(self, scene: Scene) -> Tensor:
        """The logits of the roles: (elements, ROLES)."""
        own = self.look(scene.look) + self.concepts(scene.concepts)
        state = nn.functional.gelu(own + self.meaning(scene.embeddings))
        for layer in self.rounds:
            heard = state[scene.neighbours] * scene.links[..., 2:3]
            state = state + layer(torch.cat([state, heard.flatten(1), scene.links.flatten(1)], 1))
        logits: Tensor = self.roles(state)
        return logits
