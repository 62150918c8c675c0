"""Which two nodes each column of a connectivity table joins, and on what scale."""

import re
from collections.abc import Sequence
from math import isqrt
from pathlib import Path

import numpy as np

from szfuse.config.tables import FeatureTable, TableFile
from szfuse.errors import UserError
from szfuse.inputs.tables.cells import read_grid

PEOPLE_TRIED = 30


def as_matrices(values: np.ndarray, pairs: np.ndarray, diagonal: float = 1.0) -> np.ndarray:
    """Rows of triangles as symmetric matrices, (people, nodes, nodes)."""
    size = int(pairs.max()) + 1
    matrices = np.full((len(values), size, size), diagonal)
    matrices[:, pairs[:, 0], pairs[:, 1]] = matrices[:, pairs[:, 1], pairs[:, 0]] = values
    return matrices


def settle_layout(
    raw: Path, settings: FeatureTable, headings: Sequence[str], values: np.ndarray
) -> tuple[list[str], np.ndarray, str]:
    """The nodes, each column's pair of places among them, and the scale of the values."""
    size = (1 + isqrt(1 + 8 * len(headings))) // 2
    if size * (size - 1) // 2 != len(headings):
        raise UserError(
            f"{len(headings)} columns are no triangle of a matrix without its diagonal: {size} "
            f"nodes give {size * (size - 1) // 2}. List any other columns under 'drop'."
        )
    if settings.mapping:
        nodes, pairs = _read_mapping(raw, settings, headings)
        orders = {"mapped": pairs}
    elif not settings.order and (named := _pairs_in_headings(headings)):
        nodes, orders = named[0], {"named": named[1]}
    else:
        nodes = [str(node + 1) for node in range(size)]
        both = {"upper": np.triu_indices(size, 1), "lower": np.tril_indices(size, -1)}
        orders = {k: np.column_stack(v) for k, v in both.items() if settings.order in (None, k)}
        if size <= 3:  # The two orders coincide.
            orders = dict([orders.popitem()])
    beyond = bool(np.nanmax(np.abs(values)) > 1)
    if beyond and settings.scale == "r":
        raise UserError("it has values beyond -1 and 1. If they are Fisher z, set 'scale: z'.")
    scales = [settings.scale] if settings.scale else ["z"] if beyond else ["r", "z"]
    order, scale = _valid_reading(values, orders, scales, settings.scale is not None)
    return nodes, orders[order], scale


def _valid_reading(
    values: np.ndarray, orders: dict[str, np.ndarray], scales: Sequence[str], scale_is_set: bool
) -> tuple[str, str]:
    """A correlation matrix has no negative eigenvalue, and a scrambled one nearly always has.

    Values that are valid as they stand are taken as r, since shrinking them keeps them valid.
    """
    if len(orders) == 1 and scale_is_set:
        return next(iter(orders)), scales[0]
    tried = values[~np.isnan(values).any(axis=1)][:PEOPLE_TRIED]
    step = next((10.0**-d for d in (2, 3) if np.allclose(tried, tried.round(d))), 1e-4)
    for scale in scales if len(tried) else ():
        correlations = np.tanh(tried) if scale == "z" else tried
        shares = {name: _share_valid(correlations, pairs, step) for name, pairs in orders.items()}
        valid = [name for name in orders if shares[name] >= 0.9]
        if len(valid) > 1:
            valid = [name for name in valid if shares[name] == max(shares.values())]
        if len(valid) == 1:
            return valid[0], scale
        if valid:
            raise UserError(
                "both orders of the triangle give valid matrices. Set 'order' to upper (by rows, as "
                "from NumPy's triu_indices) or lower (by rows, as from nilearn), or give a 'mapping'."
            )
    raise UserError(
        "no order and scale make its rows valid correlation matrices. Check the columns' order. "
        "To use them as they are, set 'scale', and 'order' or 'mapping'; or remove 'connectivity'."
    )


def _share_valid(correlations: np.ndarray, pairs: np.ndarray, step: float) -> float:
    """Rounding to `step` lowers an eigenvalue by up to that, times the root of the nodes."""
    lowest = np.linalg.eigvalsh(as_matrices(correlations, pairs))[:, 0]
    return float(np.mean(lowest > -step * np.sqrt(pairs.max() + 1)))


def _indexed(ends: list[tuple[str, str]]) -> tuple[list[str], np.ndarray] | None:
    """Nodes in order of appearance and each pair's places, if every two nodes are joined once."""
    nodes = list(dict.fromkeys([*(pair[0] for pair in ends), *(pair[1] for pair in ends)]))
    distinct = {frozenset(pair) for pair in ends if pair[0] != pair[1]}
    if not len(ends) == len(distinct) == len(nodes) * (len(nodes) - 1) // 2:
        return None
    place = {node: number for number, node in enumerate(nodes)}
    return nodes, np.array([[place[first], place[second]] for first, second in ends])


def _pairs_in_headings(headings: Sequence[str]) -> tuple[list[str], np.ndarray] | None:
    """Headings such as `DMN-Visual` or `r_3_12` name their own nodes."""
    for pattern in (r"(.+?)\s*(?:--|__|[-~|:])\s*(.+)", r"\D*(\d+)\D+(\d+)\D*", r"([^_]+)_([^_]+)"):
        matches = [re.fullmatch(pattern, heading) for heading in headings]
        ends = [(match[1], match[2]) for match in matches if match]
        if len(ends) == len(headings) and (found := _indexed(ends)):
            return found
    return None


def _read_mapping(
    raw: Path, settings: FeatureTable, headings: Sequence[str]
) -> tuple[list[str], np.ndarray]:
    """Rows are matched to columns by heading, then by the heading's number, then by position."""
    file = TableFile(file=settings.mapping or "", encoding=settings.encoding)
    try:
        grid = read_grid(raw / file.file, file, None)
    except UserError as error:
        raise UserError(f"its mapping {file.file}: {error}") from None
    columns = [
        cells.to_pylist() for name, cells in zip(grid.headings, grid.columns, strict=True) if name
    ]
    positions = [str(place + 1) for place in range(len(headings))]
    if len(columns) == 2:
        columns.insert(0, positions)
    if len(columns) == 3 and len(grid.rows) == len(headings):
        ends = {key: (first, second) for key, first, second in zip(*columns, strict=True)}
        numbers = [re.sub(r"^\D*0*(?=\d)", "", heading) for heading in headings]
        for keys in (headings, numbers, positions):
            if set(keys) == set(ends) and (found := _indexed([ends[key] for key in keys])):
                return found
    raise UserError(
        f"its mapping {file.file} does not fit its {len(headings)} columns. Under a header, give a "
        "row for each: its heading or number, then its two nodes, with each pair of nodes once."
    )
