"""Classic scripts from ES modules and from data, because `file://` loads neither directly."""

import json
import os
import re
from pathlib import Path
from typing import Any

from site_builder.system.resources import STATIC
from site_builder.system.storage import compact_json

SOURCES = STATIC / "js"
IMPORT = re.compile(r'^import (\{[^}]*\}) from "(\.[^"]+)";\n', re.MULTILINE)
JSON_IMPORT = re.compile(
    r'^import (\w+) from "(\.[^"]+\.json)" with \{ type: "json" \};\n', re.MULTILINE
)
EXPORT = re.compile(r"^export ((?:async )?(?:function\*?|class|const) (\w+))", re.MULTILINE)
OTHER_MODULE_SYNTAX = re.compile(r"^(?:import|export)\b.*", re.MULTILINE)


def bundle(entry: str) -> bytes:
    """Join `static/js/<entry>` and all that it imports. Each module keeps its own scope."""
    modules: dict[str, str] = {}
    _add_module(SOURCES / entry, modules)
    return f'"use strict";\n{{\nconst modules = {{}};\n{"".join(modules.values())}}}\n'.encode()


def data_script(value: Any) -> bytes:
    """A script that hands `value` to `static/js/data.js`."""
    return (
        f"document.currentScript.data = JSON.parse({json.dumps(compact_json(value))});\n".encode()
    )


def _add_module(path: Path, modules: dict[str, str]) -> str:
    name = Path(os.path.normpath(path)).relative_to(SOURCES).as_posix()
    if name in modules:
        return name
    source = path.read_text(encoding="utf-8")
    if path.suffix == ".json":
        modules[name] = f'modules["{name}"] = {compact_json(json.loads(source))};\n'
        return name

    def resolve_import(match: re.Match[str]) -> str:
        imported = _add_module(path.parent / match[2], modules)
        return f'const {match[1].replace(" as ", ": ")} = modules["{imported}"];\n'

    source = JSON_IMPORT.sub(resolve_import, IMPORT.sub(resolve_import, source))
    exports = ", ".join(match[2] for match in EXPORT.finditer(source))
    source = EXPORT.sub(r"\1", source)
    if unsupported := OTHER_MODULE_SYNTAX.search(source):
        raise ValueError(f"{name}: use named imports and exports only, not: {unsupported[0]}")
    modules[name] = f'modules["{name}"] = (() => {{\n{source}return {{ {exports} }};\n}})();\n'
    return name
