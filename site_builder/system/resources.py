"""Where templates, scripts, docs and artifacts lie: inside a wheel, or at the top of a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
ROOT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent

ARTIFACTS = ROOT / "artifacts"
DOCS = ROOT / "docs"
STATIC = ROOT / "static"
TEMPLATES = ROOT / "templates"
