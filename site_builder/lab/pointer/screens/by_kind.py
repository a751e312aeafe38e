"""Instructions that name a control by its kind: "the text box", "the second checkbox"."""

from collections.abc import Iterator
from functools import cmp_to_key

from site_builder.core.targets.box import Box
from site_builder.lab.pointer.lexicon import lexicon
from site_builder.lab.pointer.screens.capture import Screen
from site_builder.models.small.words import WEAK_WORDS, words_of

MOST_COUNTED = 5


class KindInstructions:
    def __init__(self, screen: Screen) -> None:
        self._screen, self._rng = screen, screen.draft.rng
        self._marks = {index: screen.draft.marks[index] for index in screen.boxes}

    def unnamed(self) -> Iterator[tuple[str, Box | None]]:
        """An instruction for each kind, with no box where the screen has too few such controls."""
        rng, ordinals = self._rng, lexicon("roles")["ordinals"]
        if self._screen.draft.first_reachable:
            return
        for kind in lexicon("roles")["kinds"]:
            if kind == "heading":  # Most headings cannot be clicked, so none is marked.
                continue
            boxes, noun = self._boxes_of(kind), self._noun(kind)
            place = rng.randrange(min(len(boxes) + rng.chance(0.25), MOST_COUNTED) or 1)
            if not boxes and rng.chance(0.75):
                continue
            if len(boxes) > 1 or rng.chance(0.15):
                is_last = place == len(boxes) - 1 and place > 0 and rng.chance(0.4)
                noun = f"{rng.choice(ordinals[-1 if is_last else place].split('|'))} {noun}"
            else:
                place = 0
            yield self._wording(kind, f"the {noun}"), boxes[place] if place < len(boxes) else None

    def named(self) -> Iterator[tuple[str, Box | None]]:
        """A word of the label that no other line has, and the kind: "the billing header"."""
        lines = [words_of(text) for _, text, _ in self._screen.lines]
        for index, mark in self._marks.items():
            if mark.look and mark.label and index >= self._screen.draft.first_reachable:
                words = words_of(mark.label.text)
                own = [word for word in words if sum(word in line for line in lines) == 1]
                if own := [word for word in own if word.isalpha() and word not in WEAK_WORDS]:
                    name = self._rng.choice([own[0], " ".join(words)])
                    noun = f"the {name} {self._noun(mark.look)}"
                    yield self._wording(mark.look, noun), self._screen.boxes[index]

    def _boxes_of(self, kind: str) -> list[Box]:
        boxes = [self._screen.boxes[i] for i, mark in self._marks.items() if mark.look == kind]
        for box, concept in self._screen.icons:
            if concept == kind:  # Its label can often be clicked too.
                around = (each for each in self._screen.boxes.values() if each.contains(box.centre))
                boxes.append(next(around, box))
        return sorted(boxes, key=cmp_to_key(_reading_order))

    def _noun(self, kind: str) -> str:
        return str(self._rng.choice(lexicon("roles")["kinds"][kind].split("|")))

    def _wording(self, kind: str, noun: str) -> str:
        listed = lexicon("roles")["wordings"]
        templates = "|".join(filter(None, (listed["any"], listed.get(kind))))
        return self._rng.choice(templates.split("|")).format(noun)


def _reading_order(one: Box, other: Box) -> int:
    down, across = one.centre.y - other.centre.y, one.centre.x - other.centre.x
    return round(down if abs(down) > 12 else across)
