"""A table of features: one row per person, in an order that does not depend on the file's."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from szfuse.config.tables import FeatureTable
from szfuse.errors import UserError
from szfuse.inputs.tables.connectivity import settle_layout
from szfuse.inputs.tables.headings import matching
from szfuse.inputs.tables.reader import read_table


def read_feature_table(
    raw: Path, settings: FeatureTable, id_column: str
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The features by id, and notes that JSON can hold.

    A connectivity table's values come back as r. Its notes hold `nodes`, the nodes' names, `pairs`,
    each column's two places among them, and the `scale` that the file was in.
    """

    def chosen(headings: list[str]) -> list[str]:
        kept = matching(settings.columns or ["*"], headings) if headings else set()
        kept -= matching(settings.drop, headings)
        if not kept:
            raise UserError("it has no feature column beside the id. Check 'columns' and 'drop'.")
        return list(kept)

    frame = read_table(raw, settings, id_column, others=chosen).set_index("id").sort_index()
    if not settings.connectivity:
        return frame, {}
    try:
        if words := list(frame.select_dtypes(exclude="number")):
            raise UserError(f"column '{words[0]}' holds no correlations. List it under 'drop'.")
        values = frame.to_numpy()
        if np.isnan(values).all():
            raise UserError("it holds no values. Save the table again.")
        nodes, pairs, scale = settle_layout(raw, settings, list(frame), values)
    except UserError as error:
        raise UserError(f"{settings.file}: {error}") from None
    frame = pd.DataFrame(np.tanh(values) if scale == "z" else values, frame.index, frame.columns)
    places = dict(zip(frame.columns, pairs.tolist(), strict=True))
    return frame, {"nodes": nodes, "pairs": places, "scale": scale}


def for_new_people(settings: FeatureTable, notes: dict[str, Any]) -> FeatureTable:
    """The settings with the scale that the study settled, which a few new people could not.

    A model finds its columns by heading, so it needs no mapping, order or maps.
    """
    fixed = {"scale": notes["scale"], "order": "upper"} if settings.connectivity else {}
    return settings.model_copy(update={"mapping": None, "maps": None, **fixed})
