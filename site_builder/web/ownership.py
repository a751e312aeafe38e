"""Which files of a built site are still the builder's, to keep, replace or delete."""

import posixpath
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from site_builder.system.storage import file_sha256
from site_builder.web.manifest import Manifest

HASH_IN_NAME = re.compile(
    r"(?:assets|pointer)/[^/]+\.([0-9a-f]{10})\.\w+|screenshots/([0-9a-f]{20})\.\w+"
)
DERIVED = re.compile(r"derived/[0-9a-f]{20}-[\w-]+\.(jpg|png)")

# A manifest of format 1 has no hashes, so its word counts only for what that version could write.
FORMAT_1_PAGE = re.compile(
    r"((apps-)?(screenshot-demo|failures|compare|cutoffs)"
    r"|index|notice|method|review|image-action-demo|pointer-demo)\.html"
)
FORMAT_1_PAGE_MARK = re.compile(rb'<link rel="stylesheet" href="assets/site\.[0-9a-f]{10}\.css">')
FORMAT_1_DATA = re.compile(
    r"data/(apps-)?run-\d+/(run\.json|cases\.jsonl|NOTICE\.txt|LICENSE\.txt)"
    r"|data/(arrow-mlp|arrow-reader|open-apps|pointer|pointer-icons|review)/"
    r"(history|predictions|protocol|receipt|review|summary|timings|weights|tune-logits"
    r"|tune-views|test-views)\.(json|npz|safetensors)"
    r"|data/browser-check\.json|pointer/(apache-2\.0|onnxruntime-mit)\.txt"
)


def is_named_by_content(name: str) -> bool:
    """Whether a file's name follows from its content, so that other bytes in it are damage."""
    return bool(HASH_IN_NAME.fullmatch(name) or DERIVED.fullmatch(name))


def unchanged_files(site: Path, manifest: Manifest) -> dict[str, str]:
    """The hash of each listed file that is as the builder left it."""
    found = {name: file_sha256(path) for name, path in _own_files(site, manifest.files).items()}
    if manifest.format == 1:
        return {name: sha for name, sha in found.items() if _fits_format_1(site, name, sha)}
    return {
        name: sha
        for name, sha in found.items()
        if sha in (manifest.sha256.get(name), manifest.outgoing.get(name))
    }


def is_own_file(site: Path, name: str) -> bool:
    """Whether `name` is a file with no link on the way to it. `site` must be resolved."""
    return name in _own_files(site, [name])


def _own_files(site: Path, names: Iterable[str]) -> dict[str, Path]:
    is_direct = cache(lambda folder: (site / folder).resolve() == site / folder)
    paths = {name: site / name for name in names if is_direct(posixpath.dirname(name))}
    return {name: path for name, path in paths.items() if path.is_file() and not path.is_symlink()}


def _fits_format_1(site: Path, name: str, sha: str) -> bool:
    if named := HASH_IN_NAME.fullmatch(name):
        return sha.startswith(named[1] or named[2])
    if FORMAT_1_PAGE.fullmatch(name):
        return bool(FORMAT_1_PAGE_MARK.search((site / name).read_bytes()))
    return bool(DERIVED.fullmatch(name) or FORMAT_1_DATA.fullmatch(name))
