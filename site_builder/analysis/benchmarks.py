"""Which runs answer the same benchmark, and so may be compared."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from site_builder.analysis.episodes import paired_episodes
from site_builder.analysis.lineup import Lineup, distinct
from site_builder.analysis.naming import named_apart, path_parts, renamed, telling_parts
from site_builder.analysis.pairing import paired_positions
from site_builder.analysis.repeats import seed_of
from site_builder.core.limits import refuse_run_count
from site_builder.core.paths import file_name
from site_builder.core.run import Run
from site_builder.core.steps import NEAREST_PARTS

LEAST_SHARED = 0.5
"""The share of the smaller run's cases that two runs of one benchmark have in common."""
LEAST_AGREEING = 0.8
"""The same, among the cases on screenshots that both have, which editions label differently."""
NAME_PATTERNS = (
    r"(?P<benchmark>[^/]+)/(?P<model>.+)",
    r"(?P<model>.+)/(?P<benchmark>[^/]+)",
    r"(?P<benchmark>[^-_ ]+)[-_ ]+(?P<model>.+)",
    r"(?P<model>.+?)[-_ ]+(?P<benchmark>[^-_ ]+)",
)


@dataclass(frozen=True)
class Benchmark:
    name: str | None
    """Its name, which only a benchmark that stands alone may lack."""
    lineup: Lineup
    positions: list[int]
    """Where its runs stand among all runs."""
    is_named: bool
    """Whether its runs give its name. Otherwise the name only describes them."""


def benchmarks_of(runs: Sequence[Run]) -> tuple[list[Benchmark], list[str]]:
    """Groups runs by benchmark, in order, and warns where their cases parted them."""
    refuse_run_count(len(runs))
    places, warnings = _grouped(runs)
    places = sorted(map(sorted, places))
    groups = [[runs[at] for at in own] for own in places]
    names = [next(filter(None, map(_stated, group)), None) for group in groups]
    if len(groups) > 1 and not any(names) and (split := _split_names(groups)):
        names = [own[0]["benchmark"] for own in split]
        groups = [
            [renamed(run, parts["model"]) for run, parts in zip(*pair, strict=True)]
            for pair in zip(groups, split, strict=True)
        ]
    are_named = list(map(bool, names))
    for at, group in enumerate(groups):
        if len(groups) > 1 and not names[at]:
            others = [runs[place] for own in places if own is not places[at] for place in own]
            offered = list(_possible_names(group, others))
            taken = list(filter(None, names))
            free = (name for name in offered if name not in taken)
            name = names[at] = next(free, distinct([*taken, offered[-1]])[-1])
            are_named[at] = name == group[0].about.provenance.dataset
            groups[at] = [_without_folder(run, name) for run in group]
    lineups = [Lineup(named_apart(group)) for group in groups]
    return list(map(Benchmark, names, lineups, places, are_named)), warnings


def _possible_names(own: Sequence[Run], others: Sequence[Run]) -> Iterator[str]:
    """What tells a benchmark's runs from the others, the best name first."""
    if dataset := own[0].about.provenance.dataset:
        yield dataset
    paths, names = path_parts([*own, *others]), [run.about.name for run in own]
    yield from telling_parts(*([_annotations(run) for run in runs] for runs in (own, others)))
    # Only a log's own folder and the next, as one higher up is about something else.
    folders = [path[-NEAREST_PARTS:-1] for path in paths[: len(own)]]
    yield from reversed(telling_parts(folders, paths[len(own) :]))
    if len(set(names)) > 1:
        words = [[re.split(r"[-_/ ]+", run.about.name) for run in runs] for runs in (own, others)]
        if shared := telling_parts(*words):
            yield " ".join(shared)
    yield f"Cases of {names[0]}"


def _annotations(run: Run) -> list[str]:
    """The name of the file of cases that its log was joined with, if there was one."""
    file, _, _ = str(run.about.provenance.settings.get("cases_from", "")).partition(", joined by ")
    return [PurePath(file).stem] if file else []


def _without_folder(run: Run, folder: str) -> Run:
    """A folder that names the benchmark would keep one model's runs from sharing a row."""
    *folders, file = run.about.name.split("/")
    kept = [each for each in folders if each != folder]
    return run if kept == folders else renamed(run, "/".join([*kept, file]))


def _stated(run: Run) -> str | None:
    return run.about.provenance.known.benchmark or None


def _grouped(runs: Sequence[Run]) -> tuple[list[list[int]], list[str]]:
    """A run is held against each group's largest, so that a small one cannot join two groups."""
    stated: dict[str, list[int]] = {}
    largest_first = sorted(range(len(runs)), key=lambda at: -len(runs[at].cases))
    for at in largest_first:
        if name := _stated(runs[at]):
            stated.setdefault(name, []).append(at)
    groups, warnings = list(stated.values()), []
    for at in largest_first:
        if _stated(run := runs[at]):
            continue
        # Episodes that part have few steps in common, so their tasks decide.
        if same_tasks := next((g for g in groups if _share_tasks(runs[g[0]], run)), None):
            same_tasks.append(at)
            continue
        shared = [len(paired_positions(runs[group[0]], run)) for group in groups]
        if most := max(shared, default=0):
            nearest = groups[shared.index(most)]
            other = runs[nearest[0]]
            if _is_one_benchmark(run, other, most):
                nearest.append(at)
                continue
            warnings.append(
                f"{run.about.name} shares only {most:,} of its {len(run.cases):,} cases with "
                f"{other.about.name}, so they count as two benchmarks. To compare them, give "
                "both one `benchmark` in a project file."
            )
        groups.append([at])
    return groups, warnings


def _share_tasks(a: Run, b: Run) -> bool:
    """Whether some episodes pair. Repeated runs need only a task, as their seeds may differ."""
    if a.rule or b.rule:  # Their steps are fixed, and benchmarks number their episodes alike.
        return False
    if None in (seed_of(a), seed_of(b)):
        return bool(paired_episodes(a, b))
    return not {each.task for each in a.episodes}.isdisjoint(each.task for each in b.episodes)


def _is_one_benchmark(a: Run, b: Run, paired: int) -> bool:
    files = [[file_name(case.image) for case in run.cases] for run in (a, b)]
    common = set(files[0]).intersection(files[1]) - {""}
    on_common = min(sum(file in common for file in own) for own in files)
    enough = paired >= LEAST_SHARED * min(map(len, files))
    return enough and paired >= int(LEAST_AGREEING * on_common)


def _split_names(groups: Sequence[Sequence[Run]]) -> list[list[re.Match[str]]] | None:
    """Names such as `v2-ours`, `v2-theirs` and `pro-ours` tell both benchmark and model."""
    total = sum(map(len, groups))
    for pattern in NAME_PATTERNS:
        parts = [
            [m for run in runs if (m := re.fullmatch(pattern, run.about.name))] for runs in groups
        ]
        names = [{part["benchmark"] for part in own} for own in parts]
        models = [model for own in parts for model in {part["model"] for part in own}]
        one_name_each = all(len(own) == 1 for own in names)
        if not (one_name_each and len(set().union(*names)) == len(groups) < len(models) == total):
            continue
        if len(set(models)) < total:  # Only a model that recurs shows which part is which.
            return parts
    return None
