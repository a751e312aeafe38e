"""The live pointer through its real page, beside the Python pointer, on the development cases.

`python -m benchmarks.live_pointer N` takes only N screenshots, evenly spread. A built site's
folder after N, such as an earlier version's, has its first answers timed in turn with this one's.
"""

import math
import os
import re
import sys
import time
from collections import defaultdict
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory
from threading import Event, Thread

import numpy as np
from PIL import Image
from playwright.sync_api import Browser, Page

from site_builder.analysis.outcomes import lands_in
from site_builder.core.geometry import Point
from site_builder.core.run import Case
from site_builder.formats.options import LogOptions
from site_builder.models.method.pointer import Pointer
from site_builder.models.small.backbone import Screen, small_pointer
from site_builder.models.small.trained import trained_pointer
from site_builder.recording.cases import read_cases
from site_builder.showcase.build import build_site
from site_builder.showcase.checks.pointer import SAME_CLICK_PX, Click, ask
from site_builder.showcase.pages.pointer import PATH
from site_builder.showcase.pointer_files import fetch_files
from site_builder.system.browser import chromium
from site_builder.system.resources import ARTIFACTS, ROOT
from site_builder.web.server import serving

DEV = ROOT.parent / "shared" / "screenspot" / "dev"
FULL_HD = (1920, 1080)
TIMED_SCREENSHOTS = 8
TYPING_SECONDS = 3
MEMORY_WINDOW = 20
# Timed in the page. A first answer counts from the picture's arrival, as reading starts there.
STOPWATCH = """() => {
  const output = document.querySelector("#click");
  let began;
  const begin = () => { began ??= performance.now(); };
  document.querySelector("#chooser").addEventListener("input", begin);
  document.addEventListener("submit", () => { begin(); window.asked = performance.now(); }, true);
  new MutationObserver(() => {
    if (!output.dataset.x) return;
    window.waited = (performance.now() - window.asked) / 1000;
    [window.seconds, began] = [(performance.now() - began) / 1000, undefined];
  }).observe(output, { attributeFilter: ["data-x"] });
  window.stalls = [0];
  new PerformanceObserver((tasks) => stalls.push(...tasks.getEntries().map((t) => t.duration)))
    .observe({ type: "longtask" });
}"""


@dataclass
class Trial:
    clicks: list[Click] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)


class Memory(Thread):
    """Of all the browser's processes, with shared pages counted once. Needs Linux."""

    def __init__(self, browser: Browser) -> None:
        super().__init__(daemon=True)
        listed = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")
        self.files = [Path(f"/proc/{p['id']}/smaps_rollup") for p in listed["processInfo"]]
        self.peak, self.stopped = 0.0, Event()

    def megabytes(self) -> float:
        kibibytes = 0
        for file in self.files:
            with suppress(FileNotFoundError, ProcessLookupError):  # Idle processes end.
                kibibytes += int(re.search(r"Pss: +(\d+)", file.read_text())[1])
        return kibibytes * 1024 / 1e6

    def run(self) -> None:
        while not self.stopped.wait(0.5):
            self.peak = max(self.peak, self.megabytes())


def main(screenshots: int | None = None, other_site: Path | None = None) -> None:
    if not DEV.is_dir():
        print("Skipped: the development cases are not beside the checkout.")
        return
    run, files = read_cases(DEV / "cases.jsonl", DEV / "images", LogOptions())
    groups = defaultdict(list)
    for case in run.cases:
        groups[files[case.image]].append(case)
    chosen = {path: groups[path] for path in spread(list(groups), screenshots or len(groups))}
    fetch_files()
    pointer = small_pointer(trained_pointer(ARTIFACTS))
    with TemporaryDirectory() as scratch, chromium() as browser, ExitStack() as servers:
        site = Path(scratch, "site")
        build_site(site, offline=True)
        page = loaded_page(browser, site, servers.enter_context(serving(site)))
        agreement_and_memory(page, pointer, chosen, Memory(browser))
        pages = {"this page": page}
        if other_site:
            print(f"The page in {other_site}:")
            address = servers.enter_context(serving(other_site))
            pages["the other page"] = loaded_page(browser, other_site, address)
            # The browser optimises code as it runs, and this page has had its practice.
            for path, group in chosen.items():
                in_page(pages["the other page"], path, group[:1])
        first_answers(pages, pointer, chosen, Path(scratch))
        print(f"Longest task on the page's thread: {page.evaluate('Math.max(...stalls)')} ms")


def spread(paths: list[Path], count: int) -> list[Path]:
    return list(dict.fromkeys(paths[index * len(paths) // count] for index in range(count)))


def loaded_page(browser: Browser, site: Path, address: str) -> Page:
    page, requested = browser.new_page(), set()
    page.on("request", lambda request: requested.add(request.url))
    page.goto(address + PATH)
    page.evaluate(STOPWATCH)
    ask(page, page.input_value("#instruction"))
    names = [url.removeprefix(address) for url in requested if url.startswith(address)]
    sizes = [(site / name).stat().st_size / 1e6 for name in names]
    print(f"Download: {sum(sizes):.1f} MB in {len(sizes)} files; the largest {max(sizes):.1f} MB")
    print(f"Workers: {len(page.workers)}")
    return page


def agreement_and_memory(
    page: Page, pointer: Pointer[Screen], groups: dict[Path, list[Case]], memory: Memory
) -> None:
    ours, theirs, further, held = [], [], [], []
    memory.start()
    for path, group in groups.items():
        trial = in_page(page, path, group)
        ours += trial.clicks
        further += trial.seconds[1:]
        held.append(memory.megabytes())
        theirs += in_python(pointer, path, group).clicks
    memory.stopped.set()

    cases = [case for group in groups.values() for case in group]
    pairs = list(zip(ours, theirs, strict=True))
    same = sum(math.dist(a.point, b.point) <= SAME_CLICK_PX for a, b in pairs)
    print(f"Same click within {SAME_CLICK_PX} px: {same}/{len(cases)} ({same / len(cases):.1%})")
    print(f"Same decision to decline: {sum(a.declined == b.declined for a, b in pairs)}")
    for name, clicks in (("page", ours), ("Python", theirs)):
        hits = [lands_in(case.target, c.point) for case, c in zip(cases, clicks, strict=True)]
        print(f"Best point in the target, {name}: {sum(hits)}/{len(hits)} ({fmean(hits):.1%})")
    if further:
        print(
            f"Further instructions ({len(further)}): median {1000 * median(further):.0f} ms, "
            f"slowest {1000 * max(further):.0f} ms"
        )
    step = min(MEMORY_WINDOW, math.ceil(len(held) / 4))
    means = (f"{fmean(held[at : at + step]):.0f}" for at in range(0, len(held), step))
    print(f"Memory: peak {memory.peak:.0f} MB; mean over each {step} screenshots", *means)


def first_answers(
    pages: dict[str, Page], pointer: Pointer[Screen], groups: dict[Path, list[Case]], scratch: Path
) -> None:
    """On wide screenshots brought to 1080p. They take turns, so all meet the same load."""
    wide = [path for path in groups if Image.open(path).width > Image.open(path).height]
    seconds, waits = defaultdict(list), defaultdict(list)
    for path in spread(wide, TIMED_SCREENSHOTS):
        scaled = scratch / f"1080p-{path.name}"
        Image.open(path).convert("RGB").resize(FULL_HD).save(scaled, "PNG")
        for name, page in pages.items():
            seconds[name] += in_page(page, scaled, groups[path][:1]).seconds
            waits[name].append(page.evaluate("waited"))
        typed = scaled.with_stem("typed-" + scaled.stem)
        typed.hardlink_to(scaled)
        in_page(pages["this page"], typed, groups[path][:1], TYPING_SECONDS)
        waits[f"this page, after {TYPING_SECONDS} s of typing"].append(
            pages["this page"].evaluate("waited")
        )
        pointer.backbone.embedder.embed.cache_clear()
        seconds["Python"] += in_python(pointer, scaled, groups[path][:1]).seconds
    ours = seconds.pop("this page")
    print(f"First answer at 1080p, mean of {len(ours)}: {fmean(ours):.2f} s")
    for name, theirs in seconds.items():
        print(f"  {sum(ours) / sum(theirs):.2f} of {name}'s {fmean(theirs):.2f} s")
    for name, waited in waits.items():
        print(f"From Enter, on {name}: {fmean(waited):.2f} s")
    print(f"Load: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


def in_page(page: Page, path: Path, cases: list[Case], typing_seconds: float = 0) -> Trial:
    page.set_input_files("#chooser", path)
    page.locator("#picture-caption", has_text=path.name).wait_for()
    page.wait_for_timeout(1000 * typing_seconds)
    trial = Trial()
    for case in cases:
        trial.clicks.append(ask(page, case.instruction))
        trial.seconds.append(page.evaluate("seconds"))
    return trial


def in_python(pointer: Pointer[Screen], path: Path, cases: list[Case]) -> Trial:
    image, trial = Image.open(path).copy(), Trial()
    start = time.perf_counter()
    screen = pointer.backbone.encode(image)
    for case in cases:
        answer = pointer.answer(screen, case.instruction)
        point = Point(*np.multiply(answer.readouts["verified"], image.size))
        trial.clicks.append(Click(point, answer.confidence < pointer.decline_below))
        trial.seconds.append(time.perf_counter() - start)
        start = time.perf_counter()
    return trial


if __name__ == "__main__":
    main(*(kind(given) for kind, given in zip((int, Path), sys.argv[1:], strict=False)))
