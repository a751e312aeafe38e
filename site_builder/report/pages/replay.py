"""The replay: a small index of all cases, and their details in chunks that load on demand."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from site_builder.analysis.lineup import Series
from site_builder.analysis.outcomes import Outcome, outcome_of
from site_builder.analysis.pairing import point_as_on
from site_builder.analysis.review import passing_score, score_text
from site_builder.analysis.scores import disagrees_with_log
from site_builder.core.geometry import Point, Size
from site_builder.core.paths import file_name
from site_builder.core.run import RELATIVE_FRAME, Case, Run
from site_builder.formats.selection.flags import flag_names
from site_builder.formats.store.run_folder import run_files
from site_builder.images.screenshots import Problem
from site_builder.report.captions import action_label, caption, reason, why_declined
from site_builder.report.episodes import RESULTS, episode_name
from site_builder.report.exchanges import exchange_facts, reply_of
from site_builder.report.facets import Facet, result_facets
from site_builder.report.gallery import Picture
from site_builder.report.judged_step import judged_step, points_of, searchable_actions
from site_builder.report.pins import PINS
from site_builder.report.report import Report
from site_builder.system.storage import compact_json
from site_builder.web.pages import Kind, Page
from site_builder.web.scripts import data_script

CHUNK_SIZE = 48
"""Also a page of the contact sheet, which then needs one chunk while nothing is filtered."""
LISTED_WITHOUT_SCRIPTS = 100
FAINTEST_DRAWN = 0.005
"""Of the peak attention."""
STEP_WORDS = {Outcome.HIT: "right", Outcome.MISS: "wrong", Outcome.UNSCORED: "not counted"}

KIND = Kind("replay", "report/replay.html", "site_builder.report.checks.replay", "replay.js")
PLACE = 10


def page(report: Report) -> Page:
    lineup, writer = report.lineup, report.writer
    shown = ["shown" if report.gallery.picture(case) else "missing" for case in report.pictured]
    available = Facet("screenshot", "screenshot", shown, offered=len(set(shown)) > 1)
    held_out = [study for studies in report.held_out.values() for study in studies]
    facets = [*report.slices, available, *report.study_facets, *result_facets(lineup)]
    cases = [case for run in lineup.runs for case in run.cases]
    outcomes = [name for name in Outcome if any(name in s.outcomes for s in lineup.series)]
    rules = list(dict.fromkeys(run.rule for run in lineup.runs if run.rule))
    words = {name: STEP_WORDS.get(name, name) if rules else name for name in Outcome}
    rows = range(len(lineup.rows))
    chunks = (
        [_details(report, row) for row in rows[start : start + CHUNK_SIZE]]
        for start in rows[::CHUNK_SIZE]
    )
    return Page(
        report.replay,
        KIND,
        "Cases",
        invitation=(
            "See the cases",
            "Each screenshot with its target and clicks, one at a time or as a contact sheet.",
        ),
        context={
            "report": report,
            "facets": [*facets, *(study.decisions for study in held_out)],
            "outcomes": outcomes,
            "words": words,
            "rules": rules,
            "task_names": _task_names(report),
            "has_grid": any(case.grid for case in cases),
            "has_attention": any(case.attention for case in cases),
            "has_candidates": any(case.candidates for case in cases),
            "has_declined": any(case.declined for case in cases),
            "listed": [
                (report.case_name(row), [_summary(series, row, words) for series in lineup.series])
                for row in rows[:LISTED_WITHOUT_SCRIPTS]
            ],
            "listed_episodes": _listed_episodes(report),
            # The published paths are too short to pair the cases again.
            "places_file": len(lineup.runs) > 1
            and writer.file(f"data/{report.prefix}rows.json", compact_json(lineup.places).encode()),
            "run_files": [
                _publish_run(report, run, n) for n, run in enumerate(lineup.runs, start=1)
            ],
        },
        data={
            "ids": lineup.ids,
            "instructions": report.instructions,
            "facets": [facet.for_page() for facet in facets],
            "heldOut": [study.for_page() for study in held_out],
            "flagNames": writer.asset(
                "names.js", data_script(flag_names(lineup.runs, lineup.aligned))
            ),
            # Most steps have no target, and its "size unknown" would pass for the screenshot's.
            "describedBy": [facet.key for facet in report.slices[:2] if facet.tag or not rules],
            "outcomes": [
                {
                    "name": name,
                    "word": words[name],
                    "right": None if name is Outcome.UNSCORED else name.is_right,
                    "pin": PINS[name],
                }
                for name in outcomes
            ],
            "series": [_series_index(report, series, outcomes) for series in lineup.series],
            "chunkSize": CHUNK_SIZE,
            "chunks": [writer.asset("cases.js", data_script(chunk)) for chunk in chunks],
        },
    )


def _series_index(report: Report, series: Series, outcomes: list[Outcome]) -> dict[str, Any]:
    replies = [
        _searchable(case, series.readout, shown_id) if case else ""
        for case, shown_id in zip(series.cases, report.lineup.ids, strict=True)
    ]
    return {
        "key": series.key,
        "name": series.name,
        "replies": report.writer.asset("replies.js", data_script(replies))
        if any(replies)
        else None,
        "outcomes": [outcomes.index(outcome) if outcome else -1 for outcome in series.outcomes],
        "scores": series.each(passing_score) if series.has_confidence else [],
    } | (_episode_index(report, series) if series.run.episodes else {})


def _episode_index(report: Report, series: Series) -> dict[str, Any]:
    actor = next(each for each in report.episodes.actors if each.run is series.run)
    return {
        "episodes": report.episodes.for_page(series),
        "actedInstead": None if series.acted else actor.name,
    }


def _task_names(report: Report) -> dict[str, str]:
    """Each task's goal, with its id where the goal does not tell it from another."""
    goals = {task: report.episodes.goals.get(task, task) for task in report.episodes.tasks}
    uses = Counter(goals.values())
    return {task: goal if uses[goal] == 1 else f"{goal} ({task})" for task, goal in goals.items()}


def _searchable(case: Case, readout: str, shown_id: str) -> str:
    own_id = case.id if case.id != shown_id else None
    texts = [reply_of(case, readout), searchable_actions(case), case.reasoning, own_id]
    return "\n".join(filter(None, texts))


def _listed_episodes(report: Report) -> list[tuple[str, list[tuple[Case, str]]]]:
    """Whole episodes for readers without scripts, with equal room for each run."""
    listed, actors = [], report.episodes.actors
    for series in actors:
        room = LISTED_WITHOUT_SCRIPTS / len(actors)
        for episode in series.run.episodes:
            if room <= 0:
                break
            room -= len(episode.steps)
            title = f"{report.episodes.name(series)}, {episode_name(episode)}"
            steps = [(s, _step_summary(s, series.readout)) for s in series.run.steps_of(episode)]
            listed.append((f"{title}, {RESULTS[episode.success]}: {episode.goal}", steps))
    return listed


def _step_summary(step: Case, readout: str) -> str:
    word = STEP_WORDS.get(outcome_of(step, readout)) if step.judgement else None
    return f"{word.capitalize()}. {caption(step, readout)}" if word else caption(step, readout)


def _summary(series: Series, row: int, words: Mapping[Outcome, str]) -> str:
    case, outcome = series.cases[row], series.outcomes[row]
    if not (case and outcome):
        return "–"
    return f"{words[outcome].capitalize()}. {caption(case, series.readout)}"


def _details(report: Report, row: int) -> dict[str, Any]:
    """A row's data, as `Details` in `static/js/replay/details.js`."""
    case = report.pictured[row]
    entry = report.gallery[case]
    answers = [_answer(report, series, row) for series in report.series]
    details = {
        "file": file_name(case.image),
        "target": case.target and case.target.outlines,
        "targetUnknown": case.target_is_unknown,
        "answers": answers,
        "maps": [
            # A lone run's readouts share its map, and several runs have one series each.
            attention_map(series.cases[row], series.clicks.text)
            for series in report.series[: len(report.lineup.runs)]
        ],
    }
    if isinstance(entry, Problem):
        note = f"The screenshot {entry.value} when this site was built. The case still counts."
        note = note if case.image else "The log names no screenshot for this case."
        if case.relative:
            note += " Its size is unknown, so the marks are in shares of a square frame."
            return details | {"size": RELATIVE_FRAME, "note": note}
        if case.size:
            return details | {"size": case.size, "note": f"{note} Its marks are on a blank frame."}
        points = [point for answer in answers if answer for point in _points(answer)]
        note += " Its size is unknown, so the blank frame just holds its marks."
        return details | {
            "size": _frame_around([*points, case.target.bounds[2:] if case.target else ()]),
            "note": note,
        }
    return details | _picture_details(entry, case)


def attention_map(
    case: Case | None, print_score: Callable[[float], str] = score_text
) -> dict[str, Any] | None:
    """A case's grid, attention and candidates, which all its readouts share."""
    if not (case and (case.grid or case.candidates)):
        return None
    least = FAINTEST_DRAWN * max((share for _, share in case.attention), default=0)
    attention = [(patch, share) for patch, share in case.attention if share >= least]
    candidates = [
        each.model_dump()
        | ({} if each.verifier_score is None else {"scoreText": print_score(each.verifier_score)})
        for each in case.candidates
    ]
    return {"grid": case.grid, "attention": attention, "candidates": candidates}


def _picture_details(picture: Picture, case: Case) -> dict[str, Any]:
    note = "Derived: a reduced overview, with a full-resolution crop around the target."
    return {
        "image": picture.address,
        "size": picture.size,
        "crop": case.target and picture.crops.get(case.target.bounds),
        "reduced": picture.reduced,
        "note": note if picture.reduced else None,
    }


def _points(answer: dict[str, Any]) -> list[Point]:
    of_step = points_of(answer["step"]) if "step" in answer else answer.get("drag") or []
    return [point for point in (answer["point"], *of_step) if point]


def _frame_around(points: Sequence[tuple[float, ...]]) -> Size:
    width, height = (max((point[axis] for point in points if point), default=0) for axis in (0, 1))
    return Size(round(max(640, 1.15 * width)), round(max(400, 1.15 * height)))


def _answer(report: Report, series: Series, row: int) -> dict[str, Any] | None:
    case, shown_id = series.cases[row], report.lineup.ids[row]
    if case is None:
        return None
    facts = list(report.facts.get(shown_id, []))
    if case.id != shown_id:
        facts.append(("Its id in this run", case.id))
    if case.instruction and case.instruction != report.instructions[row]:
        facts.append(("Its wording in this run", case.instruction))
    if case.confidence is not None:
        facts.insert(0, (series.run.about.confidence_name, series.clicks.text(case.confidence)))
    if disagrees_with_log(case, series.readout):
        facts.append(
            ("The log’s own verdict", f"Calls this {'right' if case.logged_hit else 'wrong'}.")
        )
    return {
        "point": point_as_on(report.pictured[row], case, case.readouts[series.readout]),
        "declined": case.declined,
        "caption": caption(case, series.readout) + why_declined(case, series),
        "facts": facts + exchange_facts(case, series.readout),
        "reply": reply_of(case, series.readout),
    } | _step(report.pictured[row], case, series)


def _step(shown: Case, case: Case, series: Series) -> dict[str, Any]:
    if case.judgement and series.run.rule:
        return {
            "action": action_label(case) if case.action else None,
            "caption": reason(case, case.judgement),
            "reasoning": case.reasoning,
            "step": judged_step(shown, case, series.run.rule),
        }
    if not (case.action or case.reasoning):
        return {}
    ends = (case.readouts[series.readout], case.action.end if case.action else None)
    drag = [point_as_on(shown, case, end) for end in ends]
    return {
        "action": action_label(case),
        "drag": drag if all(drag) else None,
        "reasoning": case.reasoning,
    }


def _publish_run(report: Report, run: Run, number: int) -> dict[str, str]:
    folder = f"data/{report.prefix}run-{number}"
    return {
        name: report.writer.file(f"{folder}/{name}", content)
        for name, content in run_files(report.gallery.as_published(run)).items()
    }
