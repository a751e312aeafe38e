"""One run of the small pointer's study: the shipped model and its ablations."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import torch

from site_builder.lab.pointer.features.encoders import icon_classifier, text_embedder
from site_builder.lab.pointer.features.extractor import FeatureExtractor
from site_builder.lab.pointer.interfaces.samples import kit_samples
from site_builder.lab.pointer.screens.perception import Sample, samples
from site_builder.lab.pointer.train.batches import BatchSampler
from site_builder.lab.pointer.train.dataset import Encoders, ScreenExamples, build_dataset
from site_builder.lab.pointer.train.evaluation import ICON_OFFSETS, predict, similarity_predictions
from site_builder.lab.pointer.train.export import export_actor, export_extractor, export_verifier
from site_builder.lab.pointer.train.networks import Actor, averaged
from site_builder.lab.pointer.train.protocol import PointerParameters
from site_builder.lab.pointer.train.results import Example, Predictions, Split
from site_builder.lab.pointer.train.trainers import Loss, any_patch, train_actor, train_roles
from site_builder.lab.pointer.train.verifier import train_verifier
from site_builder.lab.seeding import seeded_torch
from site_builder.models.method.head import multi_patch_loss
from site_builder.models.small.elements import instruction_inputs
from site_builder.models.small.trained import FEATURE_GRAPH
from site_builder.system.progress import with_progress


def run_pointer_experiment(
    parameters: PointerParameters, icons: Path, classes: Sequence[str], results: Path
) -> Predictions:
    embed = text_embedder()
    encoders = Encoders(embed, icon_classifier(icons, parameters.threads))

    def of_kits(kits: Sequence[str], named_per_screen: int = 0) -> Iterator[Sample]:
        each = (
            kit_samples(kit, named_per_screen) for kit in with_progress(kits, "Kits", len(kits))
        )
        return chain.from_iterable(each)

    with seeded_torch(parameters.seed, parameters.threads):
        roles = train_roles(of_kits(parameters.train_kits), encoders, parameters)
        extractor = FeatureExtractor(classes, embed, roles)
        seeds = parameters.train.range
        real, generated = (
            list(build_dataset(each, encoders, extractor, parameters))
            for each in (
                of_kits(parameters.train_kits, parameters.named_per_screen),
                with_progress(samples(seeds), "Generated screens", len(seeds)),
            )
        )
        tune, test = (
            list(build_dataset(of_kits(kits), encoders, extractor))
            for kits in (parameters.tune_kits, parameters.test_kits)
        )

        screens = real + generated
        sampler, count = BatchSampler(screens), parameters.members
        # Each head is kept from some kits and generated screens, on which the verifier then learns.
        sources = [screen.name.split("/")[0] for screen in screens]
        fold_of = {source: at % count for at, source in enumerate(dict.fromkeys(sources))}
        folds = torch.tensor([fold_of[source] for source in sources])

        def weights(real_share: float) -> torch.Tensor:
            parts = ((real, real_share), (generated, 1 - real_share))
            each = [[share / sum(len(s.tasks) for s in part)] * len(part) for part, share in parts]
            return torch.tensor([*chain(*each)])

        def trained(weights: torch.Tensor, member: int = 0, loss: Loss = any_patch) -> Actor:
            return train_actor(sampler, weights * (folds != member), parameters, member, loss)

        mixed = weights(parameters.real_share)
        members = [trained(mixed, member) for member in range(count)]
        actor = averaged(members)
        ablations = {
            "generated": trained(weights(0)),
            "equal_shares": trained(mixed, loss=multi_patch_loss),
            "one_head": members[0],
        }
        attended = (
            (screen, members[fold](screen.features()).exp().detach(), weight)
            for screen, fold, weight in zip(screens, folds.tolist(), mixed.tolist(), strict=True)
        )
        verifier = train_verifier(attended, parameters)

        example = tune[0].features(slice(1))
        inputs = tune[0].elements.inputs(embed) | instruction_inputs(["open settings"], embed)
        export_extractor(extractor, inputs, results / FEATURE_GRAPH)
        export_verifier(verifier, example, results / "verifier.onnx")
        export_actor(actor, example, results)
        for name, each in ablations.items():
            export_actor(each, example, results, f"-{name}")

        def tune_hits(offset: float) -> int:
            return sum(
                map(Example.is_hit_by, _examples(tune), similarity_predictions(tune, offset))
            )

        offset = max(ICON_OFFSETS, key=tune_hits)
        tested = {"similarity": similarity_predictions(test, offset)}
        for name, each in ablations.items():
            tested[name] = predict(test, each, None, parameters.accept_at)["connected_region"]
        tested |= predict(test, actor, verifier, parameters.accept_at)
        tuned = {"verified": predict(tune, actor, verifier, parameters.accept_at)["verified"]}
    return Predictions(
        icon_offset=offset,
        tune=Split(questions=_examples(tune), attempts=tuned),
        test=Split(questions=_examples(test), attempts=tested),
    )


def _examples(screens: Sequence[ScreenExamples]) -> tuple[Example, ...]:
    return tuple(
        Example(screen.name, task.kind, task.target, screen.is_form)
        for screen in screens
        for task in screen.tasks
    )
