"""The properties by which the replay filters a lineup's rows, and the links that set them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from site_builder.analysis.lineup import Lineup, Series
from site_builder.analysis.outcomes import point_hits
from site_builder.analysis.scores import disagrees_with_log
from site_builder.analysis.slices import (
    LEADING_TAGS,
    TARGET_SIZE,
    UNTAGGED,
    in_order,
    miss_reach,
    sliceable_tags,
    target_size,
)

RESERVED = {
    *("case", "readout", "outcome", "q", "grid", "attention", "view", "min", "below"),
    *("size", "screenshot", "agreement"),
}

Values = Sequence[str | None]


@dataclass(frozen=True)
class Facet:
    key: str
    """Its name in the replay's address."""
    label: str
    values: Values
    """For each row; None where the property does not apply."""
    offered: bool = True
    """Otherwise its control shows only while a link has set it."""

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


def slice_facets(lineup: Lineup) -> list[Facet]:
    """Tags and target size. Runs share a tag's facet where they agree on it, case by case."""
    merged: dict[str, list[tuple[str, Values]]] = {tag: [] for tag in LEADING_TAGS}
    for run, cases in zip(lineup.runs, lineup.aligned, strict=True):
        for tag in sliceable_tags(run.cases):
            values = [case.tags.get(tag, UNTAGGED) if case else None for case in cases]
            _merge(merged.setdefault(tag, []), run.about.name, values)
    facets = [
        Facet(
            _tag_key(tag) + (f".{index + 1}" if index else ""),
            tag.replace("_", " ") + (f" ({source})" if len(versions) > 1 else ""),
            [value or UNTAGGED for value in values],
        )
        for tag, versions in merged.items()
        for index, (source, values) in enumerate(versions)
    ]
    return [*facets, Facet("size", TARGET_SIZE, [target_size(case) for case in lineup.rows])]


def result_facets(lineup: Lineup) -> list[Facet]:
    facets = [facet for series in lineup.series for facet in _series_facets(series)]
    return [agreement_facet(lineup), *facets] if len(lineup.series) > 1 else facets


def agreement_facet(lineup: Lineup) -> Facet:
    rows = zip(*(series.right for series in lineup.series), strict=True)
    return Facet("agreement", "agreement", [_agreement(rights) for rights in rows])


def _series_facets(series: Series) -> list[Facet]:
    def facet(kind: str, label: str, values: Values) -> Facet:
        return Facet(f"{kind}.{series.key}", f"{series.label}: {label}", values, offered=False)

    def yes_or_no(truths: Sequence[bool | None]) -> Values:
        return [None if truth is None else "yes" if truth else "no" for truth in truths]

    return [
        facet("listed", "has the case", yes_or_no([case is not None for case in series.cases])),
        facet("right", "is right", yes_or_no(series.right)),
        facet("miss", "miss", series.each(miss_reach)),
        facet("point", "best point in target", yes_or_no(series.each(point_hits))),
        facet("flag", "log disagrees", yes_or_no(series.each(disagrees_with_log))),
    ]


def _agreement(rights: Sequence[bool | None]) -> str:
    if None in rights:
        return "not in all"
    return "all right" if all(rights) else "some right" if any(rights) else "all wrong"


def _merge(versions: list[tuple[str, Values]], source: str, values: Values) -> None:
    for index, (first_source, known) in enumerate(versions):
        pairs = list(zip(known, values, strict=True))
        if all(None in pair or pair[0] == pair[1] for pair in pairs):
            versions[index] = first_source, [old or new for old, new in pairs]
            return
    versions.append((source, values))


def _tag_key(tag: str) -> str:
    return f"tag.{tag}" if tag in RESERVED or "." in tag or not tag else tag
