"""A table of accuracies as papers print it: columns in groups, and each one's best in bold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from itertools import groupby
from statistics import fmean, stdev
from textwrap import wrap

from site_builder.analysis.accuracy import Tally
from site_builder.web.latex import latex_row, latex_table, latex_text
from site_builder.web.tables import Cell, Table, markdown_row, markdown_text

ABSENT = "–"
DAGGER = "†"
WIDEST_HEADING = 21
"""In letters. One wide column would shrink a whole table of LaTeX."""


@dataclass(frozen=True)
class Entry:
    tally: Tally
    link: str
    mean: float | None = None
    """A mean of accuracies, which is shown in place of the tally's accuracy."""
    of_episodes: bool = False
    runs: Mapping[str, "Entry"] = field(default_factory=dict)
    """The entries that it is the mean of, by their runs' names. They hold the tallies."""
    is_metric: bool = False
    """Whether `mean` is a benchmark's own figure, which has two decimals and no counts."""

    @classmethod
    def over(cls, runs: Mapping[str, "Entry"]) -> "Entry":
        first, *others = runs.values()
        mean = fmean(run.share for run in runs.values())
        return (
            cls(Tally(0, 0), first.link, mean, runs=runs, is_metric=first.is_metric)
            if others
            else first
        )

    @property
    def share(self) -> float:
        return self.tally.accuracy if self.mean is None else self.mean

    @property
    def figure(self) -> str:
        return self._percent(self.share)

    def _percent(self, share: float) -> str:
        return f"{100 * share:.{2 if self.is_metric else 1}f}"

    @property
    def text(self) -> str:
        return (
            self.figure if self.spread is None else f"{self.figure} ± {self._percent(self.spread)}"
        )

    @property
    def spread(self) -> float | None:
        """The sample standard deviation of its runs."""
        return stdev(run.share for run in self.runs.values()) if len(self.runs) > 1 else None

    @property
    def counts(self) -> str:
        if self.runs:
            return "; ".join(f"{name}: {run.counts_and_note}" for name, run in self.runs.items())
        hits = f"{self.tally.hits:,} of " if self.mean is None else ""
        return f"{hits}{self.tally.cases:,} {'episodes' if self.of_episodes else 'cases'}"

    @property
    def counts_and_note(self) -> str:
        return f"{self.counts}; {self.tally.note}" if self.tally.note else self.counts


@dataclass(frozen=True)
class Column:
    group: str
    """The heading that it shares with its neighbours, or nothing."""
    name: str
    entries: dict[str, Entry]
    """The column's entries, by model."""

    @property
    def title(self) -> str:
        return f"{self.group} {self.name}".strip()

    def text(self, model: str) -> str:
        return self.entries[model].text if model in self.entries else ABSENT

    def is_best(self, model: str) -> bool:
        """Whether a model has the best figure as printed, so that equal ones are both bold."""
        figures = {name: float(entry.figure) for name, entry in self.entries.items()}
        return len(figures) > 1 and figures.get(model) == max(figures.values())


@dataclass(frozen=True, repr=False)
class PaperTable:
    caption: str
    models: Sequence[str]
    columns: Sequence[Column]
    notes: Sequence[str] = ()
    caveats: Sequence[tuple[str, str]] = ()
    """Models, each with a sentence that qualifies its figures. A dagger leads to it."""
    doubts: Sequence[str] = ()
    """Warnings for the author, which no exported format holds."""
    benchmark: str | None = None
    """The one benchmark that its caption names, if it does."""

    def mark(self, model: str) -> str:
        return DAGGER if any(model == marked for marked, _ in self.caveats) else ""

    @property
    def footnotes(self) -> list[str]:
        """All that every format says below the figures."""
        return [*(f"{DAGGER} {said}" for _, said in self.caveats), *self.notes]

    @property
    def groups(self) -> list[tuple[str, int]]:
        """The upper headings with their widths, if there are any."""
        spans = groupby(column.group for column in self.columns)
        groups = [(name, len(list(span))) for name, span in spans]
        return groups if any(name for name, _ in groups) else []

    @property
    def plain(self) -> Table:
        """The same figures as a `Table`, with the counts."""
        said = [*(caveat for _, caveat in self.caveats), *self.notes]
        names: dict[str, None] = {}
        for model in self.models:
            entries = (column.entries[model] for column in self.columns if model in column.entries)
            names |= dict.fromkeys([model, *(run for entry in entries for run in entry.runs)])
        columns = [part for column in self.columns for part in _plain_columns(column)]
        rows = [
            [Cell(name), *(Cell(figures.get(name)) for _, figures in columns)] for name in names
        ]
        return Table(self.caption, ["Model", *(title for title, _ in columns)], rows, said)

    def csv(self) -> str:
        return self.plain.csv(self.benchmark).decode("utf-8-sig").replace("\r\n", "\n")

    def markdown(self) -> str:
        head = markdown_row([markdown_text(title) for title in self._titles()])
        rule = markdown_row(["---", *["--:"] * len(self.columns)])
        table = "\n".join([head, rule, *map(self.markdown_line, self.models)])
        notes = map(markdown_text, self.footnotes)
        return "\n\n".join([f"Table: {markdown_text(self.caption)}", table, *notes]) + "\n"

    def markdown_line(self, model: str) -> str:
        name = markdown_text(model) + self.mark(model)
        return markdown_row([name, *self._figures(model, "**{}**")])

    def latex(self) -> str:
        names = latex_row(["Model", *(_latex_heading(column.name) for column in self.columns)])
        return latex_table(
            self.caption,
            "l" + "r" * len(self.columns),
            [*self._latex_groups(), names],
            list(map(self.latex_line, self.models)),
            " ".join(self.footnotes),
        )

    def latex_line(self, model: str) -> str:
        figures = self._figures(model, r"\textbf{{{}}}", absent="--")
        name = latex_text(model + self.mark(model))
        return latex_row([name, *(text.replace("±", r"$\pm$") for text in figures)])

    def __repr__(self) -> str:
        return self.markdown() + "".join(f"\nWarning: {doubt}" for doubt in self.doubts)

    def _repr_html_(self) -> str:
        """What a notebook shows."""
        rows = ["".join(f"<th>{escape(title)}</th>" for title in self._titles())]
        for model in self.models:
            cells = "".join(f"<td>{text}</td>" for text in self._figures(model, "<b>{}</b>"))
            rows.append(f"<th>{escape(model)}{self.mark(model)}</th>{cells}")
        body = "".join(f"<tr>{row}</tr>" for row in rows)
        said = [*self.footnotes, *(f"Warning: {doubt}" for doubt in self.doubts)]
        notes = "".join(f"<p>{escape(note)}</p>" for note in said)
        return f"<table><caption>{escape(self.caption)}</caption>{body}</table>{notes}"

    def _titles(self) -> list[str]:
        return ["Model", *(column.title for column in self.columns)]

    def _figures(self, model: str, bold: str, absent: str = ABSENT) -> list[str]:
        return [
            (bold if column.is_best(model) else "{}").format(column.text(model))
            if model in column.entries
            else absent
            for column in self.columns
        ]

    def _latex_groups(self) -> list[str]:
        heads, rules, start = [""], "", 2
        for name, width in self.groups:
            heads.append(rf"\multicolumn{{{width}}}{{c}}{{{latex_text(name)}}}")
            rules += rf"\cmidrule(lr){{{start}-{start + width - 1}}}" if name else ""
            start += width
        return [latex_row(heads), rules] if rules else []


def _plain_columns(column: Column) -> list[tuple[str, Mapping[str, Tally | float | None]]]:
    """Each run's figure by its name and, where models have several runs, their mean and spread."""
    is_metric = any(entry.is_metric for entry in column.entries.values())
    title, scale = (f"{column.title} (%)", 100) if is_metric else (column.title, 1)
    means = {model: entry for model, entry in column.entries.items() if entry.runs}
    singles = {
        name: run.tally if run.mean is None else scale * run.mean
        for model, entry in column.entries.items()
        for name, run in (entry.runs or {model: entry}).items()
    }
    if not means:
        return [(title, singles)]
    return [
        (title, singles),
        (f"{title} mean", {model: scale * entry.share for model, entry in means.items()}),
        (f"{title} standard deviation", {m: scale * (e.spread or 0) for m, e in means.items()}),
    ]


def _latex_heading(name: str) -> str:
    lines = wrap(name, WIDEST_HEADING, break_long_words=False, break_on_hyphens=False)
    stacked = r" \\ ".join(map(latex_text, lines))
    return rf"\shortstack[r]{{{stacked}}}" if len(lines) > 1 else stacked
