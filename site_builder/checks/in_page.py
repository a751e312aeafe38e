"""Calling the functions of `checks/scripts` in a page, whose Content-Security-Policy stays on."""

from functools import cache
from pathlib import Path

SCRIPTS = Path(__file__).parent / "scripts"


@cache
def page_function(file: str, name: str) -> str:
    """An expression for `page.evaluate` that calls one exported function."""
    source = (SCRIPTS / file).read_text(encoding="utf-8").replace("\nexport ", "\n")
    return f"(argument) => {{\n{source}\nreturn {name}(argument);\n}}"
