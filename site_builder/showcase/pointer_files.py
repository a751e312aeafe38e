"""The live pointer's runtime and pretrained parts: fetched into the cache, and published."""

import base64
import gzip
import json
import shutil
from dataclasses import dataclass
from pathlib import Path

from site_builder.core.errors import DamagedError
from site_builder.models.small.pretrained import (
    RUNNING,
    pretrained_cache,
    pretrained_files,
    replacing_damaged,
)
from site_builder.system.npm import npm_folder, npm_package
from site_builder.system.resources import ROOT
from site_builder.system.storage import file_sha256, read_saved, sha256
from site_builder.web.writer import SiteWriter

RUNTIME = "onnxruntime-web"
PACKING_LEVEL = 4
"""The gzip level. Higher ones take much longer, and save little."""


@dataclass(frozen=True)
class Pinned:
    path: Path
    sha256: str

    def is_intact(self) -> bool:
        return self.path.is_file() and file_sha256(self.path) == self.sha256


@dataclass(frozen=True)
class Published:
    """A file for the page to download: `PublishedFile` in `static/js/pointer/downloads.js`."""

    address: str
    size: int
    integrity: str


def runtime_version() -> str:
    """The one whose types the scripts are checked against."""
    return str(json.loads(read_saved(ROOT / "package.json"))["devDependencies"][RUNTIME])


def fetch_files() -> None:
    """Fill the cache, and replace whatever is damaged in it."""
    runtime, folder = _runtime_files().values(), npm_folder(RUNTIME, runtime_version())
    if not all(file.is_intact() for file in runtime):
        damaged = (file.path for file in runtime if file.path.exists() and not file.is_intact())
        with replacing_damaged(next(damaged, None)):
            shutil.rmtree(folder, ignore_errors=True)
            npm_package(RUNTIME, runtime_version())
        if wrong := next((file for file in runtime if not file.is_intact()), None):
            shutil.rmtree(folder)
            raise DamagedError(
                f"The download of {wrong.path.name} does not match its pinned SHA-256."
            )
    pretrained_files()


def cached_files() -> dict[str, Pinned] | None:
    """The runtime and pretrained files by role, or None unless all have been fetched."""
    files = _runtime_files() | {
        role: Pinned(pretrained_cache() / part.file, part.sha256) for role, part in RUNNING.items()
    }
    return files if all(file.path.is_file() for file in files.values()) else None


def publish_cached(writer: SiteWriter, file: Pinned) -> Published:
    """The name holds the hash, so a rebuild need not read the file again."""
    if kept := _kept(writer, file.path.name, file.sha256):
        return kept
    content = read_saved(file.path)
    if sha256(content) != file.sha256:
        raise DamagedError(
            f"{file.path} does not match its pinned SHA-256. "
            "`make pointer` or `site-builder pointer` fetches it again."
        )
    return publish(writer, file.path.name, content)


def publish(writer: SiteWriter, name: str, content: bytes) -> Published:
    digest = sha256(content)
    if kept := _kept(writer, name, digest):
        return kept
    packed = gzip.compress(content, PACKING_LEVEL, mtime=0)
    return Published(writer.file(_address(name, digest), packed), len(packed), _integrity(digest))


def _kept(writer: SiteWriter, name: str, digest: str) -> Published | None:
    address = _address(name, digest)
    if not writer.keep(address):
        return None
    return Published(address, writer.kept_size(address), _integrity(digest))


def _address(name: str, digest: str) -> str:
    return f"pointer/{name}.{digest[:10]}.gz"


def _integrity(digest: str) -> str:
    return f"sha256-{base64.b64encode(bytes.fromhex(digest)).decode()}"


def _runtime_files() -> dict[str, Pinned]:
    folder = npm_folder(RUNTIME, runtime_version()) / "package" / "dist"
    return {
        "runtime": Pinned(
            folder / "ort.wasm.bundle.min.mjs",
            "51bd7168175767324ab0acfcfc4ca94a096a3826e3ebac9ccc4f195eb865f8dd",
        ),
        "wasm": Pinned(
            folder / "ort-wasm-simd-threaded.wasm",
            "4b884c203b0fa48d057be3332c65513ff85aa3c5bddd6946acc0fab7ecda001d",
        ),
    }
