"""The pages about the runs on each benchmark, and the site that consists of them alone."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

from site_builder.analysis.benchmarks import Benchmark, benchmarks_of
from site_builder.analysis.certificate import refuse_error_rate
from site_builder.analysis.lineup import Lineup, distinct
from site_builder.core.errors import InputError, first_few
from site_builder.core.privacy import public_runs, redacted
from site_builder.core.run import Run
from site_builder.core.seams import modules_in
from site_builder.images.fitting import fitted_to_files, may_need_fitting
from site_builder.images.folder import ImageFolder
from site_builder.images.sources import locate_screenshots
from site_builder.report import pages
from site_builder.report.gallery import (
    gather_screenshots,
    refuse_dropping_screenshots,
    with_hashed_steps,
)
from site_builder.report.paper_tables import (
    benchmarks_table,
    has_metrics,
    metrics_table,
    tags_table,
    usual_facets,
)
from site_builder.report.report import ERROR_RATES, Report
from site_builder.system.resources import DOCS, PACKAGE, STATIC, TEMPLATES
from site_builder.web.pages import Kind, Page, write_pages
from site_builder.web.writer import writing_site

OWN_INPUTS = (DOCS, PACKAGE, STATIC, TEMPLATES)

OVERVIEW = Kind("overview", "report/overview.html", "site_builder.checks.still_page", "tables.js")
BENCHMARKS = replace(OVERVIEW, name="benchmarks", template="report/benchmarks.html")
NOTICE = Kind("notice", "report/notice.html", "site_builder.checks.still_page")
PAGE_MODULES = sorted(modules_in(pages), key=lambda module: module.PLACE)
KINDS = (OVERVIEW, BENCHMARKS, NOTICE, *(module.KIND for module in PAGE_MODULES))


@dataclass(frozen=True)
class Built:
    warnings: list[str]
    size: int
    """Of the whole site, in bytes."""
    left_out: dict[str, list[str]] = field(default_factory=dict)
    """The names of the logs' "fields" and "settings" that were not published."""
    removed: int = 0
    """How many keys and home folders' names were taken out of text."""


def report_pages(report: Report) -> list[Page]:
    made = list(filter(None, (module.page(report) for module in PAGE_MODULES)))
    if report.rule:  # No step was played, so the steps say more than their episodes.
        made.sort(key=lambda page: page.kind.name == "episodes")
    shared = {"caveats": report.caveats}
    return [replace(p, context=p.context | shared, benchmark=report.benchmark) for p in made]


def build_report(
    runs: Sequence[Run],
    out: str | Path,
    *,
    images: str | Path | None = None,
    title: str | None = None,
    compact: bool = False,
    strict: bool = False,
    offline: bool = False,
    drop_screenshots: bool = False,
    error_rates: Sequence[float] = ERROR_RATES,
    keep: Sequence[str] = (),
) -> Built:
    """Build a site about `runs` alone."""
    for rate in error_rates:
        refuse_error_rate(rate)
    out, images = Path(out), Path(images) if images else None
    runs = _fitted_to_screenshots(runs, images)
    public = public_runs(runs, keep)
    benchmarks, partings = benchmarks_of(public.runs)
    title = redacted(title or _default_title(benchmarks))
    inputs = [*OWN_INPUTS, *filter(None, [images, *(run.source for run in runs)])]
    with writing_site(out, inputs) as writer:
        reports, warnings = [], []
        as_read = [[runs[at] for at in benchmark.positions] for benchmark in benchmarks]
        for benchmark, own, prefix in zip(benchmarks, as_read, _prefixes(benchmarks), strict=True):
            gallery, problems = gather_screenshots(
                writer, own, images, offline=offline, compact=compact
            )
            warnings += problems
            lineup, name = benchmark.lineup, benchmark.name if prefix else title
            facts = _kept_facts(lineup, public.kept)
            report = Report(writer, name or title, lineup, gallery, prefix, facts, error_rates)
            reports.append(replace(report, benchmark_name=benchmark.name))
        refuse_if_strict(warnings, strict)
        if not drop_screenshots:
            for report, own in zip(reports, as_read, strict=True):
                refuse_dropping_screenshots(writer, report.gallery, own, images)
        doubts = [*partings, *(_about(r, doubt) for r in reports for doubt in r.doubts)]
        caveats = [_about(report, caveat) for report in reports for caveat in report.caveats]
        write_pages(writer, title, _site_pages(benchmarks, reports, doubts), caveats)
    warnings += writer.warnings + doubts
    for report in reports:
        warnings += [
            f"{_about(report, score.name)}: its own verdicts disagree with the recomputed hits in "
            f"{len(score.disagreements):,} of {score.cases:,} cases, "
            f"which the Failures page opens: {first_few(score.disagreements)}"
            for score in report.scores
            if score.disagreements
        ]
    return Built(list(dict.fromkeys(warnings)), writer.size, public.left_out, public.removed)


def _site_pages(
    benchmarks: Sequence[Benchmark], reports: Sequence[Report], doubts: Sequence[str]
) -> list[Page]:
    runs = [run for report in reports for run in report.lineup.runs]
    notice = Page("notice.html", NOTICE, None, {"runs": runs})
    sections = list(map(_benchmark_pages, benchmarks, reports))
    if len(sections) == 1:
        return [*sections[0], notice]
    context = {
        "table": benchmarks_table(benchmarks, [report.replay for report in reports]),
        "overviews": [section[0] for section in sections],
        "doubts": doubts,
    }
    return [Page("index.html", BENCHMARKS, None, context), *chain(*sections), notice]


def _benchmark_pages(benchmark: Benchmark, report: Report) -> list[Page]:
    facets = usual_facets(report.slices)
    table = tags_table(benchmark, facets, report.replay)
    has_repeats = len(table.models) < len(report.series)
    metrics = metrics_table(benchmark) if has_metrics(report.lineup) else None
    is_shown = (has_repeats and not metrics) or (facets and any(s.cases for s in report.scores))
    context = {
        "report": report.without_repeats,
        "table": table if is_shown else None,
        "metrics": metrics,
        "caveats": report.caveats,
    }
    overview = Page("index.html", OVERVIEW, None, context, benchmark=report.benchmark)
    if not report.prefix:
        return [overview, *report_pages(report)]
    overview = replace(overview, path=f"{report.prefix}overview.html", label="Overview")
    return [replace(page, section=report.title) for page in (overview, *report_pages(report))]


def _prefixes(benchmarks: Sequence[Benchmark]) -> list[str]:
    if len(benchmarks) == 1:
        return [""]
    # A description changes as logs are added, and a page's address must not.
    names = (b.name if b.is_named else f"benchmark {n}" for n, b in enumerate(benchmarks, start=1))
    words = (re.findall("[a-z0-9]+", (name or "").lower()[:60]) for name in names)
    return [f"{slug}-" for slug in distinct(["-".join(own) or "benchmark" for own in words])]


def _default_title(benchmarks: Sequence[Benchmark]) -> str:
    if len(benchmarks) > 1:
        return f"Results on {len(benchmarks)} benchmarks"
    names = [run.about.name for run in benchmarks[0].lineup.runs]
    return " vs ".join(names) if len(names) <= 2 else f"{len(names)} runs compared"


def _about(report: Report, text: str) -> str:
    return f"{report.title}: {text}" if report.prefix else text


def _kept_facts(lineup: Lineup, kept: Sequence[str]) -> dict[str, list[tuple[str, str]]]:
    """A kept field may be no slice, so it shows beside its case."""
    rows = zip(lineup.ids, *lineup.aligned, strict=True) if kept else ()
    return {
        id: list(dict.fromkeys((t, c.tags[t]) for c in cases if c for t in kept if t in c.tags))
        for id, *cases in rows
    }


def _fitted_to_screenshots(runs: Sequence[Run], images: Path | None) -> list[Run]:
    """Fit the runs to their screenshots, as they may have been read without `images`."""
    folder = ImageFolder(images) if images else None
    runs = [with_hashed_steps(run, folder) for run in runs]
    return [
        fitted_to_files(run, locate_screenshots(run, folder, offline=True)[0])
        if any(map(may_need_fitting, run.cases))
        else run
        for run in runs
    ]


def refuse_if_strict(warnings: list[str], strict: bool) -> None:
    if warnings and strict:
        raise InputError("\n".join([*warnings, "--strict: the site was left as it was."]))
