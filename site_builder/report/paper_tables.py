"""The tables that papers print: models by tags, and models by benchmarks."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import urlencode

from site_builder.analysis.accuracy import Tally
from site_builder.analysis.benchmarks import Benchmark, benchmarks_of
from site_builder.analysis.cells import cells_name, cells_of, mean_over, tagged, usual_tags
from site_builder.analysis.episodes import mean_score, notes_on_all, success_tally
from site_builder.analysis.lineup import Lineup, Series
from site_builder.analysis.repeats import repeats_of
from site_builder.analysis.rule import metrics_of, step_figure_notes, steps_of
from site_builder.analysis.scores import score
from site_builder.analysis.slices import TARGET_SIZE, UNTAGGED
from site_builder.analysis.tasks import pass_at, tries_shown
from site_builder.core.errors import InputError
from site_builder.core.privacy import Redactor, redacted
from site_builder.core.run import Run
from site_builder.formats.tables.row import column_name
from site_builder.report.episodes import MEAN_SCORE
from site_builder.report.facets import Facet, replay_link, slice_facets
from site_builder.report.metrics import metric_columns
from site_builder.web.paper_table import Column, Entry, PaperTable

ANSWERED_ONLY = "Only its answered cases are scored."

Rows = dict[str, dict[str, Series]]
"""Each row's runs by name. A model has several where they differ only in their seed."""


def table(
    runs: Sequence[Run], by: str | Sequence[str] | None = None, benchmark: str | None = None
) -> PaperTable:
    """A row for each model. `by` names one tag or two, and `benchmark` picks one of several."""
    tags = [tag.strip() for tag in (by.split(",") if isinstance(by, str) else by or ())]
    if len(tags) > 2 or len(set(tags)) < len(tags):
        raise InputError("--by takes one tag, or two different ones, such as platform,kind.")
    benchmarks, doubts = benchmarks_of(list(map(Redactor().run, runs)))
    if benchmark is not None:
        known = ", ".join(each.name or "one without a name" for each in benchmarks)
        if not (benchmarks := [each for each in benchmarks if each.name == benchmark]):
            raise InputError(f"No benchmark is named “{benchmark}”. These logs have: {known}.")
    facets = [slice_facets(each.lineup) for each in benchmarks]
    for tag in tags:
        if not any(_facet_of(tag, own) for own in facets):
            known = ", ".join(dict.fromkeys(f.tag or f.key for own in facets for f in own))
            raise InputError(f"--by {tag}: no log has 2 to 40 values of it. Choose from: {known}.")
    chosen = [[facet for tag in tags if (facet := _facet_of(tag, own))] for own in facets]
    if len(benchmarks) > 1:
        made = benchmarks_table(benchmarks, [""] * len(benchmarks), chosen)
    elif has_metrics(benchmarks[0].lineup) and not tags:
        made = metrics_table(benchmarks[0])
    else:
        made = tags_table(benchmarks[0], chosen[0] or usual_facets(facets[0]))
    for each in benchmarks:
        where = f"{each.name}: " if len(benchmarks) > 1 else ""
        for series in each.lineup.series:
            found = score(series.run, series.readout).doubts
            doubts += [f"{where}{series.name}: {redacted(doubt)}" for doubt in found]
    return replace(made, doubts=doubts)


def usual_facets(facets: Sequence[Facet]) -> list[Facet]:
    tags = usual_tags([facet.tag for facet in facets])
    return [facet for tag in tags if (facet := _facet_of(tag, facets))]


def dataset_of(lineup: Lineup) -> str | None:
    """The one dataset that its runs name, which stands in for a benchmark without a name."""
    datasets = {dataset for run in lineup.runs if (dataset := run.about.provenance.dataset)}
    return datasets.pop() if len(datasets) == 1 else None


def has_metrics(lineup: Lineup) -> bool:
    return all(run.rule for run in lineup.runs)


def metrics_table(benchmark: Benchmark) -> PaperTable:
    """The figures that the benchmark itself reports."""
    lineup, models = benchmark.lineup, _main_series(benchmark.lineup)
    name = benchmark.name or dataset_of(lineup)
    on = f" on {name}" if name else ""
    rows = repeats_of(models)
    columns = _over_runs(metric_columns(models), rows)
    notes = [*_repeats_notes(rows), *_notes(lineup, ())]
    caption = f"Figures (%){on} by the {lineup.runs[0].rule} rule"
    return PaperTable(caption, list(rows), columns, notes, _caveats(rows), benchmark=name)


def _main_series(lineup: Lineup) -> dict[str, Series]:
    if len(lineup.runs) == 1:  # Its series are its readouts, the main one first.
        return {lineup.runs[0].about.name: lineup.series[0]}
    return {series.name: series for series in lineup.series}


def fates_of(tally: Tally) -> str:
    """A tally's note without its rule, for where that is already named."""
    return replace(tally, rule=None).note


def tags_table(benchmark: Benchmark, facets: Sequence[Facet], replay: str = "") -> PaperTable:
    lineup = benchmark.lineup
    models = {series.name: series for series in lineup.series}
    name = benchmark.name or dataset_of(lineup)
    on = f" on {name}" if name else ""
    by = f" by {' and '.join(map(_name, facets))}" if facets else ""
    columns = _columns(lineup, models, facets, replay)
    notes = [*_averages_note(columns), *_notes(lineup, facets)]
    caption = f"Accuracy (%){on}{by}" if columns else f"Success (%){on}"
    if has_metrics(lineup):
        caption = f"Right steps (%){on}{by}, under the {lineup.runs[0].rule} rule"
    rows = repeats_of(models)
    columns = _over_runs([*columns, *_success_columns(models, replay)], rows)
    columns += _pass_columns(rows, replay)
    notes = [*_repeats_notes(rows), *notes]
    return PaperTable(caption, list(rows), columns, notes, _caveats(rows), benchmark=name)


def benchmarks_table(
    benchmarks: Sequence[Benchmark], replays: Sequence[str], by: Sequence[Sequence[Facet]] = ()
) -> PaperTable:
    names: list[str] = []
    columns, notes, caveats = [], [], []
    for at, (benchmark, replay) in enumerate(zip(benchmarks, replays, strict=True)):
        lineup, facets, name = benchmark.lineup, by[at] if by else (), benchmark.name or ""
        models = _main_series(lineup)
        rows = repeats_of(models)
        names += rows
        caveats += [(model, f"{name}: {said}") for model, said in _caveats(rows)]
        notes += [f"{name}: {note}" for note in (*_repeats_notes(rows), *_notes(lineup, facets))]
        if has_metrics(lineup) and not facets:
            group = f"{name} ({lineup.runs[0].rule} rule)"
            columns += [replace(c, group=group) for c in _over_runs(metric_columns(models), rows)]
            continue
        columns += [
            replace(column, group=f"{name} {column.group}".strip())
            if facets
            else replace(column, name=name)
            for column in _over_runs(_columns(lineup, models, facets, replay), rows)
        ]
        success = [
            *_over_runs(_success_columns(models, replay), rows),
            *_pass_columns(rows, replay),
        ]
        columns += [replace(column, group=name) for column in success]
    notes = [*_averages_note(columns), *notes]
    names = list(dict.fromkeys(names))
    return PaperTable("Accuracy (%) by benchmark", names, columns, notes, caveats)


def _caveats(rows: Rows) -> list[tuple[str, str]]:
    """Each model whose label says more than its name, with that as a sentence."""
    return [
        (model, f"{name}{more}." + f" {ANSWERED_ONLY}" * series.tally.answered_only)
        for model, runs in rows.items()
        for name, series in runs.items()
        if (more := series.label.removeprefix(series.name))
        and (fates_of(series.tally) or series.run.judged_by_log)
    ]


def _facet_of(tag: str, facets: Sequence[Facet]) -> Facet | None:
    """A tag's facet. Where runs disagree on the tag, it is the version that most hold."""
    for name in (tag, column_name(tag)):
        if versions := [facet for facet in facets if name in _names(facet)]:
            return max(versions, key=lambda facet: len(facet.runs))
    return None


def _names(facet: Facet) -> tuple[str, ...]:
    return facet.tag or facet.key, facet.key, facet.label, _name(facet)


def _name(facet: Facet) -> str:
    return facet.tag.replace("_", " ") if facet.tag else TARGET_SIZE


def _columns(
    lineup: Lineup, models: dict[str, Series], facets: Sequence[Facet], replay: str
) -> list[Column]:
    def link(series: Series, values: Sequence[str] = ()) -> str:
        filters = {facet.key: value for facet, value in zip(facets, values, strict=False)}
        return replay_link(replay, series, filters)

    totals = {model: Entry(s.tally, link(s)) for model, s in models.items() if s.tally.cases}
    if not totals and any(series.run.episodes for series in models.values()):
        return []
    if not facets:
        return [Column("", "Accuracy", totals)]
    rows = list(zip(*([value or UNTAGGED for value in f.values] for f in facets), strict=True))
    cells = {
        model: cells_of(rows, series.outcomes, series.tasks) for model, series in models.items()
    }
    entries: dict[tuple[str, ...], dict[str, Entry]] = defaultdict(dict)
    for model, own in cells.items():
        for values, tally in own.items():
            entries[values][model] = Entry(tally, link(models[model], values))
    count = len(tagged(entries))
    means = {
        model: replace(total, mean=mean_over(cells[model]))
        for model, total in totals.items()
        if 0 < len(tagged(cells[model])) == count
    }
    order = sorted(entries, key=lambda cell: list(map(list.index, (f.names for f in facets), cell)))
    return [
        *(Column("".join(values[:-1]), values[-1], entries[values]) for values in order),
        Column("Average", "cases", totals),
        Column(
            "Average", cells_name(count, list(map(_name, facets))) + _whose(lineup, facets), means
        ),
    ]


def _whose(lineup: Lineup, facets: Sequence[Facet]) -> str:
    """The logs whose tags make the cells, where some run would have other cells by its own."""
    lent = (facet for facet in facets if 0 < len(facet.runs) < len(lineup.runs))
    names = dict.fromkeys(lineup.runs[facet.runs[0]].about.name for facet in lent)
    return f" (as in {' and '.join(names)})" if names else ""


def _link(series: Series, replay: str) -> str:
    return f"{replay}#{urlencode({'readout': series.key})}"


def _success_columns(models: dict[str, Series], replay: str) -> list[Column]:
    totals, means = {}, {}
    for model, series in models.items():
        total = success_tally(series.run.episodes)
        if total.cases and series.readout == series.run.about.main_readout:  # No other one acted.
            totals[model] = Entry(total, _link(series, replay), of_episodes=True)
            if (mean := mean_score(series.run)) is not None:
                means[model] = replace(totals[model], mean=mean)
    if not any(series.run.episodes for series in models.values()):
        return []
    is_offline = any(series.run.rule for series in models.values())
    return [
        Column(
            "", "Episodes with every step right" if is_offline else "Episodes that succeed", totals
        ),
        *[Column("", MEAN_SCORE, means)] * bool(means),
    ]


def _over_runs(columns: Sequence[Column], rows: Rows) -> list[Column]:
    """The columns with an entry for each row. It has none where one of its runs lacks one."""
    return [
        replace(
            column,
            entries={
                model: Entry.over({name: column.entries[name] for name in runs})
                for model, runs in rows.items()
                if runs.keys() <= column.entries.keys()
            },
        )
        for column in columns
    ]


def _pass_columns(rows: Rows, replay: str) -> list[Column]:
    """pass@k over all the episodes of each model, where some model has several runs."""
    is_offline = any(series.run.rule for runs in rows.values() for series in runs.values())
    if is_offline or all(len(runs) == 1 for runs in rows.values()):
        return []
    pooled = {
        model: success_tally([each for series in runs.values() for each in series.run.episodes])
        for model, runs in rows.items()
    }
    tries = {model: tries_shown(total.task_totals) for model, total in pooled.items()}
    links = {model: _link(next(iter(runs.values())), replay) for model, runs in rows.items()}
    return [
        Column(
            "",
            f"pass@{k}",
            {
                model: Entry(total, links[model], pass_at(total.task_totals, k), of_episodes=True)
                for model, total in pooled.items()
                if k <= max(tries[model], default=0)
            },
        )
        for k in sorted(set().union(*tries.values()))
    ]


def _repeats_notes(rows: Rows) -> list[str]:
    if all(len(runs) == 1 for runs in rows.values()):
        return []
    counts = "; ".join(f"{model} {len(runs)}" for model, runs in rows.items())
    notes = [f"Mean ± sample standard deviation over each model’s runs ({counts})."]
    if any(s.run.episodes and not s.run.rule for runs in rows.values() for s in runs.values()):
        notes.append(
            "pass@k is the chance that a task succeeds in at least one of k tries. "
            "It is given only where every task has at least two results, and k of them."
        )
    return notes


def _averages_note(columns: Sequence[Column]) -> list[str]:
    note = "The average over cases weighs every case alike, and that over cells every column."
    return [note] if any(column.group.endswith("Average") for column in columns) else []


def _rule_notes(lineup: Lineup) -> list[str]:
    """The rule stands in the notes too, as a CSV file has no caption."""
    if not (runs := [run for run in lineup.runs if run.rule]):
        return []
    counts = " or ".join(dict.fromkeys(f"{len(steps_of(run)):,}" for run in runs))
    notes = (note for run in runs for note in step_figure_notes(run))
    return [f"The {runs[0].rule} rule judges {counts} logged steps.", *dict.fromkeys(notes)]


def _notes(lineup: Lineup, facets: Sequence[Facet]) -> list[str]:
    has_episode_column = facets or any(
        not run.rule or "episode" in metrics_of(run) for run in lineup.runs
    )
    said = notes_on_all(lineup.runs) if has_episode_column else []
    notes = [*_rule_notes(lineup), *said]
    rows = [row for row in zip(*(s.scored for s in lineup.series), strict=True) if any(row)]
    if (shared := sum(map(all, rows))) < len(rows):
        sizes = {series.name: f"{len(series.run.scored):,}" for series in lineup.series}
        own = "; ".join(f"{name} {size}" for name, size in sizes.items())
        own = own if len(set(sizes.values())) > 1 else f"{len(lineup.runs[0].scored):,} each"
        notes.append(f"Each model is scored on its own cases ({own}); all share {shared:,}.")
    for facet in facets:
        if facet.tag is None and facet.label != TARGET_SIZE:
            notes.append(f"The cases are divided by {facet.label}.")
        if 0 < len(facet.runs) < len(lineup.runs):
            source = lineup.runs[facet.runs[0]].about.name
            notes.append(f"A case’s {_name(facet)} is taken from the log of {source}.")
        for series in lineup.series:
            if placed := sum(series.scored[row] is not None for row in facet.by_screenshot):
                notes.append(
                    f"Unpaired cases of {series.name} ({placed:,}) count under the "
                    f"{_name(facet)} of their screenshot."
                )
        if lacking := sum(
            v == UNTAGGED and not case.unscored
            for v, case in zip(facet.values, lineup.rows, strict=True)
        ):
            notes.append(
                f"Cases without a known {_name(facet)} ({lacking:,}) stand under {UNTAGGED}, "
                "which counts in the average over cases only."
            )
    return notes
