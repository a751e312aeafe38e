"""The small pointer's figures on MiniWoB++ tasks that had no part in its design."""

from dataclasses import dataclass
from pathlib import Path

from site_builder.lab.miniwob import MiniwobSummary, UnseenMiniwobStudy
from site_builder.lab.sealing import StudyFolder
from site_builder.lab.study import SUMMARY
from site_builder.showcase.studies import publish_study
from site_builder.system.storage import read_record
from site_builder.web.writer import SiteWriter


@dataclass(frozen=True)
class UnseenTasks:
    tasks: int
    episodes: int
    successes: int
    never_finished: list[str]
    files: dict[str, str]


def unseen_tasks(writer: SiteWriter, artifacts: Path) -> UnseenTasks:
    study = StudyFolder(UnseenMiniwobStudy(), artifacts / UnseenMiniwobStudy.name)
    study.verify_inputs(artifacts)
    files = publish_study(writer, study, only=".json")
    successes = read_record(MiniwobSummary, study.results / SUMMARY).successes
    return UnseenTasks(
        tasks=len(successes),
        episodes=len(successes) * study.parameters().seeds,
        successes=sum(successes.values()),
        never_finished=[task for task, count in successes.items() if not count],
        files=files,
    )
