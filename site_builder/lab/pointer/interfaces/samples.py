"""A kit's screens as samples: their written instructions, and more from the DOM's names."""

import logging
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from site_builder.core.errors import UnavailableError
from site_builder.core.targets.several import Several
from site_builder.lab.pointer.interfaces.harvest import Control, harvest
from site_builder.lab.pointer.interfaces.kit import Instruction, read_instructions, read_kit
from site_builder.lab.pointer.lexicon import lexicon
from site_builder.lab.pointer.screens.instructions import Task
from site_builder.lab.pointer.screens.perception import Sample, perceive, scaled_tasks
from site_builder.models.small.words import words_of

MOST_LOST = 0.2
"""The share of a kit's instructions whose controls another browser may lay out of view."""
WORDINGS = {"field": "field", "dropdown": "setting", "checkbox": "tick", "radio": "tick"}
LONGEST_NAME = 5


def kit_samples(name: str, named_per_screen: int = 0) -> Iterator[Sample]:
    kit, instructions = read_kit(name), read_instructions(name)
    by_view = defaultdict(list)
    for instruction in instructions:
        by_view[instruction.view].append(instruction)
    lost = len(instructions)
    for view, screen in zip(
        by_view, harvest(kit, map(kit.views.__getitem__, by_view)), strict=True
    ):
        seen, controls = perceive(screen.picture), list(screen.controls.values())
        tasks = list(filter(None, (_written(each, screen.controls) for each in by_view[view])))
        lost -= len(tasks)
        tasks += _named(random.Random(f"{name}/{view}"), controls, named_per_screen)
        texts = [*(line.text for line in seen.lines), *(control.name for control in controls)]
        parts = tuple((box.scaled(*seen.scale), c.role) for c in controls for box in c.boxes)
        keys = frozenset(words_of(" ".join(texts)))
        is_form = kit.views[view].form
        yield Sample(f"{name}/{view}", seen, scaled_tasks(tasks, seen), keys, parts, is_form)
    if lost:
        problem = f"{lost} instructions of the kit {name} ask for controls that are not in view"
        if lost > MOST_LOST * len(instructions):
            raise UnavailableError(f"{problem}. Try another version of Chromium.")
        logging.getLogger(__name__).warning("Warning: %s, and are left out.", problem)


def _written(instruction: Instruction, controls: dict[str, Control]) -> Task | None:
    match instruction.targets:
        case ("absent",):
            return Task(instruction.text, None, "absent")
        case ("near miss",):
            return Task(instruction.text, None, "near miss")
    targets = [controls[key] for key in instruction.targets if key in controls]
    return _task(instruction.text, targets) if targets else None


def _named(rng: random.Random, controls: Sequence[Control], count: int) -> list[Task]:
    """Ask for controls by a name that is not written on them: a field's label, or a tooltip."""
    uses = Counter(name.lower() for control in controls for name in {control.name, control.text})
    fit = [
        control
        for control in controls
        if control.role not in ("heading", "picture")
        and (control.role in WORDINGS or not control.text)
        and uses[control.name.lower()] == 1
        and 0 < len(words_of(control.name)) <= LONGEST_NAME
    ]
    tasks = []
    for control in rng.sample(fit, min(count, len(fit))):
        listed = lexicon("words")["wordings"][WORDINGS.get(control.role, "goal")].split("|")
        wording = rng.choice([each for each in listed if "{t}" not in each])
        tasks.append(_task(wording.format(" ".join(words_of(control.name))), [control]))
    return tasks


def _task(instruction: str, targets: Sequence[Control]) -> Task:
    boxes = tuple(box for control in targets for box in control.boxes)
    is_text = any(control.text or control.role in WORDINGS for control in targets)
    target = Several(any_of=boxes) if len(boxes) > 1 else boxes[0]
    return Task(instruction, target, "text" if is_text else "icon")
