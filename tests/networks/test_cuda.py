"""The GPU against the CPU as its oracle."""

import numpy as np
import pytest
import torch
from eeg_cohorts import make_model, noise, shelve

from szfuse.explain.registry import SIGNAL_NETWORKS, VITS
from szfuse.explain.saliency import saliency
from szfuse.models.base import Context
from szfuse.planning.worker import cause_of
from szfuse.training.hardware import device_of

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


@pytest.mark.parametrize("kind", VITS + SIGNAL_NETWORKS)
def test_a_model_fitted_on_a_gpu_scores_and_explains_alike_without_one(kind, tmp_path, monkeypatch):
    windows, labels = noise(10, 2)
    model, loaded = (make_model(kind, preset="paper", epochs=2) for _ in range(2))
    samples = shelve(tmp_path / "shelf", windows, model)
    model.fit(samples, labels, Context())
    model.save(tmp_path)
    few = samples.take([0, 1])
    scores, maps = model.predict(few), saliency(model, few)

    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    loaded.load(tmp_path)
    assert (device_of(model.network).type, device_of(loaded.network).type) == ("cuda", "cpu")
    assert loaded.predict(few) == pytest.approx(scores, abs=1e-4)
    for step, found in saliency(loaded, few).items():
        assert np.linalg.norm(found - maps[step]) < 0.01 * np.linalg.norm(found)


def test_a_full_gpu_is_explained():
    with pytest.raises(torch.OutOfMemoryError) as failure:
        torch.empty(2 * torch.cuda.mem_get_info()[1], dtype=torch.uint8, device="cuda")
    assert "The GPU ran out of memory" in cause_of(failure.value)
