"""What a network returns."""

from typing import NamedTuple

from torch import Tensor


class Output(NamedTuple):
    """A network maps a dict of tensors to one logit a row: bare, or with what optional losses need.

    A softmax over two classes is the sigmoid of one logit, so one is all that any network has.
    """

    logit: Tensor
    embedding: Tensor | None = None
    """[row, feature]: what the head sees, for the contrastive term."""
    misalignment: Tensor | None = None
    """[row]: the squared distance between EEG and clinical embeddings; 0 where either is absent."""


def as_output(result: Tensor | Output) -> Output:
    output = result if isinstance(result, Output) else Output(result)
    return output._replace(logit=output.logit.reshape(-1).float())
