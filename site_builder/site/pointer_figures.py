"""What the site says of the small pointer, from its studies."""

from pathlib import Path
from typing import Any

from site_builder.pointer.results import VARIANTS, Summary
from site_builder.pointer.small.pretrained import PARTS
from site_builder.site.pages import publish_study
from site_builder.site.writer import SiteWriter
from site_builder.storage import read_record
from site_builder.studies.pointer import ICONS, PointerStudy, trained_pointer
from site_builder.studies.pointer_icons import IconSummary
from site_builder.studies.sealing import StudyFolder
from site_builder.studies.study import SUMMARY


def pointer_figures(writer: SiteWriter, artifacts: Path) -> dict[str, Any]:
    study = StudyFolder(PointerStudy(), artifacts / PointerStudy.name)
    graphs = trained_pointer(artifacts).graphs.values()
    summary = read_record(Summary, study.results / SUMMARY)
    size = sum(part.size for part in PARTS.values()) + sum(graph.stat().st_size for graph in graphs)
    return {
        "files": publish_study(writer, study, only=".json"),
        "parameters": study.parameters(),
        "summary": summary,
        "icons": read_record(IconSummary, artifacts / ICONS / SUMMARY),
        "megabytes": round(size / 1e6),
        "ablations": [(label, *summary.hits[key].values()) for key, label in VARIANTS.items()],
    }
