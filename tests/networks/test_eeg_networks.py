import subprocess
import sys

import numpy as np
import pytest
import timm
import torch
from eeg_cohorts import make_model, noise, shelve
from pydantic import ValidationError
from safetensors.torch import save_file
from scipy import signal
from torch import nn
from torch.nn import functional

from szfuse.config.eeg_networks import EncoderSizes, VitSizes
from szfuse.errors import UserError
from szfuse.explain.attention import attention
from szfuse.explain.registry import SIGNAL_NETWORKS, VITS
from szfuse.features.eeg.scaling import normalise
from szfuse.models.base import Context
from szfuse.networks.cnn_transformer import CnnTransformerEncoder
from szfuse.networks.fronts import PowerFront
from szfuse.networks.patches import Patches
from szfuse.networks.pretrained import timm_network
from szfuse.networks.scaling import WindowScale
from szfuse.networks.vit import Fusion, PostNormBlock
from szfuse.training.examples import Examples, Targets
from szfuse.training.predict import probabilities
from szfuse.training.trainer import train

KINDS = VITS + SIGNAL_NETWORKS
QUICK = {"epochs": 1, "final_epochs": 0}


def paper_model(kind, **changes):
    """On 2 s of 18 channels at 128 Hz, or the preset's images."""
    model = make_model(kind, preset="paper", **changes)
    images = getattr(model.settings, "images", {})
    shapes = {step: [1, image.rows, image.columns] for step, image in images.items()}
    model.spec = {"shapes": shapes or {"eeg_windows": [18, 256]}, "rate": 128, "band": [0.5, 50]}
    return model


def count(module):
    return sum(weights.numel() for weights in module.parameters())


@pytest.mark.parametrize("kind", VITS)
def test_the_paper_vits_are_vit_base(kind):
    model = paper_model(kind)
    with torch.device("meta"):
        network, base = model.build(False), timm.create_model("vit_base_patch16_224")
        for patches in network.patches.values():
            assert patches(torch.zeros(2, 1, 224, 224)).shape == (2, 196, 768)
            assert patches.weight.numel() == base.patch_embed.proj.weight.numel()
    assert count(network.encoder) == count(base.blocks) and len(network.encoder) == 12
    block = network.encoder[0]
    assert isinstance(block, PostNormBlock) and block.attn.num_heads == 12
    assert (block.mlp.fc1.out_features, block.mlp.drop1.p) == (3072, 0.1)
    matrices = {"vit_concat": 2, "fusion_vit": 2 + 3}.get(kind, 0)
    assert count(network.fusion) == matrices * 768 * 768
    if kind == "fusion_vit":
        assert network.fusion.attention.heads == 8 and not network.fusion.residual
    s = model.settings
    assert (s.optimiser, s.learning_rate, s.weight_decay, s.batch_size) == ("adam", 1e-4, 1e-5, 32)


@pytest.mark.parametrize("kind", ["cnn", "transformer", "cnn_transformer"])
def test_the_paper_cnn_transformer_and_its_ablations(kind):
    model = paper_model(kind)
    encoder = model.build(False).encoder
    convolutions = [m.weight.shape for m in encoder.modules() if isinstance(m, nn.Conv1d)]
    assert convolutions == ([] if kind == "transformer" else [(32, 18, 3)])
    assert encoder.front(torch.randn(2, 18, 256)).shape[1] == 128
    layers = [(layer.self_attn.num_heads, layer.norm_first) for layer in encoder.layers]
    assert layers == ([] if kind == "cnn" else [(2, False)] * 2)
    assert encoder.dense[1].weight.shape == (64, 128 * 32) and encoder.dense[3].p == 0.3
    s = model.settings
    assert (s.optimiser, s.learning_rate, s.batch_size, s.epochs) == ("adam", 1e-4, 64, 150)
    assert s.early_stopping == "f1" and s.smote


def test_the_papers_literal_input_is_one_vector_of_channels():
    network = paper_model("cnn_transformer", one_vector=True).build(False).eval()
    assert network.encoder.dense[1].weight.shape == (64, 9 * 32)
    x = torch.randn(2, 18, 12)
    forwards, backwards = (network({"eeg_windows": x}).logit for x in (x, x.flip(2)))
    torch.testing.assert_close(forwards, backwards)


def test_the_paper_densenet_is_densenet_121():
    with torch.device("meta"):
        network, peer = paper_model("densenet").build(False), timm.create_model("densenet121")
    ours = [m.weight.shape[:2] for m in network.body.modules() if isinstance(m, nn.Conv1d)]
    assert ours == [m.weight.shape[:2] for m in peer.modules() if isinstance(m, nn.Conv2d)][1:]


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_each_paper_preset_overfits_a_tiny_batch(kind):
    """Two rows of each class, each a few slow waves. Its sizes and optimiser are the preset's."""
    model = paper_model(kind, noise=0, shift=0, rotation=0, zoom=0, flip=False)
    torch.manual_seed(0)
    inputs = {
        step: functional.interpolate(
            torch.randn(4, shape[0], *[4] * (len(shape) - 1)), shape[1:]
        ).numpy()
        for step, shape in model.spec["shapes"].items()
    }
    examples, labels = Examples(inputs, np.arange(4)), np.array([0, 1, 0, 1])
    network = model.build(False)
    changes = {"epochs": 15, "warmup_epochs": 7} if kind in VITS else {"epochs": 80}
    train(
        network,
        examples,
        Targets(labels, np.arange(4)),
        model.settings.model_copy(update=changes),
        0,
    )
    assert probabilities(network, examples, 4) == pytest.approx(labels, abs=0.1)


@pytest.mark.parametrize("kind", KINDS)
def test_a_saved_model_scores_as_the_fitted_one(kind, tmp_path):
    windows, labels = noise(8, 3)
    model, loaded = make_model(kind, **QUICK), make_model(kind, **QUICK)
    samples = shelve(tmp_path / "shelf", windows, model)
    model.fit(samples, labels, Context())
    model.save(tmp_path)
    loaded.load(tmp_path)
    assert np.array_equal(model.predict(samples), loaded.predict(samples))
    assert loaded.predict(samples.take([5])) == pytest.approx(model.predict(samples)[5], abs=1e-6)


@pytest.mark.parametrize("final_epochs", [0, 1])
def test_held_out_people_shape_the_weights_only_in_the_final_epochs(final_epochs, tmp_path):
    windows, labels = noise(10, 3)
    model = make_model("cnn_transformer", **QUICK)
    samples = shelve(tmp_path / "before", windows, model)
    model.fit(samples, labels, Context())
    windows[model.held_out] = noise(2, 3, seed=1)[0]
    fitted = [make_model("cnn_transformer", epochs=1, final_epochs=final_epochs) for _ in range(2)]
    for one, seen in zip(
        fitted, (samples, shelve(tmp_path / "after", windows, model)), strict=True
    ):
        one.fit(seen, labels, Context())
    assert np.array_equal(*(one.predict(samples) for one in fitted)) == (not final_epochs)
    assert (fitted[0].held_out is None) == bool(final_epochs)
    assert [row["epoch"] for row in fitted[0].history] == [1, 2][: 1 + final_epochs]


def test_max_windows_are_evenly_spaced():
    examples = Examples({"x": np.arange(12)}, np.repeat([0, 1], [2, 10])).spaced(5)
    assert examples.batch(np.arange(len(examples)))["x"].tolist() == [0, 1, 2, 4, 6, 8, 10]


@pytest.mark.parametrize("front", ["filter_bank", "spectra", "convolution", "none"])
@pytest.mark.parametrize(
    ("channels", "samples", "rate"), [(1, 10, 20), (3, 333, 111), (64, 64, 128)]
)
def test_the_encoder_takes_any_window_and_absent_signal(front, channels, samples, rate):
    encoder = CnnTransformerEncoder(EncoderSizes(front=front), channels, samples, rate, (1, 8))
    x = torch.randn(5, channels, samples)
    x[0] = 0
    encoder.calibrate(x)
    embedding = encoder(x)
    embedding.sum().backward()
    assert embedding.shape == (5, encoder.width) and embedding.isfinite().all()
    assert all(p.grad.isfinite().all() for p in encoder.parameters() if p.requires_grad)


def test_half_the_spatial_filters_start_as_single_channels():
    front = PowerFront(EncoderSizes(filters=8), 4, 256, 128, (1, 45))
    torch.manual_seed(0)
    front.calibrate((torch.eye(4) + 0.2 * torch.rand(4, 4)) @ torch.randn(50, 4, 256))
    start = functional.normalize(front.spatial @ front.whitening, dim=2)[:, :4]
    torch.testing.assert_close(start, torch.eye(4).expand_as(start), atol=0.01, rtol=0)


def test_spectra_are_scipys():
    sizes = EncoderSizes(front="spectra", bands=8, pool=1, normalise="none")
    x = 100 * torch.randn(2, 3, 256, generator=torch.Generator().manual_seed(0))
    ours = PowerFront(sizes, 3, 256, 128, (1, 17)).log_power(x).exp().view(2, 7, 8, 3)
    taper = signal.windows.hamming(64)
    power = abs(signal.stft(x.numpy(), 128, taper, 64, boundary=None)[2] * taper.mean()) ** 2
    np.testing.assert_allclose(ours.permute(0, 3, 2, 1), power[:, :, 1:9], rtol=2e-3)


@pytest.mark.parametrize("method", ["zscore", "minmax", "none"])
def test_networks_scale_a_window_as_the_images_do(method):
    x = noise(1, 3)[0][0].astype(np.float32)
    np.testing.assert_allclose(
        WindowScale(method)(torch.tensor(x)), normalise(x, method), atol=1e-5
    )


def test_the_papers_patch_embedding_is_a_strided_convolution():
    patches = Patches(VitSizes(patch=(4, 4), per_frequency=False, jitter=0), 1, 8, 12)
    image = torch.randn(2, 1, 8, 12)
    kernel = patches.weight[0].T.reshape(-1, 3, 4, 4)
    expected = functional.conv2d(image.expand(-1, 3, -1, -1), kernel, stride=4).flatten(2).mT
    torch.testing.assert_close(patches(image), expected + patches.position)


def test_cross_attention_is_torchs_without_an_output_projection():
    fusion, peer = Fusion(16, 8, False), nn.MultiheadAttention(16, 8, bias=False, batch_first=True)
    ours = fusion.attention
    peer.in_proj_weight.data = torch.cat([ours.query.weight, ours.key.weight, ours.value.weight])
    nn.init.eye_(peer.out_proj.weight)
    one, other = torch.randn(2, 3, 5, 16)
    both = torch.cat([peer(one, other, other)[0], peer(other, one, one)[0]], 2)
    torch.testing.assert_close(fusion(one, other), fusion.project(both))


def test_a_pretrained_encoder_comes_from_a_file_that_scoring_does_not_need(tmp_path):
    name, file = "test_vit.r160_in1k", tmp_path / "start.safetensors"
    start = timm.create_model(name)
    save_file(start.state_dict(), file)
    settings = QUICK | {"pretrained": name, "weights_file": str(file), "learning_rate": 1e-9}
    model, loaded = make_model("fusion_vit", **settings), make_model("fusion_vit", **settings)
    windows, labels = noise(4, 2)
    samples = shelve(tmp_path / "shelf", windows, model)
    model.fit(samples, labels, Context())
    torch.testing.assert_close(
        model.network.encoder[1].mlp.fc1.weight.cpu(), start.blocks[0].mlp.fc1.weight
    )
    assert {values.shape for values in attention(model, samples).values()} == {(48, 4)}
    model.save(tmp_path)
    file.unlink()
    loaded.load(tmp_path)
    assert np.array_equal(loaded.predict(samples), model.predict(samples))


def test_weights_that_cannot_be_had_stop_the_run_with_the_remedy(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(UserError, match=r"Could not download.*weights_file"):
        timm_network("test_vit.r160_in1k", True)
    save_file({"other": torch.zeros(1)}, tmp_path / "other.safetensors")
    for file in ("other.safetensors", "absent.safetensors"):
        with pytest.raises(UserError, match=rf"{file}.*weights_file"):
            timm_network("test_vit.r160_in1k", True, str(tmp_path / file))


@pytest.mark.parametrize(
    ("kind", "settings", "remedy"),
    [
        ("fusion_vit", {"spectrogram": {"rows": 20}}, "same rows"),
        ("fusion_vit", {"encoder": {"heads": 5}}, "multiple"),
        ("vit_spectrogram", {"weights_file": "w.safetensors"}, "`pretrained`"),
        ("cnn", {"one_vector": True}, "preset: paper"),
        ("densenet", {"early_stopping": "f1", "validation_share": 0}, "raise validation_share"),
    ],
)
def test_settings_that_cannot_work_are_refused(kind, settings, remedy):
    with pytest.raises(ValidationError, match=remedy):
        make_model(kind, **settings)


def test_one_override_keeps_the_rest_of_a_preset():
    assert make_model("cnn", encoder={"filters": 4}).settings.encoder.layers == 0
    assert make_model("fusion_vit", pretrained="test_vit").settings.learning_rate == 1e-4
    sizes = make_model("fusion_vit", preset="paper", encoder={"layers": 2}).settings.encoder
    assert (sizes.layers, sizes.width) == (2, 768)


def test_networks_and_training_import_with_four_libraries():
    script = """
import importlib, pkgutil, sys
for absent in "pydantic pandas pyarrow scipy sklearn imblearn mne librosa matplotlib rich".split():
    sys.modules[absent] = None
for package in ("szfuse.networks", "szfuse.training"):
    for module in pkgutil.iter_modules(importlib.import_module(package).__path__):
        importlib.import_module(f"{package}.{module.name}")
"""
    subprocess.run([sys.executable, "-c", script], check=True)
