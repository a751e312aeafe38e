"""The feature extractor: how each element relates to an instruction, and to each of its words."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from site_builder.lab.pointer.features.concepts import ConceptMeanings
from site_builder.lab.pointer.features.geometry import (
    FAR,
    PLACES,
    closeness,
    distances_between,
    places_among,
    text_height,
    trait,
)
from site_builder.lab.pointer.features.lexical import Conflicts, best_spans, overlaps, spellings
from site_builder.lab.pointer.features.roles import RoleNetwork, scene_of
from site_builder.lab.pointer.lexicon import concepts, lexicon
from site_builder.models.method.pointer import Array
from site_builder.models.small.words import word_bucket

OWN = 17
"""The first columns of `ElementFeatures.matches`, which are of the element alone."""
SHARED = 7
"""How many of those columns a text passes on to its neighbours."""
OPPOSED = 6
"""The column that says that the element is the opposite of what is asked for."""
SUMMARIES = 6
"""The last columns of `ElementFeatures.cues`, which say how well the whole screen matches."""
OPPOSED_SUMMARY = -3
"""The summary that says that the most similar element is the opposite."""
IS_TEXT_AND_IS_ICON = (0, 1)
"""The columns of `ElementFeatures.layout` that mark a text and an icon."""
LABEL_REACH = (45, 10, 4, 4)
"""How far, in lines, a label may stand on each side of its control."""


class ElementFeatures(NamedTuple):
    matches: Tensor  # (instructions, elements, matches). The first is plain cosine similarity.
    word_matches: Tensor  # (instructions, elements, words, matches)
    layout: Tensor  # (elements, its look, role and place, and its neighbours' roles)
    kinds: Tensor  # (elements, 384 + curated concepts + roles)
    cues: Tensor  # (instructions, 384 + SUMMARIES)
    word_cues: Tensor  # (instructions, words, meaning + 4). The last is 1 where there is a word.


class FeatureExtractor(nn.Module):
    ordinals: Tensor

    def __init__(
        self, classes: Sequence[str], embed: Callable[[str], Array], roles: RoleNetwork
    ) -> None:
        """`classes` are the icon network's. The curated concepts come first."""
        super().__init__()
        self.roles, self.curated = roles, len(concepts())
        self.meanings = ConceptMeanings(classes, embed)
        self.conflicts = Conflicts(self.meanings.names)
        listed = [words.split("|")[:2] for words in lexicon("roles")["ordinals"]]
        ordinals = [list(map(word_bucket, each)) for each in [*listed[: PLACES - 1], listed[-1]]]
        self.register_buffer("ordinals", torch.from_numpy(np.array(ordinals)))

    def forward(
        self,
        size: Tensor,  # (2,)
        boxes: Tensor,  # (elements, 4)
        frames: Tensor,  # (elements, 4)
        traits: Tensor,  # (elements, traits)
        colours: Tensor,  # (elements, 6)
        concepts: Tensor,  # (elements, concepts)
        embeddings: Tensor,  # (elements, 384)
        bags: Tensor,  # (elements, 2, buckets)
        words: Tensor,  # (elements, words, edges and buckets)
        meanings: Tensor,  # (instructions, 1 + words, 384): of the whole, and of each word
        asked_bags: Tensor,  # (instructions, 2, buckets)
        asked_words: Tensor,  # (instructions, words, buckets), -1 where there is no word
        known: Tensor | float = 1,  # (phrases, instructions): 0 hides a phrase, in training
    ) -> tuple[Tensor, ...]:
        """The `ElementFeatures`, then the box to aim at in each: (instructions, elements, 4)."""
        scene, gaps = scene_of(size, boxes, frames, traits, colours, concepts, embeddings)
        roles, is_text = self.roles(scene).softmax(1), trait(traits, "text")
        stands_for = concepts + self.meanings.named_by(embeddings) * is_text[:, None]
        pictured = embeddings + self.meanings.embed(concepts)

        whole, single = meanings[:, 0], meanings[:, 1:]
        meant, worded, likely = self.meanings.asked_for(whole, asked_bags[:, 0], known)
        word_recall, word_precision, rare_recall = overlaps(asked_bags[:, 0], bags[:, 0])
        letter_recall, letter_precision, _ = overlaps(asked_bags[:, 1], bags[:, 1])
        opposed, *differences = self.conflicts(asked_bags[:, 0], bags[:, 0], concepts)
        aims, spans = best_spans(asked_bags, words, boxes)
        similar = whole @ pictured.T
        own = torch.stack(
            [
                similar,
                letter_recall,
                letter_precision,
                rare_recall,
                meant @ stands_for.T,
                worded @ stands_for.T,
                opposed,
                word_recall,
                word_precision,
                # The icon network's second guesses count too.
                likely.sqrt() @ concepts.sqrt().T,
                *spans,
                *differences,
            ],
            dim=2,
        )  # (instructions, elements, OWN)

        line = text_height(boxes, traits)
        text_gaps, nearest_text = (gaps + FAR * (trait(traits, "characters") < 2)).min(2)
        in_reach = (-text_gaps / (line * torch.tensor(LABEL_REACH)[:, None])).exp()
        # A hint often stands between a label and the field below it.
        captions = [*nearest_text, nearest_text[2][nearest_text[2]]]
        reaches = [*in_reach, in_reach[2] * in_reach[2][nearest_text[2]] ** 4]

        def beside(values: Tensor) -> list[Tensor]:
            """Those of each text that may be a caption, from (instructions, elements, any)."""
            pairs = zip(captions, reaches, strict=True)
            return [values[:, caption] * reach[:, None] for caption, reach in pairs]

        directions = pictured / (pictured.norm(dim=1, keepdim=True) + 1e-6)
        role = roles.argmax(1)
        is_icon = trait(traits, "icon")
        likes = (
            directions @ directions.T > 0.93,
            (role[:, None] == role) & (is_icon[:, None] == is_icon),
        )
        places = [places_among(alike.float(), boxes) for alike in likes]
        counted = (asked_bags[:, 0][:, self.ordinals].amax(2) > 0).float()
        in_place = [
            2 * counted @ each[:, :PLACES].T - counted.sum(1, keepdim=True) for each in places
        ]
        behind_best = (own - own.amax(1, keepdim=True))[..., : -len(differences)]
        matches = torch.cat(
            [own, behind_best, *beside(own[..., :SHARED]), torch.stack(in_place, 2)], 2
        )

        is_word = (asked_words[..., 0] >= 0).float()
        spelt = spellings(asked_words, bags) * is_word[:, None]  # (instructions, elements, words)
        akin = (single @ embeddings.T).transpose(1, 2)
        tagged = (self.meanings.tagged_by(single) @ stands_for.T).transpose(1, 2)
        found = torch.maximum(spelt, torch.maximum((2 * akin - 0.8).clamp(0, 1), 0.8 * tagged))
        others, distances = 1 - torch.eye(boxes.shape[0]), distances_between(boxes)
        # A sum of high powers stands for the maximum, which would need a table for each word.
        around = [
            ((others * (-4 * distances / (reach * line)).exp()) @ found**4)
            .sqrt()
            .sqrt()
            .clamp(max=1)
            for reach in (3, 10)
        ]
        word_matches = torch.stack([spelt, akin, tagged, *beside(found), *around], 3)
        spread = [spelt.amax(1), found.amax(1), spelt.sum(1).log1p() / 2, is_word]
        word_cues = torch.cat([self.meanings.shortened(single), torch.stack(spread, 2)], 2)

        neighbours = torch.cat([roles, scene.look[:, :3]], 1)[scene.neighbours]
        layout = torch.cat(
            [
                scene.look,
                2 * roles,
                *places,
                (neighbours * scene.links[..., 1:3].mean(2, keepdim=True)).flatten(1),
                scene.links.flatten(1),
                closeness(text_gaps.T, line).flatten(1),
            ],
            1,
        )
        kinds = torch.cat(
            [
                pictured,
                concepts[:, : self.curated],
                roles,
            ],
            1,
        )
        nearest = (30 * similar).softmax(1)
        summaries = [
            meant.amax(1, keepdim=True),
            worded.amax(1, keepdim=True),
            asked_bags[:, 0].sum(1, keepdim=True).log1p(),
            *((nearest * each).sum(1, keepdim=True) for each in (opposed, *differences[:2])),
        ]
        cues = torch.cat([whole, *summaries], 1)
        return matches, word_matches, layout, kinds, cues, word_cues, aims
