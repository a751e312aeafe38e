"""The properties by which the replay filters a lineup's rows, and the links that set them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import Any
from urllib.parse import urlencode

from site_builder.analysis.lineup import Lineup, Series
from site_builder.analysis.outcomes import point_hits
from site_builder.analysis.pairing import is_reworded
from site_builder.analysis.rule import under_every_rule
from site_builder.analysis.scores import disagrees_with_log
from site_builder.analysis.screenshot_tags import values_by_screenshot
from site_builder.analysis.slices import (
    EXPECTED_KIND,
    LEADING_TAGS,
    TARGET_SIZE,
    UNTAGGED,
    expected_kind,
    in_order,
    measures,
    miss_reach,
    predicted_kind,
    sliceable_tags,
    target_size,
)
from site_builder.core.run import Run

Values = Sequence[str | None]
CLICKED, REVIEWED = "clicked", "sent to review"


@dataclass(frozen=True)
class Facet:
    key: str
    """The facet's name in the replay's address."""
    label: str
    values: Values
    """Each row's value, or None where the property does not apply."""
    offered: bool = True
    """Whether its control always shows, or only while a link has set it."""
    tag: str | None = None
    runs: Sequence[int] = ()
    """The positions of the runs whose own version of the tag this is."""
    by_screenshot: Sequence[int] = ()
    """The rows that those runs lack, and that took the value of their screenshot."""
    phrases: Mapping[str, str] = field(default_factory=dict)
    """How the replay says that a value is chosen, where "label: value" would read badly."""

    @cached_property
    def names(self) -> list[str]:
        return in_order(value for value in self.values if value is not None)

    def for_page(self) -> dict[str, Any]:
        codes: dict[str | None, int] = {name: code for code, name in enumerate(self.names)}
        return {
            "key": self.key,
            "names": self.names,
            "codes": [codes.get(v, -1) for v in self.values],
        }


@dataclass
class _Tagging:
    """One tag's values, from the runs that agree on them case by case."""

    runs: list[int]
    values: Values


def replay_link(
    replay: str, series: Series, filters: Mapping[str, object], only_scored: bool = True
) -> str:
    """The address of the replay, showing this series' cases that pass the filters."""
    state, run = {"readout": series.key, **filters}, series.run
    if only_scored and "case" not in state and (run.rule or len(run.scored) < len(run.cases)):
        state[f"listed.{series.key}"] = "yes"
    return f"{replay}#{urlencode(state)}"


def slice_facets(lineup: Lineup) -> list[Facet]:
    """The facets of tags, expected kind and target size. One run's tag slices the others too."""
    taggings: dict[str, list[_Tagging]] = {tag: [] for tag in LEADING_TAGS}
    for at, (run, cases) in enumerate(zip(lineup.runs, lineup.aligned, strict=True)):
        for tag in sliceable_tags(run.cases):
            values = [case.tags.get(tag, UNTAGGED) if case else None for case in cases]
            _merge(taggings.setdefault(tag, []), at, values)
    facets = []
    for tag, versions in taggings.items():
        for number, version in enumerate(versions, start=1):
            label = tag.replace("_", " ")
            if len(versions) > 1 or len(version.runs) == 1 < len(lineup.runs):
                label += f" (from {lineup.runs[version.runs[0]].about.name})"
            known = _completed(version, versions)
            placed = values_by_screenshot(lineup, version.runs[0], known)
            values = [value or placed.get(row, UNTAGGED) for row, value in enumerate(known)]
            key, runs = _tag_key(tag, number), version.runs
            facets.append(Facet(key, label, values, tag=tag, runs=runs, by_screenshot=[*placed]))
    measured = measures(lineup.rows)
    if EXPECTED_KIND in measured:
        kinds, runs = list(map(expected_kind, lineup.rows)), list(range(len(lineup.runs)))
        facets.insert(0, Facet("expected", EXPECTED_KIND, kinds, tag=EXPECTED_KIND, runs=runs))
    return [*facets, _size_facet(lineup)] if TARGET_SIZE in measured else facets


def _size_facet(lineup: Lineup) -> Facet:
    sizes = [target_size(case) for case in lineup.rows]
    twins = (pair for cases in lineup.aligned for pair in zip(cases, sizes, strict=True))
    is_borrowed = any(case and target_size(case) != size for case, size in twins)
    return Facet("size", TARGET_SIZE + " (from the first log that gives it)" * is_borrowed, sizes)


def result_facets(lineup: Lineup) -> list[Facet]:
    facets = [facet for series in lineup.series for facet in _series_facets(series)]
    for series in (each for each in lineup.series if each.run.rule):
        runs = under_every_rule(series.run).values()
        facets += kind_facets(series)
        facets += [rule_facet(series, run) for run in runs if isinstance(run, Run)]
    wordings = (wording_facet(a, b) for a, b in combinations(lineup.series, 2))
    facets += [facet for facet in wordings if facet.names]
    return [agreement_facet(lineup), *facets] if len(lineup.series) > 1 else facets


def agreement_facet(lineup: Lineup) -> Facet:
    rows = zip(*(series.right for series in lineup.series), strict=True)
    return Facet("agreement", "agreement", [_agreement(rights) for rights in rows])


def wording_facet(a: Series, b: Series) -> Facet:
    values = [
        "yes" if ours and theirs and is_reworded(ours, theirs) else None
        for ours, theirs in zip(a.cases, b.cases, strict=True)
    ]
    label = f"{a.name} and {b.name}: reworded"
    phrases = {"yes": f"worded differently in {a.name} and {b.name}"}
    return Facet(f"reworded.{a.key}.{b.key}", label, values, offered=False, phrases=phrases)


def kind_facets(series: Series) -> tuple[Facet, Facet]:
    """Each step's expected kind, in the way that it was held against, and its predicted kind."""
    steps = [case if case and case.judgement else None for case in series.cases]
    held = [expected_kind(s, s.judgement.way) if s and s.judgement else None for s in steps]
    done = [predicted_kind(step) if step else None for step in steps]
    return (
        Facet(f"expected.{series.key}", f"{series.name}: expected", held, offered=False),
        Facet(f"predicted.{series.key}", f"{series.name}: predicted", done, offered=False),
    )


def rule_facet(series: Series, judged: Run) -> Facet:
    """What a rule makes of each step. `judged` is the series' run under that rule."""
    verdicts = {
        case.id: "right" if point_hits(case, series.readout) else "wrong" for case in judged.scored
    }
    values = [verdicts.get(case.id) if case else None for case in series.cases]
    label = f"{series.name}: by the {judged.rule} rule"
    return Facet(f"rule.{series.key}.{judged.rule}", label, values, offered=False)


def decision_facet(key: str, label: str, clicked: Sequence[bool | None]) -> Facet:
    """What a study did with each row, where no single cutoff on the confidence says it."""
    values = [None if each is None else CLICKED if each else REVIEWED for each in clicked]
    return Facet(key, label, values, offered=False)


def _series_facets(series: Series) -> list[Facet]:
    def facet(kind: str, label: str, values: Values, **phrases: str) -> Facet:
        named = {value: f"{series.name}: {phrase}" for value, phrase in phrases.items()}
        key = f"{kind}.{series.key}"
        return Facet(key, f"{series.name}: {label}", values, offered=False, phrases=named)

    def yes_or_no(truths: Sequence[bool | None]) -> Values:
        return [None if truth is None else "yes" if truth else "no" for truth in truths]

    listed = yes_or_no([each is not None for each in series.scored])
    disagrees = yes_or_no(series.each(disagrees_with_log))
    good, bad = "best point in target", "best point not in target"
    if series.run.rule:
        good, bad = "right if it acts", "wrong if it acts"
    return [
        facet("listed", "scores the case", listed, yes="scored", no="not scored"),
        facet("right", "is right", yes_or_no(series.right), yes="right", no="wrong"),
        facet("miss", "miss", series.each(miss_reach)),
        facet("point", good, yes_or_no(series.each(point_hits)), yes=good, no=bad),
        facet("disagrees", "log disagrees", disagrees, yes="log disagrees", no="log agrees"),
    ]


def _agreement(rights: Sequence[bool | None]) -> str:
    if None in rights:
        return "not in all"
    return "all right" if all(rights) else "some right" if any(rights) else "all wrong"


def _merge(versions: list[_Tagging], run: int, values: Values) -> None:
    for version in versions:
        pairs = list(zip(version.values, values, strict=True))
        if all(None in pair or pair[0] == pair[1] for pair in pairs):
            version.runs.append(run)
            version.values = [old or new for old, new in pairs]
            return
    versions.append(_Tagging([run], values))


def _completed(version: _Tagging, versions: Sequence[_Tagging]) -> Values:
    """A case that its runs lack keeps its own value, where the versions use the same names."""
    names = {*version.values, None}
    alike = [other.values for other in versions if {*other.values, None} == names]
    return [next(filter(None, row), None) for row in zip(version.values, *alike, strict=True)]


def _tag_key(tag: str, version: int) -> str:
    """With a prefix, no tag can take the name of another control, or of a property of the form."""
    if version > 1:
        return f"tag{version}.{tag}"
    return tag if tag in LEADING_TAGS else f"tag.{tag}"
