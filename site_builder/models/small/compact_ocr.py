"""PP-OCR's graphs, rewritten to be smaller and quicker. The originals are pinned by hash."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from site_builder.core.errors import needs_extra
from site_builder.models.twins import shared_constants

with needs_extra("pointer"):
    import onnx
    from onnx import GraphProto, ModelProto, NodeProto, helper, numpy_helper

Floats = NDArray[np.float32]
Weights = dict[str, NDArray[Any]]

RUNTIME_DOMAIN = "com.microsoft"
"""ONNX Runtime's own operators, which its browser build has too."""
MIXER = ["Conv", "Add", "Identity", "Identity", "Div", "Erf", "Add", "Mul", "Mul", "Conv", "Add"]
"""Two 1 × 1 convolutions around a GELU. These blocks are most of the recogniser's arithmetic."""
ZERO_POINT = 128
"""Weights are unsigned, as signed ones overflow on x86 processors without VNNI."""
ROW_STRIDE = 16
"""The recogniser's backbone leaves one row of features for this many rows of pixels."""
FEWEST_HALVED = 4096
"""Smaller tensors stay in 32 bits: they weigh little, and rounding them costs the most."""


def compact_detector(content: bytes) -> bytes:
    """The detector at half its size. In 8 bits, its boxes would differ between runtimes."""
    model = onnx.load_from_string(content)
    return _saved(model, model.graph.node, _weights(model.graph))


def compact_recogniser(content: bytes) -> bytes:
    """The recogniser in 8 bits, for lines of the pointer's own height."""
    model = onnx.load_from_string(content)
    weights = _weights(model.graph)
    _set_line_height(model.graph, shared_constants("pointer/small/text")["LINE_HEIGHT"])
    *body, product, total, identity, softmax = model.graph.node
    matrix, bias = weights[product.input[1]], weights[total.input[1]]
    logits = _product(product.input[0], matrix, bias, total.output[0], weights)
    return _saved(model, [*_quantised(body, weights), logits, identity, softmax], weights)


def _weights(graph: GraphProto) -> Weights:
    return {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}


def _saved(model: ModelProto, nodes: Sequence[NodeProto], weights: Weights) -> bytes:
    """The model with these nodes, and with the weights that they use."""
    graph = model.graph
    used = {name: weights[name] for node in nodes for name in node.input if name in weights}
    nodes = [*_halved(used), *nodes]
    tensors = [numpy_helper.from_array(array, name) for name, array in used.items()]
    graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, tensors))
    model.opset_import.append(helper.make_opsetid(RUNTIME_DOMAIN, 1))
    return bytes(model.SerializeToString(deterministic=True))


def _set_line_height(graph: GraphProto, height: int) -> None:
    """Only the pooling of the backbone's last rows into one depends on the height."""
    graph.input[0].type.tensor_type.shape.dim[2].dim_value = height
    (pooling,) = (node for node in graph.node if node.op_type == "AveragePool")
    for attribute in pooling.attribute:
        if attribute.name in ("kernel_shape", "strides"):
            attribute.ints[0] = height // ROW_STRIDE


def _quantised(nodes: Sequence[NodeProto], weights: Weights) -> Iterator[NodeProto]:
    """The nodes, with each mixer in 8 bits. The new weights are added to `weights`."""
    operators, at = [node.op_type for node in nodes], 0
    while at < len(nodes):
        if operators[at : at + len(MIXER)] == MIXER:
            yield from _mixer(nodes[at : at + len(MIXER)], weights)
            at += len(MIXER)
        else:
            yield nodes[at]
            at += 1


def _mixer(block: Sequence[NodeProto], weights: Weights) -> list[NodeProto]:
    """With channels last, a 1 × 1 convolution is a matrix product."""
    widen, widen_bias, narrow, narrow_bias = (
        weights[node.input[1]].squeeze().T for node in (*block[:2], *block[-2:])
    )
    source, result = block[0].input[0], block[-1].output[0]
    pixels, hidden, active, mixed = (f"{result}.{step}" for step in range(4))
    return [
        helper.make_node("Transpose", [source], [pixels], perm=[0, 2, 3, 1]),
        _product(pixels, widen, widen_bias, hidden, weights),
        helper.make_node("Gelu", [hidden], [active], domain=RUNTIME_DOMAIN),
        _product(active, narrow, narrow_bias, mixed, weights),
        helper.make_node("Transpose", [mixed], [result], perm=[0, 3, 1, 2]),
    ]


def _product(source: str, matrix: Floats, bias: Floats, result: str, weights: Weights) -> NodeProto:
    """`source @ matrix + bias` in 8 bits, which WebAssembly does more than twice as quickly."""
    scales = np.abs(matrix).max(axis=0) / (ZERO_POINT - 1)
    operands: Weights = {
        f"{result}.levels": (np.rint(matrix / scales) + ZERO_POINT).astype(np.uint8),
        f"{result}.scales": scales,
        f"{result}.zero": np.array(ZERO_POINT, np.uint8),
        f"{result}.bias": bias,
    }
    weights |= operands
    return helper.make_node(
        "DynamicQuantizeMatMul", [source, *operands], [result], domain=RUNTIME_DOMAIN
    )


def _halved(weights: Weights) -> Iterator[NodeProto]:
    """Store large matrices in 16 bits, and give the casts, which the runtime folds as it loads."""
    for name, array in list(weights.items()):
        if array.dtype == np.float32 and array.ndim > 1 and array.size >= FEWEST_HALVED:
            weights[f"{name}.half"] = weights.pop(name).astype(np.float16)
            yield helper.make_node("Cast", [f"{name}.half"], [name], to=onnx.TensorProto.FLOAT)


REWRITES = {"detector": compact_detector, "recogniser": compact_recogniser}
