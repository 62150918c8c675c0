"""LRP and Grad-CAM of an `msrnn`, carried back to named features, and how stable they are."""

from copy import deepcopy
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from scipy.stats import rankdata

from szfuse.explain.grad_cam import grad_cam
from szfuse.explain.lrp import lrp
from szfuse.explain.rankings import by_column
from szfuse.inputs.samples import Samples
from szfuse.models.msrnn import MsRnnModel
from szfuse.networks.msrnn import Branch, MsRnn
from szfuse.training.trainer import random_stream

BATCH = 16
METHODS = ("LRP", "Grad-CAM")


class Attribution(NamedTuple):
    """One model's explanations of some people."""

    maps: dict[str, pd.DataFrame]
    """By method: a row for each person, and a column for each (input, column) that was selected."""
    gap: float
    """The furthest that a person's relevances, biases included, fall from the logit."""
    bias_share: float
    """The share of all absolute relevance that went to biases."""


def attribute(model: MsRnnModel, samples: Samples, network: MsRnn | None = None) -> Attribution:
    """LRP is signed towards the positive class. Grad-CAM is the evidence for the predicted class."""
    network = network or model.network
    layers = [branch.last_maps for branch in network.modules() if isinstance(branch, Branch)]
    parts, cams = [], []
    for batch in model.examples(samples).batches(BATCH):
        x = batch["features"]
        parts.append(lrp(network, x.numpy()))
        predicted = (parts[-1].logit > 0).astype(int)
        cam = grad_cam(network, layers, batch, (network.side, network.side), predicted)
        cams.append(cam.sum(axis=0).reshape(len(x), -1)[:, : x.shape[1]])
    relevance, biases, logit = (np.concatenate(part) for part in zip(*parts, strict=True))
    maps = [by_column(model.features, values) for values in (relevance, np.concatenate(cams))]
    gap = np.abs(relevance.sum(axis=1) + biases - logit).max()
    share = np.abs(biases).sum() / max(np.abs(biases).sum() + np.abs(relevance).sum(), 1e-12)
    return Attribution(dict(zip(METHODS, maps, strict=True)), float(gap), float(share))


def randomised(network: MsRnn, seed: int) -> MsRnn:
    """A copy with new random weights. An explanation that survives this says nothing of the fit."""
    copy = deepcopy(network)
    with random_stream(seed):
        for layer in copy.modules():
            if isinstance(layer, torch.nn.Conv2d | torch.nn.Linear):
                layer.reset_parameters()
    return copy


def fold_importances(folds: list[Attribution], method: str) -> pd.DataFrame:
    """Each feature's share of a fold's absolute attribution; 0 where the fold did not select it."""
    means = pd.concat([fold.maps[method].abs().mean() for fold in folds], axis=1)
    return (means / means.sum()).fillna(0).sort_index()


def mean_rank_correlation(rows: np.ndarray) -> float:
    """The mean Spearman correlation over all pairs of rows, leaving out constant ones."""
    ranks = rankdata(rows, axis=1) - (rows.shape[1] + 1) / 2
    lengths = np.linalg.norm(ranks, axis=1)
    units = ranks[lengths > 0] / lengths[lengths > 0, None]
    count = len(units)
    return (
        float((units.sum(0) @ units.sum(0) - count) / (count**2 - count)) if count > 1 else np.nan
    )
