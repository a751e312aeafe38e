"""Templates compiled by earlier builds, which Jinja keeps in a private temporary folder."""

from pathlib import Path

import jinja2

from site_builder.system.storage import sha256


def compiled_templates(settings: Path) -> jinja2.BytecodeCache:
    """Jinja notices a changed template, but not a change to itself or to the `settings` module."""
    version = sha256(jinja2.__version__.encode() + settings.read_bytes())[:16]
    return jinja2.FileSystemBytecodeCache(pattern=f"site-builder-{version}-%s.cache")
