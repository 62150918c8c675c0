"""The one trainer."""

import logging
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import nn

from szfuse.errors import UserError
from szfuse.networks.output import as_output
from szfuse.training.augment import augment
from szfuse.training.checkpoint import Progress, Weights, load_checkpoint, save_checkpoint
from szfuse.training.examples import Examples, Targets
from szfuse.training.hardware import device_of, uses_bfloat16
from szfuse.training.losses import loss
from szfuse.training.optimiser import learning_rate, make_optimiser, matrices
from szfuse.training.predict import metrics, moved, probabilities
from szfuse.training.sites import Site, make_sites
lazy from szfuse.config.training import Training

log = logging.getLogger(__name__)

STABLE = 1e-4
"""Eq. 44 calls a weight stable when an epoch moves it by less than this."""


@dataclass(frozen=True)
class Trained:
    """What a run leaves beside the weights."""

    history: list[dict[str, float]]
    """One row for each epoch."""
    prior_shift: float
    """To subtract from logits, to undo SMOTE and class weights; 0 unless `correct_prior`."""


@contextmanager
def random_stream(*path: int) -> Iterator[np.random.Generator]:
    """Seeds torch, and gives a NumPy generator, from numbers such as (seed, epoch) alone."""
    random = np.random.default_rng([*path, len(path)])
    in_use = torch.cuda.device_count() if torch.cuda.is_initialized() else 0
    with torch.random.fork_rng(devices=range(in_use)):
        torch.manual_seed(int(random.integers(2**63)))
        yield random


def train(
    network: nn.Module,
    examples: Examples,
    targets: Targets,
    settings: Training,
    seed: int,
    validation: Examples | None = None,
    checkpoint: Path | None = None,
    name: str = "",
) -> Trained:
    """Trains the network in place, on its device. Goes on from the checkpoint file if it exists."""
    run = _Run(network, examples, validation, targets, settings, seed)
    if checkpoint and checkpoint.exists():
        run.progress = load_checkpoint(checkpoint, network, run.optimisers)
        log.info("%s: resuming after epoch %d", name, len(run.progress.history))
    while not run.finished():
        row = run.epoch()
        if checkpoint:
            save_checkpoint(checkpoint, network, run.optimisers, run.progress)
        shown = (f"{k} {v:.3f}" for k, v in row.items() if k.endswith(("_loss", "_auc")))
        log.info("%s: epoch %d/%d, %s", name, row["epoch"], settings.epochs, ", ".join(shown))
    if kept := run.progress.best or run.progress.average:
        network.load_state_dict(kept)
    network.zero_grad()
    network.eval()
    return Trained(run.progress.history, run.prior_shift)


class _Run:
    """One network's training. An epoch is a round in which each site starts from the same weights."""

    def __init__(
        self,
        network: nn.Module,
        examples: Examples,
        validation: Examples | None,
        targets: Targets,
        settings: Training,
        seed: int,
    ) -> None:
        self.network, self.examples, self.validation = network, examples, validation
        self.targets, self.settings, self.seed = targets, settings, seed
        self.sites, shift = make_sites(examples, targets, settings, seed)
        self.prior_shift = shift if settings.correct_prior else 0.0
        self.optimisers = [make_optimiser(network, settings) for _ in self.sites]
        self.learned = {name: p for name, p in network.named_parameters() if p.requires_grad}
        self.matrices = matrices(network)
        self.bfloat16 = uses_bfloat16(network, settings.precision)
        self.stops_early = validation is not None and settings.early_stopping != "none"
        self.progress = Progress()

    def finished(self) -> bool:
        done = len(self.progress.history)
        if self.stops_early and done and done - self._best_epoch() >= self.settings.patience:
            return True
        return done >= self.settings.epochs

    def epoch(self) -> dict[str, float]:
        progress, epoch = self.progress, len(self.progress.history)
        before = self._weights()
        gradient = {name: torch.zeros_like(p) for name, p in self.learned.items()}
        seen = np.full(len(self.examples), np.nan)
        merged: Weights = {}
        for number, site in enumerate(self.sites):
            if number:
                self.network.load_state_dict(before)
            with random_stream(self.seed, epoch, number) as random:
                self._train_site(site, self.optimisers[number], random, gradient, seen)
            if len(self.sites) > 1:
                share = site.share / sum(other.share for other in self.sites[: number + 1])
                merged = _blend(merged, self._weights(), share)
        if merged:
            self.network.load_state_dict(merged)

        rows = np.flatnonzero(~np.isnan(seen))
        row = {"epoch": epoch + 1, "learning_rate": learning_rate(self.settings, epoch + 0.5)}
        row |= self._scores("train", self.examples.take(rows), seen[rows])
        row |= self._diagnostics(before, gradient)
        progress.gradient = gradient
        self._validate(row)
        return row

    def _train_site(
        self,
        site: Site,
        optimiser: torch.optim.Optimizer,
        random: np.random.Generator,
        gradient: Weights,
        seen: np.ndarray,
    ) -> None:
        """Adds to the epoch's mean `gradient`, and notes each real row's probability in `seen`."""
        settings, device = self.settings, device_of(self.network)
        labels = torch.from_numpy(self.targets.label[site.sample]).to(device, torch.float32)
        weights = torch.from_numpy(site.weight).to(device)
        passes = settings.local_epochs if settings.federated else 1
        steps = [rows for _ in range(passes) for rows in _split(site.draw(random), settings)]
        logits = []
        self.network.train()
        for step, rows in enumerate(steps):
            when = len(self.progress.history) + (step + 0.5) / len(steps)
            for group in optimiser.param_groups:
                group["lr"] = learning_rate(settings, when) * group["pace"]
            batch = moved(site.rows.batch(self.examples, rows), self.network)
            batch = augment(batch, self.examples.augmented, settings)
            with torch.autocast(device.type, torch.bfloat16, enabled=self.bfloat16):
                output = as_output(self.network(batch))
            optimiser.zero_grad()
            loss(output, labels[rows], weights[rows], self.matrices, settings).backward()
            if settings.clip_gradient:
                nn.utils.clip_grad_norm_(
                    self.learned.values(), settings.clip_gradient, foreach=True
                )
            for name, parameter in self.learned.items():
                if parameter.grad is not None:
                    gradient[name].add_(parameter.grad, alpha=site.share / len(steps))
            optimiser.step()
            logits.append(output.logit.detach())
        drawn, logit = np.concatenate(steps), torch.cat(logits).cpu()
        if not (logit.isfinite().all() and all(p.sum().isfinite() for p in self.learned.values())):
            raise UserError(
                f"Training diverged in epoch {len(self.progress.history) + 1}. "
                "Lower the model's learning_rate, or set clip_gradient: 1."
            )
        real = site.rows.share[drawn] == 0
        seen[site.rows.near[drawn[real]]] = (logit - self.prior_shift).sigmoid().numpy()[real]

    @torch.no_grad()
    def _diagnostics(self, before: Weights, gradient: Weights) -> dict[str, float]:
        """Eq. 31, Eq. 44 and, among several sites, Eq. 28."""
        last = self.progress.gradient
        change = sum(float((g - last.get(name, 0)).square().sum()) for name, g in gradient.items())
        stable = sum(int(((p - before[n]).abs() < STABLE).sum()) for n, p in self.learned.items())
        count = sum(p.numel() for p in self.learned.values())
        row = {"gradient_change": change, "stable_share": stable / count}
        if len(self.sites) > 1:
            means = self.examples.sample_means(
                self._predict(self.examples), len(self.targets.label)
            )
            squared = (means - self.targets.label) ** 2
            errors = [squared[np.unique(site.sample)].mean() for site in self.sites]
            row["federated_error"] = float(np.mean(errors))
        return row

    def _validate(self, row: dict[str, float]) -> None:
        """Scores the weights that stopping now would keep, and adds the row to the history."""
        progress, settings = self.progress, self.settings
        averaged = row["epoch"] - settings.epochs + round(settings.average_last * settings.epochs)
        current = self._weights() if averaged > 0 else {}
        if current:
            progress.average = _blend(progress.average, current, 1 / averaged)
            self.network.load_state_dict(progress.average)
        if self.validation is not None:
            row |= self._scores("validation", self.validation, self._predict(self.validation))
        progress.history.append(row)
        if self.stops_early and self._best_epoch() == row["epoch"]:
            progress.best = self._weights()
        if current:
            self.network.load_state_dict(current)

    def _best_epoch(self) -> int:
        """AUC and F1 move in steps on few people, so the loss breaks their ties."""
        name = self.settings.early_stopping

        def merit(row: dict[str, float]) -> tuple[float, float]:
            return 0 if name == "loss" else row[f"validation_{name}"], -row["validation_loss"]

        return int(max(self.progress.history, key=merit)["epoch"])

    def _predict(self, examples: Examples) -> np.ndarray:
        return probabilities(self.network, examples, self.settings.batch_size, self.prior_shift)

    def _scores(self, prefix: str, examples: Examples, rows: np.ndarray) -> dict[str, float]:
        label = self.targets.label
        scores = metrics(examples.sample_means(rows, len(label)), label)
        return {f"{prefix}_{name}": value for name, value in scores.items()}

    def _weights(self) -> Weights:
        return {name: tensor.clone() for name, tensor in self.network.state_dict().items()}


def _split(rows: np.ndarray, settings: Training) -> list[np.ndarray]:
    """Batches of nearly equal size. Batch normalisation cannot take a lone row, so it goes twice."""
    batches = np.array_split(rows, math.ceil(len(rows) / settings.batch_size))
    return [batch if len(batch) > 1 else batch.repeat(2) for batch in batches]


def _blend(mean: Weights, new: Weights, share: float) -> Weights:
    """A running mean, moved towards new weights by their share. Counters take the new value."""
    if not mean:
        return new
    return {n: mean[n].lerp(w, share) if w.is_floating_point() else w for n, w in new.items()}
