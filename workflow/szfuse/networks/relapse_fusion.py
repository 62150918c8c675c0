"""The relapse forecaster. Equation numbers are the CNN-Transformer paper's."""

import torch
from torch import Tensor, nn

from szfuse.networks.cnn_transformer import CnnTransformerEncoder
from szfuse.networks.output import Output
lazy from szfuse.config.relapse_models import RelapseFusionSettings

LINEAR_GAIN = 4.0
"""A linear path's few weights must travel further than a deep branch's, at one learning rate."""


class LinearScore(nn.Module):
    """A weighted sum that starts at zero (Eq. 12)."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(size, 1))

    def forward(self, x: Tensor) -> Tensor:
        return LINEAR_GAIN * x @ self.weight


class Sentiment(nn.Module):
    """Eq. 10: a learned weight for each week, shared out among the weeks that have entries."""

    def __init__(self, weeks: int) -> None:
        super().__init__()
        self.preference = nn.Parameter(torch.zeros(weeks))

    def forward(self, weeks: Tensor, known: Tensor) -> Tensor:
        weight = (LINEAR_GAIN * self.preference).softmax(0) * known
        return (weight * weeks).sum(1, keepdim=True) / weight.sum(1, keepdim=True).clamp_min(1e-6)


class Adherence(nn.Module):
    """Eq. 11, centred and scaled so that it starts near the mean of its inputs."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.slope = nn.Parameter(torch.full((size, 1), 0.5 / size))
        self.intercept = nn.Parameter(torch.zeros(1))

    def forward(self, x: Tensor) -> Tensor:
        return 8 * (torch.sigmoid(self.intercept + x @ self.slope) - 0.5)


class Autoregression(nn.Module):
    """Eq. 24: one score of an earlier visit [row, lag, value], with a weight for each lag."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.score = LinearScore(size)
        self.lags = nn.Parameter(torch.tensor([1.0, 0.5]))

    def forward(self, earlier: Tensor) -> Tensor:
        return self.score(earlier).squeeze(2) @ self.lags[:, None]


class RelapseFusion(nn.Module):
    """`sizes` has the width of each input that the batches hold, of `clinical`, `history`,
    `adherence`, `journals` and `earlier`. With an encoder they hold `eeg_windows` and `has_eeg` too.
    """

    def __init__(
        self,
        settings: RelapseFusionSettings,
        sizes: dict[str, int],
        encoder: CnnTransformerEncoder | None,
    ) -> None:
        super().__init__()
        self.encoder = encoder
        if encoder:
            encoder.pace = settings.encoder_pace  # type: ignore[assignment]
        self.concatenates = settings.fusion == "concatenate"
        widths: dict[str, int] = {
            name: sizes[name] for name in ("clinical", "history") if name in sizes
        }
        widths |= {"eeg": encoder.width} if encoder else {}
        self.embed = nn.ModuleDict(
            {name: nn.Linear(width, settings.embedding) for name, width in widths.items()}
        )
        self.sentiment = Sentiment(sizes["journals"]) if "journals" in sizes else None
        self.adherence = Adherence(sizes["adherence"]) if "adherence" in sizes else None
        self.earlier = Autoregression(sizes["earlier"]) if "earlier" in sizes else None
        scores = ("journals" in sizes) + ("adherence" in sizes)
        fused = 1 + len(widths) * settings.embedding + scores * self.concatenates
        self.fuse = nn.Sequential(nn.Linear(fused, settings.hidden), nn.ReLU())
        self.dropout = nn.Dropout(settings.dropout)
        self.head = nn.Linear(settings.hidden, 1)
        self.shortcut = LinearScore(1 + sum(widths.values())) if settings.shortcut else None
        self.lambdas = LinearScore(scores) if settings.shortcut or not self.concatenates else None
        if settings.shortcut:
            nn.init.zeros_(self.head.weight)

    def forward(self, batch: dict[str, Tensor]) -> Output:
        one = batch["one"]
        values = {name: self._eeg(batch) if name == "eeg" else batch[name] for name in self.embed}
        embedded = {name: layer(values[name]) for name, layer in self.embed.items()}
        scores = [one[:, :0]]
        if self.sentiment:
            scores.append(self.sentiment(batch["journals"], batch["has_week"]))
        if self.adherence:
            scores.append(self.adherence(batch["adherence"]))
        fused = self.fuse(torch.cat([one, *embedded.values(), *scores * self.concatenates], 1))
        logit = self.head(self.dropout(fused))
        if self.shortcut:
            logit = logit + self.shortcut(torch.cat([one, *values.values()], 1))
        if self.lambdas:
            logit = logit + self.lambdas(torch.cat(scores, 1))
        if self.earlier:
            logit = logit + self.earlier(batch["earlier"])
        misalignment = None
        if {"eeg", "clinical"} <= embedded.keys():
            distance = (embedded["eeg"] - embedded["clinical"]).square().sum(1)
            misalignment = distance * batch["has_eeg"]
        return Output(logit, fused, misalignment)

    def _eeg(self, batch: dict[str, Tensor]) -> Tensor:
        """Zeros where there is no recording, which costs the encoder nothing."""
        assert self.encoder is not None
        present = batch["has_eeg"]
        embedding = batch["one"].new_zeros(len(present), self.encoder.width)
        if present.any():
            embedding[present] = self.encoder(batch["eeg_windows"][present]).float()
        return embedding
