"""The live arrow page, from the saved results of the MLP's study and the reader's."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from site_builder.analysis.accuracy import Tally
from site_builder.lab.arrow_mlp.protocol import EVALUATED, MlpParameters
from site_builder.lab.arrow_mlp.results import Prediction, Predictions, Summary, Timings
from site_builder.lab.arrow_mlp.study import ArrowMlpStudy
from site_builder.lab.sealing import StudyFolder
from site_builder.lab.study import PREDICTIONS, SUMMARY, TIMINGS, WEIGHTS
from site_builder.models.arrows.cards import ACTIONS, Style, card_png, render_card
from site_builder.models.arrows.mlp import EXPORTED_DECIMALS, Mlp
from site_builder.showcase.reader_figures import publish_reader, publish_samples
from site_builder.showcase.studies import publish_study
from site_builder.system.storage import compact_json, read_record
from site_builder.web.pages import Kind, Page
from site_builder.web.writer import SiteWriter

SPLIT_TITLES = {"test": "Filled cards", "stress": "Outline cards"}
MISSES_SHOWN = 4

KIND = Kind(
    "arrows", "showcase/arrows.html", "site_builder.showcase.checks.arrows", "arrows.js", live=True
)


@dataclass(frozen=True)
class ShownCard:
    address: str
    style: Style
    prediction: Prediction


def arrow_page(writer: SiteWriter, artifacts: Path) -> Page:
    folder = StudyFolder(ArrowMlpStudy(), artifacts / ArrowMlpStudy.name)
    files = publish_study(writer, folder)
    parameters = folder.parameters()
    summary = read_record(Summary, folder.results / SUMMARY)
    predictions = read_record(Predictions, folder.results / PREDICTIONS).splits
    weights = Mlp.read(folder.results / WEIGHTS, parameters.training.hidden_units).export()
    files["weights.json"] = writer.file(
        f"data/{ArrowMlpStudy.name}/weights.json", compact_json(weights).encode()
    )

    def publish_cards(split: str, rows: Sequence[Prediction]) -> list[ShownCard]:
        style = parameters.splits[split].style
        cards = []
        for row in rows:
            png = card_png(render_card(parameters.design, row.seed, row.label, style))
            cards.append(ShownCard(writer.asset(f"card-{row.seed}.png", png), style, row))
        return cards

    misses = {
        name: [row for row in rows if row.model != row.label][:MISSES_SHOWN]
        for name, rows in predictions.items()
    }
    reader_context, reader_data = publish_reader(writer, artifacts)
    samples = publish_samples(writer)
    context = {
        "reader": reader_context,
        "samples": samples,
        "parameters": parameters,
        "summary": summary,
        "tallies": {
            name: {method: Tally(score.correct, score.cards) for method, score in scores.items()}
            for name, scores in summary.scores.items()
        },
        "timings": read_record(Timings, folder.results / TIMINGS),
        "actions": ACTIONS,
        "split_titles": SPLIT_TITLES,
        "evaluated_cards": sum(map(len, predictions.values())),
        "misses": {name: publish_cards(name, rows) for name, rows in misses.items() if rows},
        "files": files,
    }
    data = _study_data(parameters, predictions) | {
        "weights": weights,
        "reader": reader_data,
        "samples": samples,
    }
    return Page("image-action-demo.html", KIND, "Arrows", context, data)


def _study_data(
    parameters: MlpParameters, predictions: dict[str, tuple[Prediction, ...]]
) -> dict[str, Any]:
    """`StudyData` in `static/js/arrows/reference.js`, but for the weights."""
    return {
        "design": parameters.design,
        "control": parameters.control,
        "splits": [
            {
                "name": name,
                "title": SPLIT_TITLES[name],
                "firstSeed": parameters.splits[name].first_seed,
                "style": parameters.splits[name].style,
                "logits": [
                    [round(logit, EXPORTED_DECIMALS) for logit in row.logits]
                    for row in predictions[name]
                ],
            }
            for name in EVALUATED
        ],
        "firstUnusedSeed": max(split.seeds.stop for split in parameters.splits.values()),
        "logitTolerance": parameters.logit_tolerance,
        "timingPasses": parameters.timing_passes,
    }
