"""The home page, which opens on a live arrow and a few recorded clicks."""

from dataclasses import dataclass
from typing import Any

from site_builder.analysis.outcomes import Outcome, outcome_of
from site_builder.core.run import Case
from site_builder.report.gallery import Picture
from site_builder.report.pages.episodes import Still, still
from site_builder.report.report import Report
from site_builder.web.pages import Kind, Page
from site_builder.web.scripts import data_script

KIND = Kind("home", "showcase/home.html", "site_builder.showcase.checks.home", "home.js")
MOST_FRAMES = 3
TOUR_HITS = 5
HITS_BEFORE_MISS = 2


@dataclass(frozen=True)
class Cover:
    case: Case
    readout: str
    outcome: Outcome
    picture: Picture
    link: str


@dataclass(frozen=True)
class Tour:
    """The recorded clicks that a visitor steps through."""

    model: str
    replay: str
    slides: list[Cover]


def home_page(
    replay: Report, apps: Report, tasks: Report, arrows: Page, context: dict[str, Any]
) -> Page:
    # GUI-Actor's screenshots are not ours, so a build may lack them.
    has_screenshots = len(legible(replay, Outcome.HIT)) > TOUR_HITS
    tour = _tour("GUI-Actor", replay) if has_screenshots else _tour("Small pointer", apps)
    covers = {
        name: next((each for each in legible(report, Outcome.HIT) if each not in tour.slides), None)
        for name, report in (("cover", replay), ("apps_cover", apps))
    }
    weights = apps.writer.asset("reader.js", data_script(arrows.data["reader"]))
    context = context | covers | {"tour": tour, "film": film(tasks)}
    return Page("index.html", KIND, None, context, {"reader": weights})


def _tour(model: str, report: Report) -> Tour:
    """Hits, and a miss among them."""
    hits, misses = legible(report, Outcome.HIT), legible(report, Outcome.MISS)
    slides = [*hits[:HITS_BEFORE_MISS], *misses[:1], *hits[HITS_BEFORE_MISS:TOUR_HITS]]
    return Tour(model, report.replay, slides)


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


def legible(report: Report, outcome: Outcome) -> list[Cover]:
    """The cases of one outcome. Large targets on small, wide screenshots come first."""
    series = report.series[0]
    covers = [
        Cover(case, series.readout, outcome, picture, report.link(series, {"case": case.id}))
        for case in report.lineup.rows
        if outcome_of(case, series.readout) is outcome and (picture := report.gallery.picture(case))
    ]

    def unsuitability(each: Cover) -> tuple[bool, float]:
        (width, height), target = each.picture.size, each.case.target
        return height > width, -target.bounds.height / width**2 if target else 0

    return sorted(covers, key=unsuitability)
