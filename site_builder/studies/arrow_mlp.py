"""The arrow study: can a small MLP turn 1,024 pixels into one of four actions?"""

import platform
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from site_builder.arrows.cards import ACTIONS, Floats, Pixels
from site_builder.arrows.control import nearest_template, render_templates
from site_builder.arrows.mlp import Mlp, read_tensors
from site_builder.arrows.mlp_protocol import EVALUATED, MlpParameters
from site_builder.arrows.mlp_results import (
    HISTORY,
    METHODS,
    PREDICTIONS,
    SUMMARY,
    TIMINGS,
    TUNE_LOGITS,
    WEIGHTS,
    History,
    Prediction,
    Predictions,
    Summary,
    Timings,
    choose_epoch,
    score_epoch,
    summarise,
)
from site_builder.arrows.timing import alternating_passes, describe_machine
from site_builder.progress import with_progress
from site_builder.storage import read_record, sha256, write_json
from site_builder.studies.study import Study, expect_same


class ArrowMlpStudy(Study[MlpParameters]):
    name = "arrow-mlp"
    parameters = MlpParameters()

    def input_hashes(self, parameters: MlpParameters, artifacts: Path) -> dict[str, str]:
        """The inputs are generated, so their pixels are what a changed renderer would alter."""
        return {
            f"{name} cards": sha256(split.render(parameters.design).pixels.tobytes())
            for name, split in parameters.splits.items()
        } | {"control templates": sha256(render_templates(parameters.control).tobytes())}

    def run(self, parameters: MlpParameters, artifacts: Path, results: Path) -> None:
        # Imported here, so that building and auditing need no torch.
        from site_builder.arrows.mlp_training import TORCH_VERSION, seeded_torch, train_epochs

        training = parameters.training
        train, tune, test = (
            parameters.splits[name].render(parameters.design) for name in ("train", "tune", "test")
        )
        templates = render_templates(parameters.control)
        with seeded_torch(training):
            start = time.perf_counter()
            trained = list(
                with_progress(train_epochs(training, train), "Training", training.epochs)
            )
            training_seconds = round(time.perf_counter() - start, 3)

            tune_logits = np.stack([model.logits(tune.pixels) for model, _ in trained])
            epochs = tuple(
                score_epoch(index + 1, train_loss, tune_logits[index], tune)
                for index, (_, train_loss) in enumerate(trained)
            )
            history = History(epochs=epochs, chosen_epoch=choose_epoch(epochs))
            model, _ = trained[history.chosen_epoch - 1]

            predictions = _predict(parameters, model.logits)
            passes = alternating_passes(
                {
                    "model": lambda card: model.logits(card).argmax(),
                    "control": lambda card: nearest_template(templates, card),
                },
                test.pixels,
                parameters.timing_passes,
            )
            timings = Timings(
                machine=describe_machine(),
                software=f"Python {platform.python_version()}, the model in torch "
                f"{TORCH_VERSION} and the control in NumPy {np.__version__}",
                training_seconds=training_seconds,
                passes=tuple(passes),
            )

        mlp = model.weights()
        mlp.write(results / WEIGHTS)
        # Every epoch's tune logits let the audit redo the choice without every epoch's weights.
        (results / TUNE_LOGITS).write_bytes(save({"logits": tune_logits.astype(np.float32)}))
        write_json(results / HISTORY, history)
        write_json(results / PREDICTIONS, predictions)
        write_json(results / TIMINGS, timings)
        write_json(results / SUMMARY, summarise(mlp.parameter_count, history, predictions, timings))

    def audit(self, parameters: MlpParameters, artifacts: Path, results: Path) -> None:
        mlp = Mlp.read(results / WEIGHTS, parameters.training.hidden_units)
        history = _audit_history(parameters, mlp, results)

        predictions = read_record(Predictions, results / PREDICTIONS)
        derived = _predict(parameters, mlp.logits)
        expect_same(results / PREDICTIONS, predictions, derived, parameters.logit_tolerance)

        timings = read_record(Timings, results / TIMINGS)
        test_cards = parameters.splits["test"].cards
        expect_same(
            results / TIMINGS,
            {"passes": [timed.model_dump(exclude={"milliseconds"}) for timed in timings.passes]},
            {
                "passes": [
                    {"method": method, "cards": test_cards}
                    for method in METHODS * parameters.timing_passes
                ]
            },
        )

        summary = summarise(mlp.parameter_count, history, predictions, timings)
        expect_same(results / SUMMARY, read_record(Summary, results / SUMMARY), summary)


def _predict(parameters: MlpParameters, logits_of: Callable[[Pixels], Floats]) -> Predictions:
    templates = render_templates(parameters.control)
    splits = {}
    for name in EVALUATED:
        split = parameters.splits[name]
        cards = split.render(parameters.design)
        splits[name] = tuple(
            Prediction(
                seed=seed,
                label=ACTIONS[label],
                pixels_sha256=sha256(pixels.tobytes()),
                logits=logits.tolist(),
                model=ACTIONS[logits.argmax()],
                control=nearest_template(templates, pixels),
            )
            for seed, label, pixels, logits in zip(
                split.seeds, cards.labels, cards.pixels, logits_of(cards.pixels), strict=True
            )
        )
    return Predictions(splits=splits)


def _audit_history(parameters: MlpParameters, mlp: Mlp, results: Path) -> History:
    """The tune scores lead to the chosen epoch, and the saved weights are that epoch's."""
    history = read_record(History, results / HISTORY)
    epoch_count = parameters.training.epochs
    expect_same(results / HISTORY, {"epochs": len(history.epochs)}, {"epochs": epoch_count})

    tune = parameters.splits["tune"].render(parameters.design)
    shape = (epoch_count, len(tune.labels), len(ACTIONS))
    logits = read_tensors(results / TUNE_LOGITS, {"logits": shape})["logits"].astype(np.float64)
    epochs = tuple(
        score_epoch(index + 1, saved.train_loss, logits[index], tune)
        for index, saved in enumerate(history.epochs)
    )
    derived = History(epochs=epochs, chosen_epoch=choose_epoch(epochs))
    expect_same(results / HISTORY, history, derived)
    expect_same(
        f"{results / WEIGHTS}: these are not the weights of epoch {history.chosen_epoch}",
        {TUNE_LOGITS: logits[history.chosen_epoch - 1].tolist()},
        {TUNE_LOGITS: mlp.logits(tune.pixels).tolist()},
        parameters.logit_tolerance,
    )
    return history
