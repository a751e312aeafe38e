import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from site_builder.core.errors import DamagedError
from site_builder.lab.pointer.study import PointerStudy
from site_builder.lab.pointer.train.loop import optimise
from site_builder.lab.pointer.train.protocol import PointerParameters, Schedule, Seeds
from site_builder.lab.pointer.train.results import Summary
from site_builder.lab.sealing import StudyFolder
from site_builder.models.small.graph import Graph
from site_builder.system.resources import ARTIFACTS
from site_builder.system.storage import read_record
from tests.conftest import lasting_cache


def test_a_small_study_runs_from_screens_to_graphs(pretrained, tmp_path):
    study = PointerStudy()
    study.parameters = PointerParameters(
        train_kits=("card",),
        tune_kits=("toast-calendar",),
        test_kits=("datatables",),
        train=Seeds(first=1001, count=3),
        members=2,
        roles=Schedule(steps=20, learning_rate=0.01),
        actor=Schedule(steps=60, learning_rate=0.01),
        verifier=Schedule(steps=30, learning_rate=0.01),
    )
    folder = StudyFolder(study, tmp_path)
    folder.prepare(ARTIFACTS)
    # In a thread, because Playwright allows one browser a thread and the tests hold their own.
    with lasting_cache(), ThreadPoolExecutor() as pool:
        pool.submit(folder.run, ARTIFACTS).result()
    summary = read_record(Summary, folder.results / "summary.json")
    # Five screens teach little, but an untrained head stays far below this on unseen ones.
    assert summary.hits["connected_region"]["text"] > summary.questions["text"] / 4
    patches, query = np.ones((1, 7, 96), np.float32), np.ones((1, 96), np.float32)
    (log_shares,) = Graph(folder.results / "head.onnx")(patches=patches, query=query)
    np.testing.assert_allclose(np.exp(log_shares), 1 / 7, rtol=1e-5)


def test_splits_that_share_a_kit_are_refused():
    with pytest.raises(ValueError, match="the kit okta is in two splits"):
        PointerParameters(train_kits=("okta", "card"), test_kits=("okta",))


def test_training_carries_on_from_its_checkpoint(tmp_path):
    model, steps = torch.nn.Linear(1, 1), []

    def losses(until):
        while len(steps) < until:
            steps.append(1)
            yield (model(torch.ones(1)) - 3).square().sum()
        raise KeyboardInterrupt

    schedule, checkpoint = Schedule(steps=600, learning_rate=0.05), tmp_path / "state.pt"
    with pytest.raises(KeyboardInterrupt):
        optimise(model, losses(520), schedule, "Test", checkpoint)
    model.reset_parameters()
    optimise(model, losses(10_000), schedule, "Test", checkpoint)
    assert len(steps) == 620
    assert model(torch.ones(1)).item() == pytest.approx(3, abs=0.05)


def test_the_audit_finds_a_threshold_that_the_tune_screens_do_not_give(tmp_path):
    folder = StudyFolder(PointerStudy(), shutil.copytree(ARTIFACTS / "pointer", tmp_path / "copy"))
    path = folder.results / "summary.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"decline_below": 0.001}))
    with pytest.raises(DamagedError, match=r"decline_below is 0\.001"):
        folder.study.audit(folder.parameters(), ARTIFACTS, folder.results)
