"""Instructions for a screen's visible controls, each of which fits only one of them."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Literal

from site_builder.core.targets.box import Box
from site_builder.core.targets.several import Several
from site_builder.lab.pointer.lexicon import concepts, phrases_of
from site_builder.lab.pointer.lexicon.synonyms import replaced, terms_in, thesaurus
from site_builder.lab.pointer.screens.by_kind import KindInstructions
from site_builder.lab.pointer.screens.capture import Screen
from site_builder.lab.pointer.screens.draft import Mark
from site_builder.lab.pointer.screens.near_misses import NearMisses

ICON_SHARE = 0.45
NEAR_MISSES = 4
"""The most opposites, and the most changed labels, that are asked for on one screen."""
ORDINALS = ("first", "second", "third", "fourth")
FILLERS = frozenset({"the", "a", "for", "and", "of", "with", "my", "your", "is", "&", "to", "from"})
ROLE_WEIGHTS = {
    "window": 1.5,
    "key": 0.12,
    "search": 3.0,
    "item": 0.7,
    "field": 1.5,
    "option": 3.0,
    "tick": 2.0,
    "link": 2.0,
}


@dataclass(frozen=True)
class Task:
    instruction: str
    target: Box | Several | None
    kind: Literal["text", "icon", "absent", "near miss"]
    key: str = ""
    """The concept or lower-case label that is asked for."""
    phrase: str | None = None
    """The concept's phrase that the instruction was built from, if any."""


@cache
def _concepts_by_label() -> dict[str, list[str]]:
    found = defaultdict(list)
    for concept in concepts().values():
        for label in concept.labels:
            found[label.lower()].append(concept.name)
    return dict(found)


def _label(mark: Mark) -> str:
    return mark.label.text.lower() if mark.label else ""


def names(mark: Mark) -> set[str]:
    """All that a control answers to: a "Settings" link competes with a gear."""
    return {_label(mark), mark.concept, *_concepts_by_label().get(_label(mark), ())} - {""}


def _phrases(mark: Mark) -> tuple[str, ...]:
    return phrases_of(mark.concept) if mark.concept and mark.role != "window" else ()


def keys_of(screen: Screen) -> frozenset[str]:
    """Every concept and lower-case label in view. A task with another key has no target here."""
    keys = {name for index in screen.boxes for name in names(screen.draft.marks[index])}
    keys |= {concept for _, concept in screen.icons}
    return frozenset(keys | {text.lower() for _, text, _ in screen.lines})


class InstructionWriter:
    def __init__(self, screen: Screen) -> None:
        draft, boxes = screen.draft, screen.boxes
        self._near, self._kinds = NearMisses(screen), KindInstructions(screen)
        self._is_small = screen.platform == "widget"
        self._draft, self._rng, self._words = draft, draft.rng, draft.words
        self._boxes = boxes
        self._marks = {index: draft.marks[index] for index in boxes}
        self._names = {index: names(mark) for index, mark in self._marks.items()}
        self._rivals = {
            index: [other for other in boxes if self._names[other] & self._names[index]]
            for index in boxes
        }
        self._answers: dict[str, set[int]] = defaultdict(set)
        for index, mark in self._marks.items():
            paraphrases = mark.label.paraphrases if mark.label else ()
            for words in (*self._names[index], *_phrases(mark), *paraphrases):
                self._answers[words.lower()].add(index)

    def tasks(self) -> tuple[Task, ...]:
        wanted = self._rng.randint(20, 35)
        icons = self._sample(True, round(wanted * ICON_SHARE))
        texts = self._sample(False, min(wanted - len(icons), round(wanted * 0.65)))
        misses = (*self._misses(self._near.opposite), *self._misses(self._near.changed))
        return (*icons, *texts, *self._by_kind(), *misses)

    def _by_kind(self) -> list[Task]:
        """A small screen has few other tasks, and is where people most often ask in this way."""
        rounds, most = (5, 10) if self._is_small else (1, 2)
        unnamed = dict(each for _ in range(rounds) for each in self._kinds.unnamed())
        return [
            Task(instruction, box, "text" if box else "absent")
            for found, count in ((unnamed, most), (dict(self._kinds.named()), most // 2))
            for instruction, box in self._rng.sample(list(found.items()), min(count, len(found)))
        ]

    def _misses(self, word: Callable[[Mark], str]) -> list[Task]:
        found: dict[str, Task] = {}
        marks = [mark for mark in self._marks.values() if names(mark)]
        for mark in self._rng.sample(marks, len(marks)):
            if len(found) < NEAR_MISSES and (core := word(mark)) and core not in self._answers:
                role = "goal" if mark.role in ("icon", "search", "address") else mark.role
                instruction = self._words.wording(role, core)
                found[_label(mark) or mark.concept] = Task(instruction, None, "near miss")
        return list(found.values())

    def _sample(self, is_icon: bool, count: int) -> list[Task]:
        weights = {
            index: self._weight(index)
            for index, mark in self._marks.items()
            if mark.is_icon == is_icon and names(mark) and index >= self._draft.first_reachable
        }
        tasks: dict[str, Task] = {}
        for _ in range(min(count, len(weights)) * 3):
            index = self._rng.weighted(weights)
            weights[index] *= 0.2
            if task := self._task(index):
                tasks.setdefault(task.instruction, task)
        return list(tasks.values())[:count]

    def _weight(self, index: int) -> float:
        mark = self._marks[index]
        if mark.role == "icon":
            weight = float(concepts()[mark.concept].weight)
        else:
            weight = ROLE_WEIGHTS.get(mark.role, 1.0)
            weight *= 1.6 if mark.label and mark.label.paraphrases else 1
        return weight / len(self._rivals[index])

    def _task(self, index: int) -> Task | None:
        mark, rivals = self._marks[index], self._rivals[index]
        core, role, phrase = self._core(index)
        if not self._answers.get(core.lower(), set()) <= set(rivals):
            return None
        if len(rivals) > 1:
            instruction = self._disambiguated(index, core)
        else:
            instruction = self._words.wording(role, core)
        if not instruction:
            return None
        if self._rng.chance(0.88):
            instruction = instruction.lower()
        if self._rng.chance(0.03):
            instruction = self._mistyped(instruction)
        kind: Literal["text", "icon"] = "icon" if mark.is_icon else "text"
        return Task(instruction, self._boxes[index], kind, mark.concept or _label(mark), phrase)

    def _core(self, index: int) -> tuple[str, str, str | None]:
        """The words that name a control, the wordings that suit them, and their phrase."""
        mark, rng = self._marks[index], self._rng
        if mark.role in ("search", "address"):
            return mark.role, mark.role, None
        if (phrases := _phrases(mark)) and (mark.label is None or rng.chance(0.45)):
            phrase = rng.choice(phrases)
            takes_object = " " not in phrase and not phrase.endswith("s") and rng.chance(0.5)
            return phrase, "object" if takes_object else "goal", phrase
        if mark.label and mark.label.paraphrases and rng.chance(0.42):
            paraphrase = rng.choice(mark.label.paraphrases)
            is_noun = mark.role in ("field", "option", "tick") and len(paraphrase.split()) < 3
            return paraphrase, mark.role if is_noun else "goal", None
        if mark.role == "item" and rng.chance(0.12) and (ordinal := self._ordinal(index)):
            return f"the {ordinal} {rng.choice(['item', 'one', 'result'])}", "value", None
        label = mark.label.text if mark.label else mark.concept
        if rng.chance(0.65 if len(label.split()) > 3 else 0.15):
            label = self._part(index) or label
        elif rng.chance(0.15) and (terms := terms_in(label.lower())):
            term, sense = rng.choice(terms)
            label = replaced(label.lower(), term, rng.choice(thesaurus().synsets[sense]))
        return label.rstrip(".?"), mark.role, None

    def _part(self, index: int) -> str:
        words = _label(self._marks[index]).replace(",", "").split()
        length = self._rng.randint(1 if len(words) < 4 else 2, min(max(len(words) - 1, 1), 4))
        start = self._rng.randint(0, len(words) - length)
        part = words[start : start + length]
        others = (_label(mark) for other, mark in self._marks.items() if other != index)
        if {part[0], part[-1]} & FILLERS or any(" ".join(part) in label for label in others):
            return ""
        return " ".join(part)

    def _ordinal(self, index: int) -> str:
        """A control's place in its list, or "" if another list or a hidden item obscures it."""
        mark = self._marks[index]
        group = [
            other
            for other, peer in enumerate(self._draft.marks)
            if peer.series
            and (peer.role, peer.concept) == (mark.role, mark.concept)
            and (mark.role == "item" or peer.label == mark.label)
        ]
        shown = {self._marks[other].series for other in group if other in self._boxes}
        group = [other for other in group if self._draft.marks[other].series == mark.series]
        if shown != {mark.series} or len(group) < 2:
            return ""
        place = group.index(index)
        if any(other not in self._boxes for other in group[:place]):
            return ""
        if index == group[-1] and place > 1:
            return "last"
        return ORDINALS[place] if place < len(ORDINALS) else ""

    def _disambiguated(self, index: int, core: str) -> str:
        mark = self._marks[index]
        others = [other for other in self._rivals[index] if other != index]
        if mark.owner and all(self._marks[other].owner != mark.owner for other in others):
            owner = mark.owner
            if self._rng.chance(0.35) and (ordinal := self._ordinal(index)):
                noun = "tab" if owner.endswith(" tab") else "item"
                owner = f"the {ordinal} {self._rng.choice([noun, noun, self._words.topic])}"
            elif len(owner.split()) > 5:
                owner = " ".join(owner.split()[:5])
            return self._words.wording("owned", core, owner)
        if mark.role == "window":
            return core if "window" in core else ""
        here = self._boxes[index].centre
        there = [self._boxes[other].centre for other in others]
        margins = {
            "at the top": min(point.y - here.y for point in there),
            "at the bottom": min(here.y - point.y for point in there),
            "on the left": min(point.x - here.x for point in there),
            "on the right": min(here.x - point.x for point in there),
        }
        side = max(margins, key=margins.__getitem__)
        return f"{core} {side}" if margins[side] > 300 and self._rng.chance(0.3) else ""

    def _mistyped(self, instruction: str) -> str:
        spots = [
            spot
            for spot in range(3, len(instruction) - 1)
            if instruction[spot - 3 : spot + 2].isalpha()
        ]
        if not spots:
            return instruction
        spot = self._rng.choice(spots)
        return instruction[:spot] + instruction[spot + 1 :]
