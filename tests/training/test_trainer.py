import copy
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file
from sklearn import metrics as oracle
from torch import nn

from szfuse.config.training import Training
from szfuse.errors import UserError
from szfuse.training.examples import Examples, Targets
from szfuse.training.optimiser import learning_rate
from szfuse.training.predict import metrics, probabilities
from szfuse.training.sites import make_sites
from szfuse.training.trainer import train


class Net(nn.Module):
    def __init__(self, *layers):
        super().__init__()
        self.layers = nn.Sequential(nn.Flatten(), *layers)

    def forward(self, batch):
        return self.layers(batch["x"])


def linear():
    torch.manual_seed(0)
    return Net(nn.Linear(8, 1))


def deep():
    torch.manual_seed(0)
    return Net(nn.Linear(8, 16), nn.BatchNorm1d(16), nn.ReLU(), nn.Dropout(0.2), nn.Linear(16, 1))


def cohort(people=40, windows=3, rate=0.3, effect=1.0):
    random = np.random.default_rng(0)
    label = (random.random(people) < rate).astype(int)
    sample = np.repeat(np.arange(people), windows)
    x = random.normal(size=(len(sample), 2, 4))
    x[:, 0, 0] += effect * label[sample]
    site = np.where(np.arange(people) < people // 4, "small", "large")
    return Examples({"x": x}, sample, ("x",)), Targets(label, np.arange(people), site)


def halves(examples, people):
    first = examples.sample < people
    return examples.take(np.flatnonzero(first)), examples.take(np.flatnonzero(~first))


EVERYTHING = {
    "epochs": 6, "batch_size": 16, "noise": 0.1, "shift": 0.3, "time_mask": 0.3, "warmup_epochs": 1,
    "average_last": 0.7, "early_stopping": "auc", "windows_per_epoch": 2, "learning_rate": 0.01,
}  # fmt: skip


def resumable(checkpoint, die_in_epoch=None, **changes):
    """Returns the weights, the history, and how many epochs this call began."""
    examples, targets = cohort()
    learners, validation = halves(examples, 30)
    network, begun = deep(), []

    def watch(module, _):
        if module.training and not (begun and begun[-1]) and len(begun) // 2 + 1 == die_in_epoch:
            signal.raise_signal(signal.SIGKILL) if __name__ == "__main__" else sys.exit()
        if module.training != bool(begun and begun[-1]):
            begun.append(module.training)

    network.register_forward_pre_hook(watch)
    settings = Training(**EVERYTHING | changes)
    trained = train(network, learners, targets, settings, 7, validation, checkpoint)
    return network.state_dict(), trained.history, sum(begun)


def same(one, other):
    return one.keys() == other.keys() and all(torch.equal(one[k], other[k]) for k in one)


@pytest.mark.parametrize("changes", [{}, {"optimiser": "sgd", "smote": True}, {"federated": True}])
def test_resuming_is_bit_identical_and_repeats_no_finished_epoch(tmp_path, changes):
    weights, history, _ = resumable(None, **changes)
    with pytest.raises(SystemExit):
        resumable(tmp_path / "state", die_in_epoch=5, **changes)
    resumed, resumed_history, epochs = resumable(tmp_path / "state", **changes)
    assert same(weights, resumed) and history == resumed_history and epochs == 2
    replayed, _, epochs = resumable(tmp_path / "state", **changes)
    assert same(weights, replayed) and epochs == 0


@pytest.mark.slow
def test_resuming_after_kill_9(tmp_path):
    command = [sys.executable, __file__, str(tmp_path)]
    assert subprocess.run([*command, "4"]).returncode == -signal.SIGKILL
    subprocess.run([*command, "0"], check=True)
    assert same(load_file(tmp_path / "weights"), resumable(None)[0])


def test_a_federated_round_is_the_weighted_mean_of_local_updates():
    examples, targets = cohort()
    options = {"epochs": 1, "batch_size": 999, "optimiser": "sgd", "learning_rate": 0.5}
    federated = linear()
    trained = train(federated, examples, targets, Training(**options, federated=True), 0)
    local = [linear(), linear()]
    errors = []
    for network, rows in zip(local, halves(examples, 10), strict=True):
        train(network, rows, targets, Training(**options), 0)
        means = rows.sample_means(probabilities(federated, rows, 64), 40)
        errors.append(np.nanmean((means - targets.label) ** 2))
    small, large = (network.state_dict() for network in local)
    for name, weights in federated.state_dict().items():
        assert not torch.allclose(small[name], large[name], atol=1e-3)
        torch.testing.assert_close(weights, 0.25 * small[name] + 0.75 * large[name])
    assert trained.history[0]["federated_error"] == pytest.approx(np.mean(errors))


def test_early_stopping_keeps_the_best_epoch():
    examples, targets = cohort(effect=0)
    learners, validation = halves(examples, 20)
    settings = Training(epochs=200, early_stopping="loss", patience=3, learning_rate=0.05)
    network = deep()
    history = train(network, learners, targets, settings, 0, validation).history
    losses = [row["validation_loss"] for row in history]
    assert len(losses) == np.argmin(losses) + 1 + 3
    kept = validation.sample_means(probabilities(network, validation, 64), 40)
    assert metrics(kept, targets.label)["loss"] == pytest.approx(min(losses))


def test_averaging_and_the_diagnostics_match_a_hand_calculation():
    examples, targets = cohort()
    options = {"batch_size": 999, "optimiser": "sgd", "momentum": 0, "weight_decay": 0}
    options |= {"schedule": "constant", "learning_rate": 0.004}
    path = []
    for epochs in (1, 2, 3, 4):
        network = linear()
        train(network, examples, targets, Training(epochs=epochs, **options), 0)
        path.append(nn.utils.parameters_to_vector(network.parameters()).detach())
    network = linear()
    settings = Training(epochs=4, average_last=0.5, **options)
    history = train(network, examples, targets, settings, 0).history
    averaged = nn.utils.parameters_to_vector(network.parameters())
    torch.testing.assert_close(averaged, (path[2] + path[3]) / 2)
    steps = torch.stack(path).diff(dim=0)
    change = ((steps[2] - steps[1]) / 0.004).square().sum()
    assert history[3]["gradient_change"] == pytest.approx(change.item(), rel=0.05)
    assert 0 < history[3]["stable_share"] == (steps[2].abs() < 1e-4).double().mean() < 1


@pytest.mark.parametrize(
    "lever", [{"smote": True}, {"class_weight": "balanced"}, {"class_weight": 0.8}]
)
def test_the_prior_shift_restores_the_true_rate(lever):
    examples, targets = cohort(people=1500, windows=1, rate=0.15, effect=0.5)
    network = linear()
    settings = Training(epochs=12, batch_size=256, learning_rate=0.05, **lever)
    shift = train(network, examples, targets, settings, 0).prior_shift
    assert probabilities(network, examples, 256).mean() > 0.35
    corrected = probabilities(network, examples, 256, shift).mean()
    assert corrected == pytest.approx(targets.label.mean(), abs=0.02)


@pytest.mark.parametrize("most", [None, 4])
def test_long_recordings_count_no_more_than_short_ones(most):
    sample = np.repeat([0, 1, 2], [2, 10, 50])
    targets = Targets(np.array([0, 1, 1]), np.arange(3))
    (site,), shift = make_sites(Examples({}, sample), targets, Training(windows_per_epoch=most), 0)
    drawn = site.draw(np.random.default_rng(0))
    assert len(set(drawn)) == len(drawn) == (10 if most else 62)
    mass = np.bincount(sample[drawn], site.weight[drawn])
    assert mass == pytest.approx(np.full(3, len(drawn) / 3))
    assert shift == pytest.approx(0)


def test_a_probability_does_not_depend_on_the_batch():
    examples, targets = cohort()
    network = deep()
    train(network, examples, targets, Training(epochs=2, precision="bfloat16"), 0)
    alone, together = (probabilities(network, examples, size) for size in (1, 64))
    assert alone == pytest.approx(together, abs=1e-6)


def test_training_leaves_the_global_random_state_alone():
    network = deep()
    state, twin = torch.get_rng_state(), copy.deepcopy(network)
    train(network, *cohort(), Training(epochs=1), 0)
    assert torch.equal(state, torch.get_rng_state())
    train(twin, *cohort(), Training(epochs=1), 1)
    assert not same(network.state_dict(), twin.state_dict())


def test_a_part_of_a_network_can_learn_at_its_own_pace():
    start, usual, slowed = deep(), deep(), deep()
    slowed.layers[1].pace = 0.1
    for network in (usual, slowed):
        train(
            network,
            *cohort(),
            Training(epochs=1, batch_size=999, optimiser="sgd", learning_rate=1),
            0,
        )
    for layer, pace in ((1, 0.1), (5, 1)):
        steps = [net.layers[layer].weight - start.layers[layer].weight for net in (usual, slowed)]
        torch.testing.assert_close(steps[0] * pace, steps[1])


def test_divergence_is_explained():
    examples, targets = cohort(effect=1e30)
    with pytest.raises(UserError, match="learning_rate"):
        train(linear(), examples, targets, Training(optimiser="sgd", learning_rate=10), 0)


def test_the_speech_papers_schedule():
    settings = Training(
        epochs=100, warmup_epochs=10, cycles=3, learning_rate=0.1, min_learning_rate=1e-4
    )
    optimiser = torch.optim.SGD(linear().parameters(), 0.1)
    cycles = torch.optim.lr_scheduler.CosineAnnealingWarmRestarts(optimiser, 30, eta_min=1e-4)
    for epoch in np.arange(0.25, 90, 2.5):
        cycles.step(epoch)
        assert learning_rate(settings, 10 + epoch) == pytest.approx(cycles.get_last_lr()[0])
    assert [learning_rate(settings, e) for e in (0, 5, 10)] == pytest.approx([1e-4, 0.05005, 0.1])


@pytest.mark.parametrize("seed", range(3))
def test_logged_metrics_agree_with_scikit_learn(seed):
    random = np.random.default_rng(seed)
    label, probability = random.integers(2, size=50), random.integers(1, 10, 50) / 10
    assert metrics(probability, label) == pytest.approx(
        {
            "loss": oracle.log_loss(label, probability),
            "accuracy": oracle.accuracy_score(label, probability >= 0.5),
            "auc": oracle.roc_auc_score(label, probability),
            "f1": oracle.f1_score(label, probability >= 0.5),
        }
    )


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    save_file(resumable(folder / "state", int(sys.argv[2]))[0], folder / "weights")
