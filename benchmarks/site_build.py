"""How long the default site takes to rebuild, and what its pages weigh.

`python -m benchmarks.site_build CHECKOUT` times this checkout's rebuilds in turn with another's.
"""

import gzip
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from site_builder.system.browser import chromium
from site_builder.system.resources import ROOT
from site_builder.web.manifest import read_manifest
from site_builder.web.server import serving

IMAGES = ROOT.parent / "shared" / "screenspot" / "replay" / "images"
REBUILDS = 5


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        site = Path(folder)
        first, *rebuilds = (build(ROOT, site) for _ in range(1 + REBUILDS))
        print(f"First build {first:.2f} s; median rebuild {statistics.median(rebuilds):.2f} s")
        for name, weight in page_weights(site).items():
            print(f"{name}: {weight / 1000:.0f} kB gzipped, without screenshots")


def compare_with(other: Path) -> None:
    with tempfile.TemporaryDirectory() as our_site, tempfile.TemporaryDirectory() as their_site:
        turns = [
            (build(ROOT, Path(our_site)), build(other.resolve(), Path(their_site)))
            for _ in range(1 + REBUILDS)
        ]
    ours, theirs = map(statistics.median, zip(*turns[1:], strict=True))
    print(f"Median rebuild {ours:.2f} s, against {theirs:.2f} s: {ours / theirs:.2f} of the time")


def build(checkout: Path, site: Path) -> float:
    """The seconds that the checkout's own code takes to build its site."""
    source = ["--images", str(IMAGES)] if IMAGES.is_dir() else ["--offline"]
    command = [sys.executable, "-m", "site_builder", "build", "--out", str(site), *source]
    start = time.perf_counter()
    subprocess.run(command, cwd=checkout, check=True, capture_output=True)
    return time.perf_counter() - start


def page_weights(site: Path) -> dict[str, int]:
    """The gzipped size of all that Chromium requests for each page."""
    weights = {}
    with chromium() as browser, serving(site) as address:
        for name in read_manifest(site).pages:
            page = browser.new_page()
            page.goto(address + name, wait_until="networkidle")
            loaded = {request.url.removeprefix(address) for request in page.requests()}
            files = [site / file for file in loaded if not file.startswith("screenshots/")]
            weights[name] = sum(len(gzip.compress(file.read_bytes())) for file in files)
    return weights


if __name__ == "__main__":
    if sys.argv[1:]:
        compare_with(Path(sys.argv[1]))
    else:
        main()
