"""The home page, which opens on a real recorded click."""

from dataclasses import dataclass
from typing import Any

from site_builder.analysis.outcomes import Outcome, outcome_of
from site_builder.core.run import Case
from site_builder.report.gallery import Picture
from site_builder.report.pages.episodes import Still, still
from site_builder.report.report import Report
from site_builder.web.pages import Kind, Page

KIND = Kind("home", "showcase/home.html", "site_builder.checks.still_page")
MOST_FRAMES = 3


@dataclass(frozen=True)
class Cover:
    case: Case
    readout: str
    outcome: Outcome
    picture: Picture
    link: str


def home_page(replay: Report, apps: Report, tasks: Report, context: dict[str, Any]) -> Page:
    covers = {"cover": cover(replay), "apps_cover": cover(apps)}
    return Page("index.html", KIND, None, context | covers | {"film": film(tasks)})


def film(report: Report) -> list[Still]:
    """The clicks of a success, with as many of them as fit in a row."""
    series = report.episodes.actors[0]
    films = (
        [
            still(report, series, episode, number)
            for number, step in enumerate(series.run.steps_of(episode), start=1)
            if step.target and report.gallery.picture(step)
        ]
        for episode in series.run.episodes
        if episode.success
    )
    return max((each for each in films if len(each) <= MOST_FRAMES), key=len, default=[])


def cover(report: Report) -> Cover | None:
    """A hit that stays legible when small: a large target on a small, wide screenshot."""
    series = report.series[0]
    covers = [
        Cover(case, series.readout, outcome, picture, report.link(series, {"case": case.id}))
        for case in report.lineup.rows
        if (picture := report.gallery.picture(case))
        and (outcome := outcome_of(case, series.readout)) is Outcome.HIT
    ]

    def unsuitability(each: Cover) -> tuple[bool, float]:
        (width, height), target = each.picture.size, each.case.target
        return height > width, -target.bounds.height / width**2 if target else 0

    return min(covers, key=unsuitability, default=None)
