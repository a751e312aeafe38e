"""Tables as LaTeX, and any text as LaTeX that prints it, under every engine."""

import re
import unicodedata
from collections.abc import Sequence

SPELT = {
    **{special: f"\\{special}" for special in "#$%&_{}"},
    **{opener: f"{{{opener}}}" for opener in "[]*"},  # After `\\`, they would be its options.
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\texttt{\char18}",
    "’": "'",
    "\u2018": "{`}",
    "“": "{``}",
    "”": "{''}",
    "–": "{--}",
    "—": "{---}",
    "−": "$-$",
    "…": r"\dots{}",
    "×": r"$\times$",
    "±": r"$\pm$",
    "†": r"\dag{}",
    "ß": r"\ss{}",
    "ø": r"\o{}",
    "ł": r"\l{}",
}
ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))
NOT_PLAIN = re.compile(r"-(?=-)|[^-A-Za-z0-9 .,:;/()]")
LINE_LETTERS = 44
"""A longer cell is set as a paragraph, as one wide column would shrink the whole table."""
LETTER_EMS = 0.55


def latex_table(
    caption: str, alignment: str, head: Sequence[str], rows: Sequence[str], notes: str
) -> str:
    """A float that shrinks to fit the page. `caption` and `notes` are text, the rest is LaTeX."""
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}",
        r"\begin{table*}[t]",
        r"\centering\small\setlength{\tabcolsep}{4pt}",
        rf"\caption{{{latex_text(caption)}}}\smallskip",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        *head,
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}}",
        *[rf"\par\smallskip{{\footnotesize\raggedright {latex_text(notes)}\par}}"] * bool(notes),
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"


def latex_row(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def latex_cell(text: str) -> str:
    if len(text) <= LINE_LETTERS:
        return latex_text(text)
    longest_word = max(map(len, text.split()), default=0)
    ems = LETTER_EMS * min(max(LINE_LETTERS, longest_word), 4 * LINE_LETTERS)
    return rf"\parbox[t]{{{ems:.0f}em}}{{\raggedright {latex_text(text)}\strut}}"


def latex_height(text: str) -> int:
    """The lines that a cell may take. A letter beyond ASCII may print as its code."""
    return 1 if len(text) <= LINE_LETTERS else 1 + len(ascii(text)) // LINE_LETTERS


def latex_text(text: str) -> str:
    letters = unicodedata.normalize("NFC", " ".join(text.split()))
    return NOT_PLAIN.sub(lambda found: "-{}" if found[0] == "-" else _letter(found[0]), letters)


def _letter(letter: str) -> str:
    if letter in SPELT or " " <= letter <= "~":
        return SPELT.get(letter, letter)
    parts = unicodedata.normalize("NFD", letter)
    base, marks = parts[0], parts[1:]
    if base.isascii() and base.isalpha() and (accent := ACCENTS.get(marks)):
        return f"\\{accent}{{{base}}}"
    code = f"{{[U+{ord(letter):04X}]}}"
    # pdfLaTeX stops at a letter that it has no font for. XeLaTeX and LuaLaTeX take any.
    return rf"\ifdefined\Umathcode {letter}\else{code}\fi{{}}" if letter.isprintable() else code
