"""Exporting each torch module as the ONNX graph that `record` and the browser run."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from site_builder.lab.pointer.features.extractor import ElementFeatures, FeatureExtractor
from site_builder.lab.pointer.icons.network import IconGraph, IconNetwork
from site_builder.lab.pointer.train.networks import Actor
from site_builder.lab.pointer.train.verifier import PointVerifier
from site_builder.models.method.pointer import Array
from site_builder.models.small.graph import Graph
from site_builder.models.small.shapes import CROP_SIDE

FREE_AXES = {
    **dict.fromkeys(("boxes", "frames", "traits", "colours", "concepts", "embeddings"), 0),
    **dict.fromkeys(("bags", "words", "crops", "layout", "kinds"), 0),
    **dict.fromkeys(("matches", "word_matches", "aims", "shares", "patches"), 1),
}
"""For each input that has one, the axis whose length varies from screen to screen."""


def export_icons(network: IconNetwork, path: Path) -> None:
    crops = torch.zeros(3, CROP_SIDE, CROP_SIDE, dtype=torch.uint8)
    network.to(memory_format=torch.contiguous_format)  # type: ignore[call-overload]
    export_graph(IconGraph(network), {"crops": crops}, ["classes"], path)


def export_extractor(extractor: FeatureExtractor, example: dict[str, Array], path: Path) -> None:
    inputs = {name: torch.from_numpy(values) for name, values in example.items()}
    export_graph(extractor, inputs, [*ElementFeatures._fields, "aims"], path)


def export_actor(actor: Actor, example: ElementFeatures, folder: Path, suffix: str = "") -> None:
    matcher, head = (folder / f"{role}{suffix}.onnx" for role in ("matcher", "head"))
    export_graph(actor.matcher, example._asdict(), ["patches", "query"], matcher)
    with torch.no_grad():
        patches, query = actor.matcher(*example)
    export_graph(actor.head, {"patches": patches, "query": query}, ["log_shares"], head)


def export_verifier(verifier: PointVerifier, example: ElementFeatures, path: Path) -> None:
    count = len(example.layout)
    more = {
        "aims": torch.rand(1, count, 4),
        "shares": torch.rand(1, count),
        "points": torch.rand(1, 1, 2),
    }
    export_graph(verifier, example._asdict() | more, ["logits"], path)


def export_graph(
    module: nn.Module, inputs: Mapping[str, Tensor], outputs: Sequence[str], path: Path
) -> None:
    """Save the graph, and check that it repeats the module on `inputs`."""
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    shapes = torch.export.ShapesCollection()  # type: ignore[no-untyped-call]
    for name in inputs.keys() & FREE_AXES.keys():
        shapes[inputs[name]] = {FREE_AXES[name]: torch.export.Dim.DYNAMIC}
    axes = shapes.dynamic_shapes(module, tuple(inputs.values()))  # type: ignore[no-untyped-call]
    program = torch.onnx.export(
        module.eval(),
        tuple(inputs.values()),
        input_names=list(inputs),
        output_names=list(outputs),
        dynamic_shapes=axes,
        opset_version=18,
        verbose=False,
    )
    assert program is not None
    model = program.model_proto
    graph = model.graph
    # The exporter notes each node's stack trace, with the paths of the machine that it ran on.
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        del part.metadata_props[:]
    del graph.value_info[:]
    onnx.save(model, path)

    with torch.no_grad():
        expected = module(*inputs.values())
    found = Graph(path)(**{name: tensor.numpy() for name, tensor in inputs.items()})
    for ours, theirs in zip(found, expected if len(outputs) > 1 else [expected], strict=True):
        torch.testing.assert_close(torch.from_numpy(ours), theirs, atol=1e-3, rtol=1e-3)
