"""What the pages about one lineup of runs share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from site_builder.analysis.cells import cells_of
from site_builder.analysis.lineup import Lineup, Series, vagueness
from site_builder.analysis.outcomes import Outcome
from site_builder.analysis.review import Counts
from site_builder.analysis.rule import step_figure_notes
from site_builder.analysis.scores import Score
from site_builder.analysis.scores import score as score_run
from site_builder.analysis.slices import UNTAGGED, in_order
from site_builder.core.privacy import redacted
from site_builder.core.run import Case
from site_builder.report.episodes import Episodes
from site_builder.report.facets import CLICKED, REVIEWED, Facet, replay_link, slice_facets
from site_builder.report.gallery import Gallery
from site_builder.report.held_out import HeldOut, held_out_studies
from site_builder.report.paper_tables import ANSWERED_ONLY, dataset_of, fates_of
from site_builder.web.tables import Cell, Table
from site_builder.web.writer import SiteWriter

ERROR_RATES = (0.01, 0.02, 0.05, 0.1, 0.2)


@dataclass(frozen=True)
class Report:
    writer: SiteWriter
    title: str
    lineup: Lineup
    gallery: Gallery
    prefix: str = ""
    """What stands before each file name, where a site has more than one report."""
    facts: Mapping[str, Sequence[tuple[str, str]]] = field(default_factory=dict)
    """Further facts about each case, by its id in the lineup."""
    error_rates: Sequence[float] = ERROR_RATES
    study_facets: Sequence[Facet] = ()
    """Further filters of the replay, for a study's links."""
    benchmark_name: str | None = None
    repeats: Mapping[str, Sequence[Series]] = field(default_factory=dict)
    """The readouts that are left out, by the key of the one that stands for them."""

    @property
    def benchmark(self) -> str | None:
        """What its downloads say that they are about."""
        return self.benchmark_name or dataset_of(self.lineup)

    @cached_property
    def series(self) -> list[Series]:
        left_out = {each.key for others in self.repeats.values() for each in others}
        return [series for series in self.lineup.series if series.key not in left_out]

    @cached_property
    def without_repeats(self) -> "Report":
        """The report for pages of figures, where such readouts would only repeat a column."""
        return replace(self, repeats=self.lineup.repeats) if self.lineup.repeats else self

    @property
    def series_noun(self) -> str:
        return "readout" if len(self.lineup.series) > len(self.lineup.runs) else "run"

    @property
    def rule(self) -> str | None:
        """The one rule that judges its runs' steps, if they hold whole actions."""
        return next(filter(None, (run.rule for run in self.lineup.runs)), None)

    @property
    def replay(self) -> str:
        return f"{self.prefix}screenshot-demo.html"

    @cached_property
    def scores(self) -> list[Score]:
        return [score_run(series.run, series.readout) for series in self.series]

    @cached_property
    def episodes(self) -> Episodes:
        return Episodes(self.lineup, self.replay)

    @cached_property
    def slices(self) -> list[Facet]:
        return slice_facets(self.lineup)

    @cached_property
    def held_out(self) -> dict[str, list[HeldOut]]:
        """The held-out studies, by the key of their series."""
        return {series.key: held_out_studies(series, self.slices) for series in self.series}

    @property
    def has_right_refusals(self) -> bool:
        return any(score.outcomes[Outcome.RIGHTLY_DECLINED] for score in self.scores)

    @property
    def total_name(self) -> str:
        if self.rule:
            return "Right steps over steps"
        return "Right answers over cases" if self.has_right_refusals else "Hits over cases"

    @cached_property
    def pictured(self) -> list[Case]:
        """Each row's case in the first run whose screenshot of it can be shown, if any can."""
        rows = zip(self.lineup.rows, zip(*self.lineup.aligned, strict=True), strict=True)
        return [
            min((c for c in cases if c and self.gallery.picture(c)), key=vagueness, default=row)
            for row, cases in rows
        ]

    @property
    def doubts(self) -> list[str]:
        named = zip(self.series, self.scores, strict=True)
        return [
            f"{series.name}: {redacted(doubt)}" for series, score in named for doubt in score.doubts
        ]

    @cached_property
    def instructions(self) -> list[str]:
        """Each row's instruction, from any run that gives one. It may be empty."""
        rows = zip(self.lineup.rows, *self.lineup.aligned, strict=True)
        return [next((c.instruction for c in cases if c and c.instruction), "") for cases in rows]

    def case_name(self, row: int) -> str:
        return self.instructions[row] or f"Case {self.lineup.ids[row]}"

    @cached_property
    def caveats(self) -> list[str]:
        """The sentences that qualify every figure."""
        said = [f"Steps are judged by the {self.rule} rule."] * bool(self.rule)
        are_alike = len({score.note for score in self.scores}) == 1
        for series, score in zip(self.series, self.scores, strict=True):
            name = (
                series.run.about.name if are_alike and len(self.lineup.runs) == 1 else series.name
            )
            own = [f"{name}: of {sum(score.fates.values()):,} cases, {fates_of(score)}."]
            own += [ANSWERED_ONLY] * score.answered_only
            own += [f"{score.unscorable_note}."] * bool(score.unscorable_note)
            said += [" ".join(own)] * bool(fates_of(score))
        for run in self.lineup.runs:
            said += step_figure_notes(run) if run.rule else []
            if run.judged_by_log:
                said.append(f"{run.about.name} has no clicks: its hits are the log’s own verdicts.")
        return list(dict.fromkeys(said))

    def link(self, series: Series, filters: Mapping[str, object] | None = None) -> str:
        """The address of the replay, showing this series' scored cases that pass the filters."""
        return replay_link(self.replay, series, filters or {})

    def count(self, number: int, series: Series, filters: Mapping[str, object]) -> Cell:
        return Cell(number, self.link(series, filters) if number else None)

    def decision_cells(
        self,
        series: Series,
        counts: Counts,
        clicked: Mapping[str, object],
        reviewed: Mapping[str, object],
    ) -> list[Cell]:
        """The four counts of a rule, given the filters that select each of its two decisions."""
        point = f"point.{series.key}"
        return [
            self.count(counts.correct, series, {**clicked, point: "yes"}),
            self.count(counts.wrong, series, {**clicked, point: "no"}),
            self.count(counts.review, series, reviewed),
            self.count(counts.withheld, series, {**reviewed, point: "yes"}),
        ]

    def study_cells(
        self, series: Series, counts: Counts, decisions: Facet, within: Mapping[str, str]
    ) -> list[Cell]:
        clicked, reviewed = ({**within, decisions.key: each} for each in (CLICKED, REVIEWED))
        return self.decision_cells(series, counts, clicked, reviewed)

    def slice_cells(self, series: Series, facet: Facet) -> dict[str, Cell]:
        cells = cells_of(
            ([value or UNTAGGED] for value in facet.values), series.outcomes, series.tasks
        )
        return {
            name: Cell(tally, self.link(series, {facet.key: name}))
            for (name,), tally in cells.items()
        }

    def slice_table(self, facet: Facet) -> Table:
        return self.table_by(facet.label, [self.slice_cells(s, facet) for s in self.series])

    def table_by(self, label: str, columns: Sequence[Mapping[str, Cell]]) -> Table:
        """A table whose columns are each series' `slice_cells`."""
        rows = [
            [Cell(name), *(column.get(name, Cell(None)) for column in columns)]
            for name in in_order(name for column in columns for name in column)
        ]
        heads = [label[:1].upper() + label[1:], *(series.label for series in self.series)]
        return Table(f"By {label}", heads, rows)

    def total_cells(self, series: Series) -> tuple[Cell, Cell]:
        """A series' name and its total, which says the fates that its label would."""
        name = series.name + f" ({', '.join(series.asides)})" * bool(series.asides)
        return Cell(name), Cell(series.tally if series.tally.cases else None, self.link(series))

    def totals_table(self) -> Table:
        columns = [self.series_noun.capitalize(), self.total_name]
        rows = [list(self.total_cells(series)) for series in self.series]
        if any(score.with_excluded for score in self.scores):
            columns.append("With the excluded cases")
            for row, score in zip(rows, self.scores, strict=True):
                row.append(Cell(score.with_excluded))
        if self.has_right_refusals:
            columns += ["Of them, hits", "Of them, rightly declined"]
            for row, series, score in zip(rows, self.series, self.scores, strict=True):
                row += [
                    self.count(score.outcomes[outcome], series, {"outcome": outcome})
                    for outcome in (Outcome.HIT, Outcome.RIGHTLY_DECLINED)
                ]
        if any(score.best_point_hits != score.outcomes[Outcome.HIT] for score in self.scores):
            columns.append("Best point in target")
            for row, series, score in zip(rows, self.series, self.scores, strict=True):
                row.append(
                    self.count(score.best_point_hits, series, {f"point.{series.key}": "yes"})
                )
        of_steps = " of single steps" if self.episodes.actors else ""
        notes = [self.episodes.interval_note] if self.episodes.actors else []
        return Table(f"Accuracy{of_steps}, with 95% Wilson intervals", columns, rows, notes)
