"""The most important components, drawn on the user's own ICA maps."""

import re
import warnings
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
lazy from nilearn import image, plotting

from szfuse.errors import UserError
from szfuse.evaluation.results import Results
from szfuse.explain.exhibit import Exhibit, Figure, Finding
from szfuse.explain.figures import new_figure
from szfuse.explain.rankings import as_matrix

SHOWN = 3


def top_maps(results: Results, importance: pd.Series, source: str) -> list[Exhibit]:
    """For each table with `maps`, its top components. `importance` is by (input, column)."""
    exhibits: list[Exhibit] = []
    for name, table in sorted(results.study.tables.items()):
        if not table.maps or name not in importance.index:
            continue
        stem, title = f"ica_maps_{name}", f"Top components of {name}, by {source}"
        notes = results.samples.table_notes(name)
        if "pairs" in notes:
            weights = pd.Series(np.nansum(as_matrix(notes, importance[name]), 0), notes["nodes"])
        else:
            columns = results.samples.table(name).select_dtypes("number").columns
            weights = importance[name].reindex(columns, fill_value=0)
        try:
            figure = draw(results.raw / table.maps, weights)
        except UserError as error:
            caption = f"{table.maps} was not drawn: {error}"
            exhibits.append(Finding(name=stem, title=title, caption=caption))
            continue
        caption = (
            "Each map's strongest 2%, cut at its peak. A network's importance is the sum over its "
            "connections. The model saw only the table: these show where a component lies, not "
            "what differs in the brain."
        )
        exhibits.append(Figure(name=stem, title=title, caption=caption, figure=figure))
    return exhibits


def volumes_of(components: list[str], volumes: int) -> list[int]:
    """Each component's volume, counted from 0.

    Where names end in distinct numbers, as many volumes as components are in the numbers' order,
    and more volumes are counted from 1. Otherwise, volumes are in the components' order.
    """
    endings = [re.search(r"\d+$", name) for name in components]
    numbers = [int(ending[0]) for ending in endings if ending]
    numbered = len(set(numbers)) == len(components)
    if volumes == len(components):
        return np.argsort(np.argsort(numbers)).tolist() if numbered else list(range(volumes))
    if numbered and min(numbers) >= 1 and max(numbers) <= volumes:
        return [number - 1 for number in numbers]
    raise UserError(
        f"it has {volumes} maps for {len(components)} components. Give one map for each, or end "
        "each component's name with its map's number."
    )


def draw(path: Path, weights: pd.Series) -> Any:
    if not find_spec("nilearn"):
        raise UserError("drawing needs nilearn. Install it with `pip install 'szfuse[maps]'`.")
    try:
        maps = image.load_img(path)
        volumes = volumes_of(list(weights.index), maps.shape[3] if maps.ndim == 4 else 1)
        top = np.argsort(-weights.to_numpy(), kind="stable")[:SHOWN]
        chosen = [np.nan_to_num(maps.dataobj[..., volumes[place]]) for place in top]
    except UserError:
        raise
    except Exception:  # nibabel has no common base for its own, gzip's and the system's errors.
        raise UserError("it is not a whole 4-D NIfTI file. Save or copy it again.") from None
    figure, axes = new_figure(len(top), 1, (7, 2.3))
    figure.set_layout_engine("none")
    for axis, place, voxels in zip(axes[:, 0], top, chosen, strict=True):
        strengths = np.abs(voxels[voxels != 0])
        peak = np.unravel_index(np.abs(voxels).argmax(), voxels.shape)
        with warnings.catch_warnings(action="ignore"):
            plotting.plot_stat_map(
                image.new_img_like(maps, voxels, maps.affine),
                cut_coords=image.coord_transform(*map(float, peak), maps.affine),
                threshold=float(np.quantile(strengths, 0.98)) if len(strengths) else None,
                title=f"{weights.index[place]}: map {volumes[place] + 1}",
                axes=axis,
                figure=figure,
                draw_cross=False,
            )
    return figure
