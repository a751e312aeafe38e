"""The browser's twins of the small pointer's modules, held to Python on the same inputs."""

import base64
import json
import random
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from site_builder.core.geometry import Grid, Size
from site_builder.models.method.pointer import paint
from site_builder.models.method.readouts import feature_candidates
from site_builder.models.small.elements import instruction_inputs
from site_builder.models.small.pictures import resized, working_size
from site_builder.models.small.pretrained import PARTS
from site_builder.models.small.text import read_lines
from site_builder.models.small.words import EMBEDDING
from site_builder.system.resources import ARTIFACTS
from site_builder.system.storage import sha256

APPS = ARTIFACTS / "open-apps"
AWKWARD = [
    "",
    "open the",
    "Café ÅNGSTRÖM naïve İstanbul Straße ΟΔΟΣ",
    "设置 と 한국어 الإعدادات настройки हिन्दी",
    "don't_stop: $5+3=8 <a|b> ~^` «x» — y…",
    "tab\tline\nzero\u200bwidth\x00\ufffd\x85 no\u00a0break \u2028 soft\u00adhyphen \ue000",
    "👍🏽 \U0001d49c\U0001d49c\U0001d49cs ½ x² ①",
    "[SEP] a[MASK]b [cls] ##ing",
    "constructor __proto__ toString",
    "x" * 101 + " " + "y" * 100,
    "unbelievably long " * 30,
    "bus settings s",
    'press "on" or “the 12” saved saving classes 007 a1 "',
]


def twin(job, given):
    command = ["node", Path(__file__).parents[1] / "js/pointer-twins.js", job]
    result = subprocess.run(command, input=json.dumps(given), capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def packed(array):
    return base64.b64encode(array.tobytes()).decode()


def as_picture(image):
    return {"data": packed(image), "size": image.size}


def test_resizing_gives_pillows_bytes():
    dice, cases = np.random.default_rng(0), []
    sizes = [
        (1, 1, 5, 3),
        (300, 2, 1, 1),
        (40, 30, 40, 9),
        *dice.integers(1, 90, (400, 4)).tolist(),
    ]
    for width, height, *size in sizes:
        pixels = dice.choice(np.array([0, 255, 255, 131], np.uint8), (height, width, 3))
        cases.append((Image.fromarray(pixels), size))
    expected = [sha256(resized(image, size).tobytes()) for image, size in cases]
    assert twin("resize", [(as_picture(image), size) for image, size in cases]) == expected


def test_working_sizes():
    sizes = [(1, 1), (1920, 1080), (1170, 2532), (3440, 1440), (3840, 2160), (5120, 2880)]
    sizes += [(1280, 10_000), (390, 9000), (16_000, 1000), (2160, 7400)]
    assert twin("workingSizes", sizes) == [list(working_size(Size(*size))) for size in sizes]


def test_an_instruction_becomes_the_same_inputs(pointer, pretrained):
    cases = (APPS / "cases.jsonl").read_text(encoding="utf-8").splitlines()
    dice, letters = random.Random(0), "".join(AWKWARD[:8])
    texts = [*AWKWARD, *(json.loads(case)["instruction"] for case in cases)]
    texts += ["".join(dice.choices(letters, k=12)) for _ in range(300)]
    given = {"tokenizer": str(pretrained / PARTS["tokenizer"].file), "texts": texts}
    token_ids = pointer.backbone.embedder.token_ids

    def embed(text):
        return np.pad([len(token_ids(text))], (0, EMBEDDING - 1))

    for text, found in zip(texts, twin("words", given), strict=True):
        inputs = instruction_inputs([text], embed).values()
        assert found == [token_ids(text), *(sha256(x.tobytes()) for x in inputs)], repr(text)


def test_attention_and_candidates():
    dice, grid, cases, expected = np.random.default_rng(0), Grid(12, 9), [], []
    for count in [1, 2, 3, 5, 8, 13, 90] * 5:
        corners = dice.integers(1, grid.rows, count) * 12 + dice.integers(1, grid.columns, count)
        places, points = corners[:, None] - [13, 12, 1, 0], dice.random((count, 2)).tolist()
        shares = dice.dirichlet(np.ones(count)).astype(np.float32)
        cases.append([shares.tolist(), places.tolist(), points, grid])
        candidates = [[*point, share] for point, share in feature_candidates(shares, points)]
        expected.append([paint(shares, places, grid).ravel().tolist(), candidates])
    assert twin("candidates", cases) == expected


@pytest.mark.parametrize("name", ["geany-search-menu", "django-edit-phone"])
def test_a_screenshot_becomes_the_same_elements(name, pointer, pretrained, monkeypatch):
    calls = {role: [] for role in ("detector", "recogniser", "icons")}
    for role, log in calls.items():
        monkeypatch.setitem(
            pointer.backbone.graphs, role, Logged(pointer.backbone.graphs[role], log)
        )
    image = Image.open(APPS / "images" / f"{name}.png").convert("RGB")
    screen = pointer.backbone.encode(image)
    [(crops, classes)] = calls["icons"]
    assert len(calls["detector"]) > 1

    found = twin(
        "encode",
        {
            "screenshot": as_picture(image),
            "recogniser": str(pretrained / PARTS["recogniser"].file),
            "probabilities": [packed(found) for _, found in calls["detector"]],
            "readings": [
                [(int(step.argmax()), float(step.max())) for step in steps[0]]
                for _, steps in calls["recogniser"]
            ],
            "classes": [packed(row) for row in classes[:-1]],
        },
    )
    fed = [*(given for given, _ in calls["detector"] + calls["recogniser"]), crops[:-1]]
    assert found["fed"] == [sha256(each.tobytes()) for each in fed]
    again = [replaying(pointer.backbone.graphs[role]) for role in ("detector", "recogniser")]
    lines = read_lines(*again, image, resized(image, screen.elements.size))
    assert found["lines"] == json.loads(json.dumps([line._asdict() for line in lines]))
    assert found["texts"] == screen.elements.texts
    assert found["places"] == screen.elements.places(screen.elements.boxes).tolist()
    for key in screen.inputs.keys() - {"embeddings"}:
        assert found["inputs"][key] == sha256(screen.inputs[key].tobytes()), key


def replaying(logged):
    outputs = (output for _, output in logged.log)

    def graph(**inputs):
        return [next(outputs)]

    graph.metadata = logged.metadata
    return graph


class Logged:
    """A graph that notes its one input and its first output."""

    def __init__(self, graph, log):
        self.graph, self.log, self.metadata = graph, log, graph.metadata

    def __call__(self, **inputs):
        outputs = self.graph(**inputs)
        self.log.append((*inputs.values(), outputs[0]))
        return outputs
