"""Logs of the tests' own making."""

import json
import random
import subprocess
import sys

from tests.made_runs import picture_bytes


def row(**fields):
    plain = {"image": "a.png", "instruction": "close", "box": [10, 10, 30, 20], "click": [20, 15]}
    return plain | fields


def harness_row(**fields):
    return {
        "img_path": "/data/shots/a.png",
        "prompt_to_evaluate": "close",
        "gt_type": "positive",
        "bbox": [10, 10, 30, 20],
        "pred": [20, 15],
        "correctness": "correct",
    } | fields


def write_lines(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{json.dumps(each)}\n" for each in rows))
    return path


def write_pictures(folder, names, size=(64, 48)):
    for number, name in enumerate(names):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(picture_bytes(size, (200, 220, number)))
    return folder


def scattered_rows(count, accuracy, seed=0, sizes=((1920, 1080), (2560, 1440), (1170, 2532))):
    """The same cases for every seed. A miss falls anywhere on the screen."""
    cases, model = random.Random(1), random.Random(seed)
    rows = []
    for number in range(count):
        width, height = sizes[number % len(sizes)]
        left, top = cases.randrange(width - 40), cases.randrange(height - 30)
        on_target = model.random() < accuracy
        anywhere = [model.randrange(width), model.randrange(height)]
        rows.append(
            row(
                image=f"{number}.png",
                instruction=f"press {number}",
                image_size=[width, height],
                box=[left, top, left + 40, top + 30],
                click=[left + 20, top + 15] if on_target else anywhere,
            )
        )
    return rows


def command(*arguments, **options):
    line = [sys.executable, "-m", "site_builder", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True, **options)
