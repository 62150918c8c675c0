"""The speech models, task fusion and Grad-CAM, on simulated voices."""

import numpy as np
import pandas as pd
import pytest
import soundfile
import torch
from safetensors.torch import save_file
from scipy.optimize import minimize
from scipy.special import softmax

from inprocess import PEOPLE, SPEECH, prepared
from szfuse.config.jobs import Recipe
from szfuse.config.model import ModelSettings
from szfuse.config.speech_models import Ase, ResNetAseMfccSettings, ResNetSettings
from szfuse.datasets import simulated_eeg, simulated_voices
from szfuse.datasets.simulate import invent_people, write_participants
from szfuse.explain.grad_cam import grad_cam
from szfuse.explain.registry import RESNETS
from szfuse.explain.speech_networks import pictures
from szfuse.explain.tasks import SHOWN, feature_fusion_gain, task_fusion_gain
from szfuse.inputs.samples import Inputs
from szfuse.models.ase import AseFeatures
from szfuse.models.base import Context, Model
from szfuse.models.build import build
from szfuse.models.resnet import ResNetModel
from szfuse.models.task_fusion import EQUAL, TaskFusion
from szfuse.networks.pretrained import timm_network
from szfuse.stats.metrics import auc
from szfuse.stats.mixture import PRIOR, best_weights, weighted_mean
from szfuse.stats.splits import inner_folds
from szfuse.training.optimiser import learning_rate
from toys import toy

TASKS = tuple(sorted(simulated_voices.TASKS))
SMALL = {"pretrained": False, "stages": 2, "epochs": 10}


def samples_of(folder, people, settings=None):
    """Everyone's samples, with the images that a ResNet with these settings reads."""
    write_participants(folder, people)
    study = PEOPLE | SPEECH | {"covariates": ["age", "sex", "education"]}
    samples = prepared(folder, study, "resnet18", settings).samples
    assert samples.frame["id"].tolist() == people["id"].tolist()
    return samples


def simulated(folder, count, effect, **options):
    rng = np.random.default_rng(0)
    people = invent_people(count, rng)
    simulated_voices.write(folder, people, effect, rng, **options)
    return people


def model_of(kind, tasks=TASKS, **settings):
    return build(Recipe(kind=kind, settings=settings, inputs=("speech",), tasks=tasks))


def cross_validated(kind, samples, labels, tasks=TASKS, **settings):
    """Each person's held-out probabilities, the model's own and its parts', and the folds' models."""
    frames, models = [], []
    for fold, (train, test) in enumerate(inner_folds(labels, samples.groups, 3, 0)):
        models.append(model := model_of(kind, tasks, **settings))
        model.fit(samples.take(train), labels[train], Context(fold))
        tested = samples.take(test)
        frames.append(pd.DataFrame({"own": model.predict(tested), **model.parts(tested)}, test))
    return pd.concat(frames).sort_index(), models


@pytest.fixture(scope="module")
def one_telling_task(tmp_path_factory):
    folder = tmp_path_factory.mktemp("voices")
    people = simulated(folder, 90, effect=2, signal_tasks=["neutral"])
    return samples_of(folder, people), people["label"].to_numpy()


@pytest.mark.parametrize(
    ("kind", "settings"),
    [("acoustic", {}), pytest.param("resnet18", SMALL, marks=pytest.mark.slow)],
)
def test_the_telling_task_weighs_most_and_fusion_beats_equal_weights(
    one_telling_task, kind, settings
):
    samples, labels = one_telling_task
    scores, models = cross_validated(kind, samples, labels, **settings)
    weights = pd.DataFrame([model.learned["task_weights"] for model in models])
    print(kind, weights.mean().to_dict(), {part: auc(labels, scores[part]) for part in scores})
    assert (weights.idxmax(axis=1) == "neutral").all()
    np.testing.assert_allclose(weights.sum(axis=1), 1)
    assert auc(labels, scores["own"]) > auc(labels, scores[EQUAL])
    np.testing.assert_allclose(scores[EQUAL], scores[list(TASKS)].mean(axis=1))


class Memoriser(Model):
    """Knows its training people's labels in every task, and other people's only in `neutral`."""

    def fit(self, samples, labels, context):
        self.seen = dict(zip(samples.rows, labels, strict=True))

    def predict(self, samples):
        guess = 0.2 + 0.6 * (samples.rows % 2) if samples.task == "neutral" else 0.5
        known = np.array([self.seen.get(row, np.nan) for row in samples.rows])
        return np.where(np.isnan(known), guess, known)

    save = load = None


def test_weights_come_from_people_whom_the_model_did_not_see(one_telling_task, monkeypatch):
    samples, labels = one_telling_task

    def neutral_weight():
        settings = ModelSettings()
        model = TaskFusion(settings, ["speech"], lambda: Memoriser(settings, ["speech"]), TASKS)
        model.fit(samples, labels, Context())
        return model.learned["task_weights"]["neutral"]

    assert neutral_weight() > 0.9
    everyone = np.arange(len(samples))
    monkeypatch.setattr("szfuse.models.task_fusion.inner_folds", lambda *_: [(everyone, everyone)])
    assert neutral_weight() == pytest.approx(1 / 3)


@pytest.mark.parametrize("seed", range(5))
def test_the_weights_are_the_optimum_that_scipy_finds(seed):
    rng = np.random.default_rng(seed)
    labels, count = rng.integers(0, 2, 60), seed + 2
    logits = rng.normal(size=(60, count)) + (2 * labels[:, None] - 1) * rng.random(count)
    probabilities = np.where(rng.random(logits.shape) < 0.3, np.nan, 1 / (1 + np.exp(-logits)))

    def cost(free):
        fused = weighted_mean(probabilities, softmax(free))
        likelihood = np.where(labels == 1, fused, 1 - fused)
        return -np.nansum(np.log(likelihood)) - PRIOR * np.log(softmax(free)).sum()

    optimum = softmax(minimize(cost, np.zeros(count)).x)
    np.testing.assert_allclose(best_weights(probabilities, labels), optimum, atol=1e-3)


@pytest.mark.parametrize("per_task", [True, False])
def test_missing_rare_and_new_tasks(tmp_path, per_task):
    people = simulated(tmp_path, 14, effect=2, seconds=1.5)
    speech = tmp_path / "speech"
    (speech / "sim0013_neutral.wav").unlink()
    (speech / "sim0001_neutral.wav").rename(speech / "sim0001_rare.wav")
    for task in TASKS:
        (speech / f"sim0014_{task}.wav").rename(speech / f"sim0014_new{task}.wav")
    samples, labels = samples_of(tmp_path, people), people["label"].to_numpy()
    model = model_of("acoustic", (*TASKS, "rare"), per_task=per_task)
    model.fit(samples.take(range(12)), labels[:12], Context())
    fused, parts = model.predict(samples), pd.DataFrame(model.parts(samples))
    weights = pd.Series(model.learned["task_weights"])
    assert (weights["rare"] == 0) == per_task
    assert np.isnan(parts.loc[12, "neutral"])
    done = ["negative", "positive"]
    assert fused[12] == pytest.approx(np.average(parts.loc[12, done], weights=weights[done]))
    assert ((fused > 0) & (fused < 1)).all()

    (tmp_path / "model").mkdir()
    model.save(tmp_path / "model")
    loaded = model_of("acoustic", (*TASKS, "rare"), per_task=per_task)
    loaded.load(tmp_path / "model")
    np.testing.assert_allclose(loaded.predict(samples), fused)


def test_eeg_tasks_are_fused_too(tmp_path):
    rng, raw = np.random.default_rng(0), tmp_path / "raw"
    people = invent_people(24, rng)
    for task, effect in {"closed": 4, "open": 0}.items():
        (raw / task).mkdir(parents=True)
        simulated_eeg.write(raw / task, people, effect, rng, seconds=12)
    write_participants(raw, people)
    study = prepared(raw, PEOPLE | {"eeg": {"files": "{task}/eeg/{id}.edf"}}, "band_power")
    model = build(study.recipe)
    model.fit(study.samples, study.cohort.labels, Context())
    assert model.learned["task_weights"]["closed"] > 0.6


def test_education_is_filled_from_training_people_of_like_sex_and_age(tmp_path):
    nan = np.nan
    training = [(30, "F", 10), (32, "f", 14), (40, "F", 18), (31, "M", 6), (50, "M", nan)]
    gaps = [(31, "F", nan), (38, "F", nan), (39, "M", nan), (31, None, nan), (nan, "F", nan)]
    filled = [12, 18, 6, 6, 14]
    twins = [(*person[:2], years) for person, years in zip(gaps, filled, strict=True)]
    table = pd.DataFrame([*training, *gaps, *twins, (31, "F", 99)], columns=["Age", "sex", "years"])
    frame = pd.DataFrame({"id": table.index.astype(str), "group": table.index})
    samples = Inputs(frame, {"covariates": table}).samples
    fitted, loaded = (AseFeatures(Ase(education="years")) for _ in range(2))
    fitted.fit(samples.take(range(5)))
    fitted.save(tmp_path)
    loaded.load(tmp_path)
    for features in (fitted, loaded):
        values = features.transform(samples)
        np.testing.assert_allclose(values[5:10], values[10:15])
        np.testing.assert_allclose(features.transform(samples.take([5])), values[[5]])


def test_a_test_persons_weights_and_education_owe_nothing_to_other_test_people(
    tmp_path, monkeypatch
):
    people = simulated(tmp_path / "raw", 16, effect=1, seconds=1.2)
    people.loc[12:, ["age", "sex"]] = 70, "F"
    people.loc[[3, 12], "education"] = np.nan
    _, _, settings = toy("resnet18_ase")

    def watched(others_education):
        people.loc[13:, "education"] = others_education
        samples = samples_of(tmp_path / "raw", people, {"log_mel": settings["log_mel"]})
        model = model_of("resnet18_ase", **settings)
        model.fit(samples.take(range(12)), people["label"].to_numpy()[:12], Context())
        return [model.predict(samples.take(range(12, 16)))[0], *model.weights]

    assert watched(2) == pytest.approx(watched(25), abs=1e-6)
    honest = AseFeatures.fit

    def leaky(self, samples):
        everyone = AseFeatures(self.columns)
        honest(everyone, samples.inputs.samples)
        values, self.donors = honest(self, samples), everyone.donors
        return values

    monkeypatch.setattr(AseFeatures, "fit", leaky)
    assert watched(2)[0] != pytest.approx(watched(25)[0], abs=1e-3)


@pytest.mark.slow
def test_only_the_ase_models_find_a_signal_that_is_in_age_alone(tmp_path):
    people = simulated(tmp_path, 120, effect=0, tasks=["neutral"])
    people["age"] = np.random.default_rng(1).normal(30 + 16 * people["label"], 8).round()
    samples, labels = samples_of(tmp_path, people), people["label"].to_numpy()
    found = {}
    for kind, settings in {"acoustic": {}, **dict.fromkeys(RESNETS, SMALL)}.items():
        found[kind] = auc(labels, cross_validated(kind, samples, labels, (), **settings)[0]["own"])
    print(found, "age itself", auc(labels, people["age"]))
    for kind, score in found.items():  # By chance, the AUC of 120 people has an SD of 0.053.
        assert score > 0.8 if "ase" in kind else abs(score - 0.5) < 0.16, found


@pytest.mark.slow
def test_grad_cam_peaks_at_a_planted_time_and_band(tmp_path):
    people = simulated(tmp_path, 60, effect=0, tasks=["neutral"])
    for name in people["id"][people["label"] == 1]:
        samples, rate = soundfile.read(path := tmp_path / "speech" / f"{name}_neutral.wav")
        time = np.arange(len(samples)) / rate
        warble = np.sin(2 * np.pi * 3000 * time + 20 * np.sin(2 * np.pi * 10 * time))
        soundfile.write(path, samples + 0.1 * warble * (abs(time - 2.7) < 0.4), rate)
    samples, labels = samples_of(tmp_path, people), people["label"].to_numpy()
    model = model_of("resnet18", (), pretrained=False, epochs=40)
    model.fit(samples.take(range(40)), labels[:40], Context())
    maps = np.array(list(pictures(model, samples.take(range(41, 60, 2)), np.ones(10))))[:, 1]
    bands, frames = np.unravel_index(maps.reshape(10, -1).argmax(axis=1), maps.shape[1:])
    axes = samples.windows("log_mel").notes
    hertz, seconds = np.take(axes["hertz"], bands), np.take(axes["seconds"], frames)
    print(hertz, seconds)
    # The sound spans 400 Hz and 0.8 s. A cell of the map spans about 1,000 Hz there, and 0.3 s.
    assert np.mean((abs(hertz - 3000) < 700) & (abs(seconds - 2.7) < 0.55)) >= 0.9


def test_grad_cam_of_a_linear_head_is_the_class_activation_map():
    torch.manual_seed(0)
    network = ResNetModel(ResNetSettings(**SMALL, pooling="global"), ["speech"])
    network.spec = {"side_features": 0}
    network = network.build(False).eval()
    torch.nn.init.normal_(network.head.weight)
    batch, seen = {"image": -80 * torch.rand(2, 1, 64, 99)}, []
    network.stages.register_forward_hook(lambda layer, _, output: seen.append(output.detach()))
    (maps,) = grad_cam(network, [network.stages[-1]], batch, (8, 13), np.array([1, 0]))
    evidence = torch.einsum("c,rchw->rhw", network.head.weight[0].detach(), seen[0]) / (8 * 13)
    np.testing.assert_allclose(maps, [evidence[0].relu(), (-evidence[1]).relu()], atol=1e-6)


def test_weights_from_a_file_reach_the_network(tmp_path):
    weights = timm_network("resnet18", pretrained=False).state_dict()
    save_file(weights, tmp_path / "w.safetensors")
    model = model_of("resnet18", (), weights_file=str(tmp_path / "w.safetensors"))
    model.spec = {"side_features": 0}
    assert torch.equal(
        model.build(True).stages[2][1].conv2.weight, weights["layer3.1.conv2.weight"]
    )


def test_the_paper_preset_has_the_published_network_and_schedule():
    settings = ResNetAseMfccSettings(preset="paper", pretrained=False)
    model = ResNetModel(settings, ["speech"])
    model.spec = {"side_features": 3 + 40}
    convolutions = 11_689_512 - 513_000  # ResNet18, less its ImageNet head
    assert sum(p.numel() for p in model.build(False).parameters()) == convolutions + 512 + 43 + 1
    rates = [learning_rate(settings, epoch) for epoch in (0, 10, 39.9999, 40, 70, 99.9999)]
    assert rates == pytest.approx([1e-4, 0.1, 1e-4, 0.1, 0.1, 1e-4], rel=1e-3)


@pytest.mark.slow
def test_the_paper_preset_trains_a_network_for_each_text(tmp_path):
    people = simulated(tmp_path, 10, effect=2, tasks=TASKS[:2])
    settings = {"preset": "paper", "pretrained": False, "epochs": 2, "task_weights": "equal"}
    model = model_of("resnet18_ase_mfcc", TASKS[:2], **settings)
    samples = samples_of(tmp_path, people, settings)
    assert samples.windows("log_mel").shape == (1, 128, 173)
    model.fit(samples, people["label"].to_numpy(), Context())
    assert tuple(model.members) == TASKS[:2]
    assert np.ptp(model.predict(samples)) > 0
    (picture,) = pictures(model.members["neutral"], samples.take([0]), np.ones(1))
    assert picture.shape == (2, 128, 173)
    assert np.isfinite(picture).all()


def test_the_gains_follow_equations_1_and_3():
    table = {
        "plain": [0.6, 0.7, 0.1, 0.8],
        "ase": [0.7, 0.7, 0.1, 0.9],
        "mfcc": [0.9, 0.8, 0.1, 0.9],
    }
    rows = [
        [model, task, *[value] * len(SHOWN)]
        for model, values in table.items()
        for task, value in zip(["a", "b", EQUAL, "fused"], values, strict=True)
    ]
    scores = pd.DataFrame(rows, columns=["model", "task", *SHOWN])
    assert task_fusion_gain(scores)["sensitivity"].tolist() == pytest.approx([0.15, 0.2, 0.05])
    gains = feature_fusion_gain(scores, {"plain": ["ase", "mfcc"]}).set_index("task")["auc"]
    assert gains[["a", "b", "fused"]].tolist() == pytest.approx([0.2, 0.05, 0.1])
