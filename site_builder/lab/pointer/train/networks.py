"""The matcher, which feeds the action head, and the ensemble of both."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from site_builder.lab.pointer.features.extractor import SUMMARIES, ElementFeatures

DETAIL = 64
WORD_DETAIL = 32
NOISE = 0.1
"""The noise on similarities in training, which keeps any one of them from deciding alone."""
MEANING_DROPOUT = 0.3


class ChannelDropout(nn.Module):
    """Dropout with one mask for all of an example's rows, as drawing one for each is slow."""

    def forward(self, values: Tensor) -> Tensor:
        if not self.training:
            return values
        shape = (len(values), *[1] * (values.dim() - 2), values.shape[-1])
        return values * nn.functional.dropout(torch.ones(shape), MEANING_DROPOUT)


class WordEncoder(nn.Module):
    """A layer that weighs each word by its meaning and neighbours, and sums up how they match.

    So it learns that "small" counts for more than "font size" in "set font size to small".
    """

    def __init__(self, example: ElementFeatures) -> None:
        super().__init__()
        self.meaning = nn.Sequential(
            ChannelDropout(), nn.Linear(example.word_cues.shape[-1] - 4, WORD_DETAIL)
        )
        self.context = nn.Conv1d(WORD_DETAIL + 4, 2 * WORD_DETAIL, 3, padding=1)
        self.parts = nn.Linear(2 * WORD_DETAIL, 2 * WORD_DETAIL)
        self.match = nn.Linear(example.word_matches.shape[-1], WORD_DETAIL, bias=False)

    def forward(self, word_matches: Tensor, word_cues: Tensor) -> Tensor:
        is_word = word_cues[..., -1:]
        words = torch.cat([self.meaning(4 * word_cues[..., :-4]), word_cues[..., -4:]], 2) * is_word
        context = self.context(words.transpose(1, 2)).transpose(1, 2).relu()
        bias, gate = self.parts(context)[:, None].chunk(2, 3)
        weights: Tensor = gate.sigmoid() * is_word[:, None]  # (instructions, 1, words, WORD_DETAIL)
        matched: Tensor = (self.match(3 * word_matches) + bias).relu()
        return (matched * weights).sum(2) / (weights.sum(2) + 0.1)


class ElementEncoder(nn.Module):
    """A layer that puts an element's and the instruction's features in one short vector."""

    def __init__(self, example: ElementFeatures) -> None:
        super().__init__()
        self.words = WordEncoder(example)
        self.kind, self.cue = (
            nn.Sequential(ChannelDropout(), nn.Linear(each.shape[-1], DETAIL))
            for each in (example.kinds, example.cues)
        )
        self.width = example.matches.shape[-1] + example.layout.shape[-1]
        self.width += WORD_DETAIL + 3 * DETAIL + SUMMARIES

    def forward(self, features: ElementFeatures) -> tuple[Tensor, Tensor]:
        """Encode the elements, (instructions, elements, width), and the cues."""
        matches, word_matches, layout, kinds, cues, word_cues = features
        if self.training:
            matches = matches + NOISE * torch.empty_like(matches).uniform_(-1, 1)
        kind, cue = self.kind(3 * kinds), self.cue(3 * cues)
        shape = (matches.shape[0], matches.shape[1], -1)
        parts = [
            3 * matches,
            3 * self.words(word_matches, word_cues),
            torch.cat([layout, kind], -1).expand(shape),
            torch.cat([cue, cues[:, -SUMMARIES:]], 1)[:, None].expand(shape),
            kind * cue[:, None],
        ]
        return torch.cat(parts, 2), cue


class Matcher(nn.Module):
    """The backbone's last step, which gives the patch features and the actor query."""

    def __init__(self, example: ElementFeatures, width: int) -> None:
        super().__init__()
        self.describe = ElementEncoder(example)
        self.patch = nn.Sequential(
            nn.Linear(self.describe.width, 2 * width), nn.GELU(), nn.Linear(2 * width, width)
        )
        self.query = nn.Linear(DETAIL, width)

    def forward(self, *features: Tensor) -> tuple[Tensor, Tensor]:
        described, cue = self.describe(ElementFeatures(*features))
        return self.patch(described), self.query(cue)


class MatcherEnsemble(nn.ModuleList):
    """Several matchers, side by side."""

    def forward(self, *features: Tensor) -> tuple[Tensor, Tensor]:
        patches, queries = zip(*(each(*features) for each in self), strict=True)
        return torch.cat(patches, -1), torch.cat(queries, -1)


class HeadEnsemble(nn.ModuleList):
    """The heads of an ensemble's matchers, whose log-probabilities are averaged."""

    def forward(self, patches: Tensor, query: Tensor) -> Tensor:
        parts = zip(self, patches.chunk(len(self), -1), query.chunk(len(self), -1), strict=True)
        return torch.stack([head(*inputs) for head, *inputs in parts]).mean(0).log_softmax(-1)


class Actor(nn.Module):
    """A matcher and its head, which are trained together."""

    def __init__(self, matcher: nn.Module, head: nn.Module) -> None:
        super().__init__()
        self.matcher, self.head = matcher, head

    def forward(self, features: ElementFeatures) -> Tensor:
        log_attention: Tensor = self.head(*self.matcher(*features))  # (instructions, elements)
        return log_attention


def averaged(actors: Sequence[Actor]) -> Actor:
    matchers, heads = [each.matcher for each in actors], [each.head for each in actors]
    return Actor(MatcherEnsemble(matchers), HeadEnsemble(heads)).eval()
