"""Names for runs and groups of runs that their owner did not tell apart."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from site_builder.analysis.lineup import distinct
from site_builder.core.paths import nameless_parts
from site_builder.core.privacy import redacted
from site_builder.core.run import Run

Parts = Sequence[str]


def renamed(run: Run, name: str) -> Run:
    return replace(run, about=run.about.model_copy(update={"name": name}))


def path_parts(runs: Sequence[Run]) -> list[Parts]:
    """The folders and the file's stem of each run's source, fit to be published."""
    paths = [
        str(run.source.absolute().parent / run.source.stem) if run.source else "" for run in runs
    ]
    parts = nameless_parts(paths)
    return [list(map(redacted, parts[path])) for path in paths]


def telling_parts(own: Sequence[Parts], others: Sequence[Parts]) -> list[str]:
    """The parts that each of `own` has and none of `others`, in their order."""
    foreign = set[str]().union(*others)
    return [part for part in own[0] if part not in foreign and all(part in each for each in own)]


def named_apart(runs: Sequence[Run]) -> list[Run]:
    """The runs, with what differs in their paths added to the names that several bear."""
    names, paths = [run.about.name for run in runs], path_parts(runs)
    namesakes = defaultdict(list)
    for at, name in enumerate(names):
        namesakes[name].append(at)
    for name, places in namesakes.items():
        ends = _differing_ends([paths[at] for at in places])
        for at, end in zip(places, ends, strict=True):
            if end:
                names[at] = f"{end}/{name}" if name == paths[at][-1] else f"{name}, {end}"
    return [
        run if name == run.about.name else renamed(run, name)
        for run, name in zip(runs, distinct(names), strict=True)
    ]


def _differing_ends(paths: Sequence[Parts]) -> list[str]:
    """Of each path, the fewest last parts that tell it apart, without those that all share."""
    unique = len(set(map(tuple, paths)))
    if unique == 1:
        return [""] * len(paths)
    depth = 1
    while len({tuple(path[-depth:]) for path in paths}) < unique:
        depth += 1
    ends = [path[-depth:] for path in paths]
    shared = telling_parts(ends, [])
    return ["/".join(part for part in end if part not in shared) for end in ends]
