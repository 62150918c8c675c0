"""Patients have a burst at one channel, time and frequency. The rest is white noise."""

from copy import deepcopy
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from eeg_cohorts import LAYOUT, make_model, noise, shelve

from szfuse.evaluation.results import FoldModel
from szfuse.explain.attention import CROSS, SELF, attention
from szfuse.explain.eeg_networks import analyse
from szfuse.explain.exhibit import save_exhibits
from szfuse.explain.saliency import axes_of, saliency
from szfuse.models.base import Context
from szfuse.stats.metrics import auc

CHANNEL, HERTZ, SECONDS = "C4", 21, 1.25


@pytest.fixture(scope="module", params=["fusion_vit", "cnn_transformer"])
def fold(request, tmp_path_factory):
    windows, labels = noise(48, 24)
    time = np.arange(256) / LAYOUT.rate - SECONDS
    phase = np.random.default_rng(1).uniform(0, 2 * np.pi, (24, 24, 1))
    burst = 12 * np.exp(-0.5 * (time / 0.12) ** 2) * np.sin(2 * np.pi * HERTZ * time + phase)
    windows[labels == 1, :, LAYOUT.channels.index(CHANNEL)] += burst
    model = make_model(request.param)
    samples = shelve(tmp_path_factory.mktemp("burst"), windows, model)
    train, test = samples.take(range(36)), samples.take(range(36, 48))
    model.fit(train, labels[:36], Context())
    return FoldModel(model, test, labels[36:], train)


def peaks_at_the_burst(model, samples):
    found = []
    for step, values in saliency(model, samples).items():
        axes = axes_of(model, samples, step)
        plane, row, column = np.unravel_index(values.argmax(), values.shape)
        peak = axes.planes[plane], axes.hertz[row], axes.seconds[column]
        found.append(
            peak[0] == CHANNEL and abs(peak[1] - HERTZ) <= 3 and abs(peak[2] - SECONDS) <= 0.25
        )
    return found


def test_saliency_peaks_at_the_burst(fold):
    assert auc(fold.labels, fold.model.predict(fold.test)) == 1
    assert all(peaks_at_the_burst(fold.model, fold.test))


def test_saliency_loses_the_burst_when_weights_are_randomised(fold):
    """A peak at a random place hits about once in a hundred."""
    model, hits = deepcopy(fold.model), []
    torch.manual_seed(0)
    for _ in range(20):
        for weights in model.network.parameters():
            weights.data = weights.flatten()[torch.randperm(weights.numel())].view_as(weights)
        hits += peaks_at_the_burst(model, fold.test.take(range(4)))
    assert np.mean(hits) <= 0.1


def test_attention_is_a_share_of_each_patch_and_leaves_predictions_alone(fold):
    before = fold.model.predict(fold.test)
    maps = attention(fold.model, fold.test.take(fold.labels == 1))
    kinds = (SELF, CROSS) if len(fold.model.steps) == 2 else (SELF,)
    assert set(maps) == {(step, kind) for step in fold.model.steps for kind in kinds}
    for values in maps.values():
        assert values.mean() == pytest.approx(1, abs=1e-4) and values.std() > 0
    assert np.array_equal(before, fold.model.predict(fold.test))


def test_attention_falls_on_the_burst(fold):
    maps = attention(fold.model, fold.test.take(fold.labels == 1))
    for step in fold.model.steps:
        _, hertz, seconds = axes_of(fold.model, fold.test, step)
        if step == "eeg_windows":
            assert maps[step, SELF].argmax() == SECONDS // 0.5
        else:
            place = abs(hertz - HERTZ).argmin(), abs(seconds - SECONDS).argmin()
            assert maps[step, CROSS][place] == maps[step, CROSS].max()


def test_the_exhibits(fold, tmp_path):
    cohort = SimpleNamespace(facts={"classes": ["control", "patient"]})
    exhibits = analyse(SimpleNamespace(model="m", fold_models=lambda _: [fold], cohort=cohort))
    save_exhibits(exhibits, tmp_path)
    by_name = {exhibit.name: exhibit for exhibit in exhibits}
    assert by_name["saliency_by_channel"].frame["channel"].iloc[0] == CHANNEL
    assert (tmp_path / "attention.png").exists()
    for name, exhibit in by_name.items():
        if name in ("saliency_scalogram", "saliency_spectrogram", "saliency_signal"):
            scales = {a.get_yscale() for a in exhibit.figure.axes if a.get_ylabel() == "Hz"}
            assert scales == {"log" if name == "saliency_scalogram" else "linear"}
    assert not any(exhibit.private for exhibit in exhibits)
