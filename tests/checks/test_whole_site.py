"""`site-builder check` on the project's own site, in a font wider than most visitors have."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from xml.sax.saxutils import escape

from site_builder.checks.record import RECORD, CheckRecord
from site_builder.system.storage import read_record
from site_builder.web.manifest import MANIFEST


def only_dejavu(folder):
    """Settings under which Chromium finds no other font. Only Linux has such a thing."""
    if sys.platform != "linux":
        return {}
    files = subprocess.check_output(["fc-list", "-f", "%{file}\n"], text=True).splitlines()
    wide = [
        file
        for file in map(Path, files)
        if file.stem.removesuffix("-Bold") in ("DejaVuSans", "DejaVuSansMono")
    ]
    assert wide, "The DejaVu fonts are missing. `make test` installs them."
    folder.mkdir()
    for name, file in {file.name: file for file in wide}.items():
        (folder / name).symlink_to(file)
    place = escape(str(folder))
    (folder / "fonts.conf").write_text(
        f"<fontconfig><dir>{place}</dir><cachedir>{place}/cache</cachedir>"
        "<alias><family>monospace</family>"
        "<prefer><family>DejaVu Sans Mono</family></prefer></alias>"
        "<match><edit name='family' mode='append_last'><string>DejaVu Sans</string></edit></match>"
        "</fontconfig>"
    )
    return {"FONTCONFIG_FILE": str(folder / "fonts.conf")}


def test_the_whole_site_passes_its_check(live_site, tmp_path):
    # The manual's pages are alike, and `test_manual_pages.py` visits each of them once.
    site = shutil.copytree(live_site, tmp_path / "site")
    manifest = json.loads((site / MANIFEST).read_bytes())
    pages = manifest["pages"].items()
    manifest["pages"] = {n: kind for n, kind in pages if kind != "manual" or n == "manual-api.html"}
    (site / MANIFEST).write_text(json.dumps(manifest))
    command = [sys.executable, "-m", "site_builder", "check", site, "--out", tmp_path]
    settings = os.environ | only_dejavu(tmp_path / "fonts")
    result = subprocess.run(command, env=settings, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr

    pages = read_record(CheckRecord, tmp_path / RECORD).pages
    assert {"answered", "declined"} <= set(pages["pointer-demo.html"].states)
    assert pages["pointer-demo.html"].figures["requests_from_uploads"] == 0
    arrows = pages["image-action-demo.html"].figures
    assert arrows["decisions_matching_torch"] == arrows["pixel_hashes_matching"] == 800
    assert arrows["reader_answers_matching_torch"] == 1000
    assert max(arrows["largest_logit_difference"], arrows["reader_largest_logit_difference"]) < 1e-4
