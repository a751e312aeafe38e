"""Which run is better, where all of them fail, and which cases could not be paired."""

import math
from collections import defaultdict
from dataclasses import replace
from itertools import combinations, permutations

from site_builder.analysis.comparison import Comparison, unpaired_rows
from site_builder.analysis.lineup import Series
from site_builder.analysis.pairing import RULE, point_as_on
from site_builder.analysis.pairs import Pair, compare_pairs
from site_builder.analysis.slices import expected_kind
from site_builder.core.paths import file_name
from site_builder.report.facets import agreement_facet, wording_facet
from site_builder.report.report import Report
from site_builder.web.axes import Axis
from site_builder.web.pages import Kind, Page
from site_builder.web.tables import Cell, Table

FEW_PAIRS = 6
MOST_NAMED = 4

KIND = Kind("compare", "report/compare.html", "site_builder.checks.still_page", "tables.js")
ALIKE = replace(KIND, template="report/alike.html", script=None)
PLACE = 30


def page(report: Report) -> Page | None:
    if sum(bool(score.cases) for score in report.scores) < 2:
        return None
    report = report.without_repeats
    path = f"{report.prefix}compare.html"
    if len(report.series) == 1:  # No menu leads here, but links to the page keep working.
        return Page(path, ALIKE, None, {"report": report})
    pairs = compare_pairs(combinations(report.series, 2))
    drawn = pairs if len(pairs) <= FEW_PAIRS else _leaders_pairs(pairs)
    ends = [
        100 * end for pair in drawn for end in pair.comparison.gap_interval or [pair.comparison.gap]
    ]
    agreement = agreement_facet(report.lineup)
    all_wrong = [row for row, value in enumerate(agreement.values) if value == "all wrong"]
    return Page(
        path,
        KIND,
        "Comparison",
        invitation=(
            "Which is better?",
            "Paired tests, the size of the gap, and the cases that all get wrong.",
        ),
        context={
            "report": report,
            "rule": RULE,
            "has_unnamed": not all(case.image for case in report.lineup.rows),
            "pairs": pairs,
            "verdict": _verdict(pairs) if pairs else None,
            "by_task": _are_by_task(pairs),
            "drawn": drawn,
            "matrix": _matrix(report, pairs) if len(report.series) > 2 else None,
            "axis": Axis.covering(min([0, *ends]), max([0, *ends])),
            "paired": _paired_table(report, pairs),
            "gaps": _gap_table(pairs),
            "all_wrong": _all_wrong_table(report, all_wrong),
            "unpaired": _unpaired_table(report),
        },
    )


def _are_by_task(pairs: list[Pair]) -> bool:
    return any(pair.comparison.tasks for pair in pairs)


def _leaders_pairs(pairs: list[Pair]) -> list[Pair]:
    """The pairs of the series that leads the others by most, in sum."""
    leads: dict[str, float] = defaultdict(float)
    for pair in pairs:
        leads[pair.a.key] += pair.comparison.gap
        leads[pair.b.key] -= pair.comparison.gap
    leader = max(leads, key=leads.__getitem__)
    own = [p if p.a.key == leader else p.swapped for p in pairs if leader in (p.a.key, p.b.key)]
    return sorted(own, key=lambda pair: pair.comparison.gap)


def _verdict(pairs: list[Pair]) -> str:
    """Which is better, in a sentence that claims no more than the tests settle."""
    own = _leaders_pairs(pairs)
    leader, nearest = own[0].a.name, own[0]
    if not any(pair.comparison.only_a or pair.comparison.only_b for pair in pairs):
        none = "Neither" if len(pairs) == 1 else "None"
        return f"{none} is better: they get exactly the same cases right."
    if len(pairs) == 1 and not nearest.settled:
        return f"These cases do not settle whether {leader} or {nearest.b.name} is better."
    ahead = [pair for pair in own if pair.settled and pair.comparison.gap > 0]
    behind = [pair for pair in own if pair.settled and pair.comparison.gap < 0]
    unsettled = [pair for pair in own if not pair.settled]
    clauses = []
    if ahead:
        leads = [f"{p.b.name} by {100 * p.comparison.gap:.1f} points" for p in ahead]
        clauses.append(f"{leader} is ahead of {_listed(leads, 'and')}")
    if behind:  # Possible where the pairs share different cases.
        clauses.append(f"{leader} is behind {_listed([p.b.name for p in behind], 'and')}")
    if unsettled:
        rivals = _listed([pair.b.name for pair in unsettled], "or")
        opening = "these" if clauses else "These"
        clauses.append(f"{opening} cases do not settle whether {leader} is better than {rivals}")
    return ", but ".join(clauses) + "."


def _listed(names: list[str], conjunction: str) -> str:
    if len(names) > MOST_NAMED:
        names = [*names[: MOST_NAMED - 1], f"{len(names) - MOST_NAMED + 1} others"]
    return f" {conjunction} ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _matrix(report: Report, pairs: list[Pair]) -> Table:
    """The gap of every pair. Columns are numbered, as twenty names would not fit."""
    cells = {}
    for pair in (*pairs, *(pair.swapped for pair in pairs)):
        a, b, found = pair.a, pair.b, pair.comparison
        text = Cell(100 * found.gap, style="+.1f").text + "*" * pair.settled
        link = report.link(a, {f"right.{a.key}": "yes", f"right.{b.key}": "no"})
        gap, settled = round(100 * found.gap, 4), int(pair.settled)
        cells[a.key, b.key] = Cell(
            f"{text} ({found.only_a:,})",
            link if found.only_a else None,
            parts={"gap": gap, "only the row right": found.only_a, "settled": settled},
        )
    rows = [
        [Cell(f"{number}. {a.label}")]
        + [cells.get((a.key, b.key), Cell(None)) for b in report.series]
        for number, a in enumerate(report.series, start=1)
    ]
    return Table(
        "Row less column, in points (cases that only the row gets right). "
        "* One is ahead, after Holm’s correction",
        [report.series_noun.capitalize(), *(str(number + 1) for number in range(len(rows)))],
        rows,
    )


def _paired_table(report: Report, pairs: list[Pair]) -> Table:
    any_reworded = any(pair.comparison.reworded for pair in pairs)
    several = len(pairs) > 1

    def row(a: Series, b: Series, pair: Comparison, corrected_p: float) -> list[Cell]:
        def cell(count: int, a_right: str, b_right: str) -> Cell:
            return report.count(count, a, {f"right.{a.key}": a_right, f"right.{b.key}": b_right})

        return [
            Cell(a.label),
            Cell(b.label),
            report.count(pair.paired, a, {f"listed.{b.key}": "yes"}),
            cell(pair.both, "yes", "yes"),
            cell(pair.only_a, "yes", "no"),
            cell(pair.only_b, "no", "yes"),
            cell(pair.neither, "no", "no"),
            Cell(pair.p_value, style=".2g"),
            *[Cell(corrected_p, style=".2g")] * several,
            *[report.count(pair.reworded, a, {wording_facet(a, b).key: "yes"})] * any_reworded,
        ]

    columns = ["A", "B", "Paired", "Both right", "Only A", "Only B", "Neither"]
    columns += ["Exact p, by task" if _are_by_task(pairs) else "Exact McNemar p"]
    columns += ["Holm’s p"] * several + ["Reworded"] * any_reworded
    rows = [row(pair.a, pair.b, pair.comparison, pair.corrected_p) for pair in pairs]
    return Table("Paired cases", columns, rows)


def _gap_table(pairs: list[Pair]) -> Table:
    rows = [
        [
            Cell(a.label),
            Cell(b.label),
            Cell(100 * pair.gap, style="+.1f"),
            *(Cell(end and 100 * end, style="+.1f") for end in pair.gap_interval or (None, None)),
            Cell(pair.tasks or pair.screenshots),
        ]
        for a, b, pair in ((each.a, each.b, each.comparison) for each in pairs)
    ]
    units = dict.fromkeys("tasks" if pair.comparison.tasks else "screenshots" for pair in pairs)
    resampled = f"{' or '.join(units)} resampled".capitalize()
    columns = ["A", "B", "A less B", "95% from", "95% to", resampled]
    return Table("The gap, in percentage points", columns, rows)


def _case_columns(report: Report) -> list[str]:
    return ["Instruction", "Screenshot", *["Expected"] * bool(report.rule)]


def _case_cells(report: Report, series: Series, row: int) -> list[Cell]:
    case, link = report.lineup.rows[row], report.link(series, {"case": report.lineup.ids[row]})
    kind = [Cell(expected_kind(case))] * bool(report.rule)
    return [Cell(report.case_name(row), link), Cell(file_name(case.image) or None), *kind]


def _all_wrong_table(report: Report, rows: list[int]) -> Table:
    """The cases that all get wrong. Where the clicks agree, the label is the first suspect."""

    def spread(row: int) -> float | None:
        shown = report.lineup.rows[row]
        points = [
            point_as_on(shown, case, case.readouts[series.readout])
            for series in report.series
            if (case := series.cases[row])
        ]
        distances = [math.dist(a, b) for a, b in combinations(points, 2) if a and b]
        return max(distances) if all(points) and not shown.relative else None

    spreads = {row: spread(row) for row in rows}
    ranked = sorted(rows, key=lambda row: math.inf if spreads[row] is None else spreads[row] or 0)
    return Table(
        "Cases that all get wrong, closest clicks first",
        [*_case_columns(report), "Clicks apart, px"],
        [
            [*_case_cells(report, report.series[0], row), Cell(spreads[row], style=",.0f")]
            for row in ranked
        ],
        report.caveats,
    )


def _unpaired_table(report: Report) -> Table:
    reasons: dict[int, tuple[Series, dict[str, None]]] = {}
    for own, other in permutations(report.series, 2):
        for row, reason in unpaired_rows(own, other).items():
            reasons.setdefault(row, (own, {}))[1][f"{other.name} {reason}"] = None
    rows = [
        [*_case_cells(report, own, row), Cell("; ".join(found))]
        for row, (own, found) in reasons.items()
    ]
    rows.sort(key=lambda row: row[1].text)  # A case then stands beside its revised twin.
    return Table(
        "Cases that did not pair", [*_case_columns(report), "Reason"], rows, report.caveats
    )
