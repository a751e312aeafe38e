"""The files that a page offers, named so that each still tells its benchmark once it is saved."""

import re
from dataclasses import dataclass

from site_builder.web.scripts import data_script
from site_builder.web.writer import SiteWriter

SUBJECT_BYTES, TITLE_BYTES = 80, 140
"""Together they stay below the 255 bytes that a file's name may have."""


@dataclass(frozen=True)
class Downloads:
    writer: SiteWriter
    benchmark: str | None
    heading: str
    """The title of the page's section or site, which stands in for a benchmark without a name."""

    def file_name(self, title: str, suffix: str) -> str:
        subject = _slug(self.benchmark or self.heading, SUBJECT_BYTES)
        own = _slug(title, TITLE_BYTES) or "figure"
        is_named = f"-on-{subject}-" in f"{own}-"
        return f"{own}.{suffix}" if is_named or not subject else f"{subject}-{own}.{suffix}"

    def link(self, title: str, suffix: str, text: str) -> dict[str, str]:
        """The attributes of a link that downloads `text`. See `static/js/save.js`."""
        stem = re.sub("[^a-z0-9]+", "-", title.lower())[:60].strip("-") or "figure"
        return {
            "href": self.writer.asset(f"{stem}.{suffix}", text.encode()),
            "download": self.file_name(title, suffix),
            "data-text": self.writer.asset(f"{stem}.{suffix}.js", data_script(text)),
        }


def _slug(text: str, most_bytes: int) -> str:
    words = re.sub(r"[\W_]+", "-", text.lower())
    return words.encode()[:most_bytes].decode(errors="ignore").strip("-")
