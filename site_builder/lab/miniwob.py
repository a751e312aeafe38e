"""The small pointer's episodes on MiniWoB++, with plans that were written before it saw them."""

from collections import Counter
from pathlib import Path

from site_builder.core.errors import InputError, needs_extra
from site_builder.core.record import Record
from site_builder.core.run import Run
from site_builder.formats.store.run_folder import CASES_FILE, EPISODES_FILE, read_run
from site_builder.lab.pointer_recordings import RecordingStudy, decline_threshold
from site_builder.lab.study import SUMMARY, expect_same, expect_saved, file_hashes
from site_builder.models.method.model import PointerModel
from site_builder.models.small.trained import trained_pointer
from site_builder.recording.episodes.miniwob import PLANS, UNSEEN_PLANS, miniwob_suite
from site_builder.recording.episodes.planners import WrittenPlan
from site_builder.recording.episodes.tasks import read_tasks
from site_builder.system.storage import sha256, write_json

IMAGES = "images"


class MiniwobParameters(Record):
    run_name: str = "Small pointer on MiniWoB++"
    version: str = "1.1.0"
    tasks: tuple[str, ...]
    first_seed: int = 0
    seeds: int = 10

    @property
    def seed_range(self) -> range:
        return range(self.first_seed, self.first_seed + self.seeds)


class MiniwobSummary(Record):
    successes: dict[str, int]


class MiniwobStudy(RecordingStudy[MiniwobParameters]):
    name = "miniwob"
    plans = PLANS
    # Failures on the seeds below 10 guided the pointer's design.
    parameters = MiniwobParameters(tasks=tuple(read_tasks(PLANS)), first_seed=10)

    def input_hashes(self, parameters: MiniwobParameters, artifacts: Path) -> dict[str, str]:
        return file_hashes(artifacts, trained_pointer(artifacts).graphs.values()) | {
            f"plan of {name}": sha256(task.model_dump_json(exclude_defaults=True).encode())
            for name, task in read_tasks(self.plans, parameters.tasks).items()
        }

    def run(self, parameters: MiniwobParameters, artifacts: Path, results: Path) -> None:
        # Imported here, so that building and auditing need no ONNX Runtime and no browser.
        with needs_extra("train"):
            from site_builder.models.small.backbone import small_pointer
            from site_builder.recording.episodes.acting import act

        suite = miniwob_suite(parameters.tasks, self.plans)
        if suite.revision != parameters.version:
            raise InputError(f"The study needs miniwob {parameters.version}, not {suite.revision}.")
        model = PointerModel(small_pointer(trained_pointer(artifacts)))
        run = act(model, WrittenPlan(), suite, parameters.seed_range, results, parameters.run_name)
        write_json(results / SUMMARY, _summarise(run))

    def audit(self, parameters: MiniwobParameters, artifacts: Path, results: Path) -> None:
        run, tasks = read_run(results), read_tasks(self.plans, parameters.tasks)
        expect_same(
            results / EPISODES_FILE,
            [(episode.task, episode.seed) for episode in run.episodes],
            [(task, seed) for task in tasks for seed in parameters.seed_range],
        )
        cases = {case.id: case for case in run.cases}
        threshold = decline_threshold(results, artifacts)
        for episode in run.episodes:
            place = f"{results / CASES_FILE}, episode {episode.id}"
            *taken, _stop = (cases[step] for step in episode.steps)
            plan = tasks[episode.task].plan_for(episode.goal)[: len(taken)]
            expect_same(
                place,
                [(case.action and case.action.text) or case.instruction for case in taken],
                [step.aim or step.type or step.press or step.scroll for step in plan],
            )
            expect_same(
                place,
                [case.declined for case in taken],
                [case.confidence is not None and case.confidence < threshold for case in taken],
            )
        expect_saved(results / SUMMARY, _summarise(run))

    def replayed_screenshots(self, artifacts: Path, results: Path) -> list[Path]:
        return [results / IMAGES / read_run(results).cases[0].image]


class UnseenMiniwobStudy(MiniwobStudy):
    """The same on tasks that had no part in the pointer's design."""

    name = "miniwob-unseen"
    plans = UNSEEN_PLANS
    parameters = MiniwobParameters(
        run_name="Small pointer on unseen MiniWoB++ tasks", tasks=tuple(read_tasks(UNSEEN_PLANS))
    )


def miniwob_run(artifacts: Path) -> Run:
    return MiniwobStudy().verified_run(artifacts)


def _summarise(run: Run) -> MiniwobSummary:
    won = Counter(episode.task for episode in run.episodes if episode.success)
    return MiniwobSummary(successes={episode.task: won[episode.task] for episode in run.episodes})
