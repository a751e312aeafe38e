"""Tables of figures: shown on a page, and exported as CSV, Markdown and LaTeX."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from site_builder.analysis.accuracy import Tally
from site_builder.web.latex import latex_cell, latex_height, latex_row, latex_table

EXACT = ""
"""The style of a number whose every digit matters, on the page and in a file."""
FORMULA_START = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")  # noqa: RUF001
MARKDOWN_SYNTAX = re.compile(r"([\\`*_\[\]<>|~&$#!])")
LATEX_LINES = 36
"""The lines of a table that fit on a page of a paper."""
ROWS_WITH_NOTES = 100
"""The rows of a CSV file that repeat its notes, which would otherwise swell a long one."""

Fields = Mapping[str, str | float | None]


@dataclass(frozen=True)
class Cell:
    value: str | float | Tally | None
    link: str | None = None
    style: str = ","
    """How a number is shown, as a format specification."""
    parts: Fields | None = None
    """The figures within its text, by name. In CSV each takes a column, in the text's place."""

    @property
    def text(self) -> str:
        value = self.value
        if isinstance(value, Tally):
            counts = f"{value.hits:,}/{value.cases:,}"
            alone = f"{counts}, {value.accuracy:.1%}" + f"; {value.note}" * bool(value.note)
            return counts if value.interval else alone
        if value is None or isinstance(value, str):
            return "–" if value is None else value
        if self.style == EXACT:  # With a plain minus, so that it can be pasted into a filter.
            return str(value).removesuffix(".0")
        return format(value, self.style).replace("-", "−", value < 0)

    @property
    def tally(self) -> Tally | None:
        """Its tally, if that has an interval to draw. Otherwise its text says all."""
        return self.value if isinstance(self.value, Tally) and self.value.interval else None

    def fields(self, among_figures: bool) -> Fields:
        """What CSV holds of it, by the words that follow its column's name."""
        value = self.value
        if self.parts is not None:
            return self.parts
        if isinstance(value, Tally):  # A spreadsheet would read 3/6 as a date.
            low, high = (end and round(end, 6) for end in value.interval or (None, None))
            counts = {"hits": value.hits, "cases": value.cases}
            shares = {"accuracy": round(value.accuracy, 6), "95% low": low, "95% high": high}
            return {**counts, **shares, **({"fates": value.note} if value.note else {})}
        if isinstance(value, str):
            return {"note" if among_figures else "": value}
        if isinstance(value, float) and self.style != EXACT:
            value = float(f"{value:.6g}")
        return {} if value is None else {"": value}


@dataclass(frozen=True)
class Table:
    """A table of figures. The first cell of a row names the row."""

    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[str] = ()
    """Notes that stay with the figures, on the page and in every copy."""

    def _holds(self, column: int, kind: type | tuple[type, ...]) -> bool:
        return any(isinstance(row[column].value, kind) for row in self.rows)

    @property
    def numeric(self) -> list[bool]:
        return [self._holds(column, (int, float)) for column in range(len(self.columns))]

    def _csv_columns(self, column: int) -> list[list[str | float | None]]:
        """The columns that one column becomes, each with its heading. None mixes in text."""
        has_figures = self._holds(column, (int, float, Tally))
        cells = [row[column].fields(has_figures) for row in self.rows]
        parts = dict.fromkeys(part for cell in cells for part in cell) or {"": None}
        return [
            [f"{self.columns[column]} {part}".strip(), *(cell.get(part) for cell in cells)]
            for part in sorted(parts, key=lambda part: part == "note")
        ]

    def csv(self, benchmark: str | None = None) -> bytes:
        columns = [each for at in range(len(self.columns)) for each in self._csv_columns(at)]
        count = len(self.rows)
        if benchmark:
            columns.append(["Benchmark", *[benchmark] * count])
        if notes := " ".join(self.notes):
            columns.append(["Notes", *(notes * (at < ROWS_WITH_NOTES) for at in range(count))])
        file = io.StringIO()
        csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(
            map(_inert, line) for line in zip(*columns, strict=True)
        )
        return file.getvalue().encode("utf-8-sig")  # Excel needs the mark to read UTF-8.

    def markdown(self, most_rows: int, benchmark: str | None = None) -> str:
        def line(texts: Sequence[str]) -> str:
            return markdown_row(list(map(markdown_text, texts)))

        rule = "".join("|--:" if numeric else "|---" for numeric in self.numeric)
        rows = (line([_spelt_out(cell) for cell in row]) for row in self.rows[:most_rows])
        # The caption is in Pandoc's form, which reads well elsewhere too.
        caption = f"Table: {markdown_text(self._full_caption(most_rows, benchmark))}"
        notes = ["", markdown_text(" ".join(self.notes))] if self.notes else []
        return "\n".join([caption, "", line(self.columns), f"{rule}|", *rows, *notes])

    def latex(self, most_rows: int, benchmark: str | None = None) -> str:
        """One float, or several where the rows would run off a page."""
        floats: list[list[str]] = [[]]
        height = 0
        for row in self.rows[:most_rows]:
            texts = [_spelt_out(cell) for cell in row]
            lines = max(map(latex_height, texts))
            if floats[-1] and height + lines > LATEX_LINES:
                floats.append([])
                height = 0
            floats[-1].append(latex_row(list(map(latex_cell, texts))))
            height += lines
        caption, notes = self._full_caption(most_rows, benchmark), " ".join(self.notes)
        alignment = "".join("r" if numeric else "l" for numeric in self.numeric)
        head = [latex_row(list(map(latex_cell, self.columns)))]
        return "\n".join(
            latex_table(caption + ", continued" * bool(at), alignment, head, rows, notes)
            for at, rows in enumerate(floats)
        )

    def _full_caption(self, most_rows: int, benchmark: str | None) -> str:
        caption = f"{benchmark}: {self.caption}" if benchmark else self.caption
        if len(self.rows) > most_rows:
            caption += f" (the first {most_rows:,} of {len(self.rows):,} rows)"
        return caption


def markdown_row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"


def markdown_text(text: str) -> str:
    return MARKDOWN_SYNTAX.sub(r"\\\1", " ".join(text.split()))


def _inert(value: str | float | None) -> str | float | None:
    """Text that a spreadsheet would run as a formula gets the apostrophe that keeps it text."""
    return f"'{value}" if isinstance(value, str) and FORMULA_START.match(value) else value


def _spelt_out(cell: Cell) -> str:
    if tally := cell.tally:
        figure = f"{cell.text}, {tally.accuracy:.1%}"
        if interval := tally.interval:
            figure += f" ({interval[0] * 100:.1f}–{interval[1]:.1%})"
        return f"{figure}; {tally.note}" if tally.note else figure
    return cell.text
