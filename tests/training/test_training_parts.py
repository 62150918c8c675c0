import numpy as np
import pytest
import torch
from imblearn.over_sampling import SMOTE
from scipy import ndimage, stats
from torchvision.ops import sigmoid_focal_loss

from szfuse.config.training import Training
from szfuse.networks.output import Output
from szfuse.training.augment import _warped, augment
from szfuse.training.examples import Examples
from szfuse.training.hardware import best_device
from szfuse.training.losses import contrastive, focal, loss
from szfuse.training.smote import smote


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def changed(x, **settings):
    return augment({"x": x}, ["x"], Training(**settings))["x"]


def test_lazy_smote_makes_imbalanced_learns_rows():
    labels = (np.arange(60) % 5 == 0).astype(int)
    x = np.random.default_rng(0).normal(size=(60, 2, 3))
    x /= x[labels == 1].std(0)
    examples = Examples({"x": x, "whole": np.arange(60)}, np.arange(60))
    blends = smote(Examples({"x": x}, np.arange(60)), np.arange(60), labels, 3)
    batch = blends.batch(examples, np.arange(len(blends.near)))
    expected, expected_labels = SMOTE(random_state=3).fit_resample(x.reshape(60, -1), labels)
    np.testing.assert_allclose(batch["x"].flatten(1), expected, atol=1e-5)
    assert np.array_equal(labels[batch["whole"]], expected_labels) and blends.share.max() <= 0.5


@pytest.mark.parametrize(("rare", "rows"), [(0, 10), (1, 10), (2, 16), (3, 14), (5, 10)])
def test_smote_copes_with_few_rare_rows(rare, rows):
    examples = Examples({"x": np.ones((10, 2))}, np.arange(10))
    assert len(smote(examples, np.arange(10), (np.arange(10) < rare).astype(int), 0).near) == rows


def test_focal_loss_is_torchvisions():
    logit, label = 5 * torch.randn(50), torch.randint(2, (50,)).float()
    for gamma in (0, 0.5, 2):
        torch.testing.assert_close(
            focal(logit, label, gamma), sigmoid_focal_loss(logit, label, -1, gamma)
        )


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("l2_penalty", 9 + 16),
        ("l1_penalty", 3 + 4),
        ("alignment_penalty", 2),
        ("contrastive_penalty", 1),
        ("entropy_penalty", stats.bernoulli(0.9).entropy() / 2),
    ],
)
def test_each_optional_term(term, expected):
    output = Output(torch.tensor([0.9, 0.55]).logit(), torch.ones(2, 3), torch.tensor([1.0, 3.0]))
    arguments = output, torch.tensor([1.0, 0.0]), torch.ones(2), [torch.tensor([[3.0, -4.0]])]
    added = loss(*arguments, Training(**{term: 0.5})) - loss(*arguments, Training())
    assert added.item() == pytest.approx(0.5 * expected, rel=1e-5)


def test_the_contrastive_term_is_least_when_classes_are_apart():
    label = torch.tensor([0, 0, 1, 1])
    assert contrastive(torch.eye(2)[label], label) == 0 < contrastive(torch.ones(4, 2), label)


def test_shifts_roll_each_row_by_its_own_step_and_keep_inputs_aligned():
    x = torch.arange(100.0).expand(30, 2, 100)
    batch = augment({"a": x, "b": x, "c": x}, ["a", "b"], Training(shift=0.1))
    steps = (batch["a"][:, 0, 0].long() + 50) % 100 - 50
    assert steps.abs().max() <= 10 and steps.min() < 0 < steps.max()
    assert torch.equal(batch["a"], torch.stack([x[0].roll(-int(step), -1) for step in steps]))
    assert torch.equal(batch["a"], batch["b"]) and batch["c"] is x


def test_noise_follows_each_rows_scale():
    x = torch.randn(2, 4, 2000) * torch.tensor([1.0, 300.0]).view(2, 1, 1)
    assert (changed(x, noise=0.1) - x).std((1, 2)).tolist() == pytest.approx([0.1, 30], rel=0.05)


@pytest.mark.parametrize(("mask", "other_axis"), [("time_mask", 2), ("frequency_mask", 3)])
def test_a_mask_hides_one_stretch_of_half_the_rows(mask, other_axis):
    x = torch.randn(400, 1, 40, 40)
    differs = changed(x, **{mask: 0.5}) != x
    hidden = differs.any(other_axis)[:, 0]
    assert torch.equal(hidden, differs.all(other_axis)[:, 0])
    assert hidden.diff().sum(1).max() == 2 and 17 <= hidden.sum(1).max() <= 20
    assert hidden.any(1).float().mean() == pytest.approx(0.5, abs=0.08)


def test_rotation_flip_and_zoom():
    x = torch.randn(1, 1, 21, 21)
    turned = _warped(x, torch.tensor([[1.0], [0], [1]]), Training(rotation=20))[0, 0]
    expected = ndimage.rotate(x[0, 0].numpy(), 20, reshape=False, order=1)
    np.testing.assert_allclose(turned[5:-5, 5:-5], expected[5:-5, 5:-5], atol=1e-4)
    flipped = _warped(x, torch.tensor([[0.0], [0], [-1]]), Training(flip=True))
    torch.testing.assert_close(flipped, x.flip(3), atol=1e-4, rtol=0)
    shrunk = _warped(x, torch.tensor([[0.0], [-1], [1]]), Training(zoom=0.5))
    torch.testing.assert_close(shrunk[..., 5:16, 5:16], x[..., ::2, ::2], atol=1e-4, rtol=0)


def test_only_large_or_paper_networks_go_to_a_gpu(monkeypatch):
    small, large = torch.nn.Linear(10, 10), torch.nn.Linear(1000, 1000)
    cases = [(small, "compact"), (small, "paper"), (large, "compact")]
    for present, expected in [(True, ["cpu", "cuda", "cuda"]), (False, ["cpu"] * 3)]:
        monkeypatch.setattr(torch.cuda, "is_available", lambda present=present: present)
        assert [best_device(*case).type for case in cases] == expected
