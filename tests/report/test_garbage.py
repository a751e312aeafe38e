"""A build seldom looks for reference cycles, so none may hold a screenshot."""

import gc
import json
import tracemalloc

import numpy as np
from PIL import Image

from site_builder.formats.options import LogOptions
from site_builder.formats.reading import read_any
from site_builder.report.gallery import gather_screenshots
from site_builder.system.garbage import rare_collections
from site_builder.web.writer import writing_site


def test_published_and_damaged_screenshots_leave_memory_at_once(tmp_path):
    images, log = tmp_path / "images", tmp_path / "log.jsonl"
    images.mkdir()
    noise = Image.fromarray(np.random.default_rng(0).integers(256, size=(600, 900, 3), dtype="u1"))
    for suffix in ("png", "jpg", "webp", "gif", "bmp"):
        noise.save(images / f"whole.{suffix}")
        (images / f"cut.{suffix}").write_bytes((images / f"whole.{suffix}").read_bytes()[:-9999])
    row = {"instruction": "Save", "box": [10, 10, 50, 50], "click": [20, 20]}
    log.write_text("\n".join(json.dumps(row | {"image": file.name}) for file in images.iterdir()))
    run, usual = read_any(log, LogOptions()), gc.get_threshold()

    with rare_collections(), writing_site(tmp_path / "site", []) as writer:
        tracemalloc.start()
        gallery, _ = gather_screenshots(writer, [run], images, offline=True, compact=False)
        largest = max(trace.size for trace in tracemalloc.take_snapshot().traces)
        tracemalloc.stop()

    assert sum(bool(gallery.picture(case)) for case in run.cases) == 5
    assert largest < min(file.stat().st_size for file in images.iterdir())
    assert gc.get_threshold() == usual
