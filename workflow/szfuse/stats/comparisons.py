"""Two-sided p-values for models against each other and for classes against each other."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats


def paired_t(differences: np.ndarray, test_to_train: float = 0.0) -> float:
    """The t-test of folds' differences.

    Folds share training people, so the plain test is too eager. Given the ratio of test to
    training sizes, this is Nadeau and Bengio's corrected test (doi:10.1023/A:1024068626366).
    """
    count = len(differences)
    if count < 2:
        return np.nan
    mean, variance = differences.mean(), differences.var(ddof=1) * (1 / count + test_to_train)
    if variance < 1e-24:
        return 1.0 if abs(mean) < 1e-12 else np.nan
    return float(2 * stats.t.sf(abs(mean) / np.sqrt(variance), count - 1))


def wilcoxon(differences: np.ndarray) -> float:
    """The signed-rank test of folds' differences."""
    if len(differences) < 2:
        return np.nan
    moved = differences.round(12)
    moved = moved[moved != 0]
    if len(moved) < 2:
        return 1.0
    return float(stats.wilcoxon(moved, method="exact" if len(moved) < 14 else "auto").pvalue)


def bootstrap_p(differences: np.ndarray) -> float:
    """Twice the share of paired resamples on the rarer side of zero.

    If none is there, the normal tail takes over: counting alone would leave nothing significant
    after a correction for many pairs.
    """
    defined = differences[~np.isnan(differences)].round(12)
    if not len(defined):
        return np.nan
    rarer = min(np.sum(defined <= 0), np.sum(defined >= 0))
    counted = min(1, 2 * (rarer + 1) / (len(defined) + 1))
    if rarer or not defined.std():
        return float(counted)
    return float(min(counted, 2 * stats.norm.sf(abs(defined.mean()) / defined.std())))


def holm(p_values: ArrayLike) -> np.ndarray:
    """Holm's adjustment for making several tests. An undefined test is not counted."""
    raw = np.asarray(p_values, float)
    order = np.argsort(raw)[: np.count_nonzero(~np.isnan(raw))]
    adjusted = np.full(len(raw), np.nan)
    adjusted[order] = np.maximum.accumulate(raw[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted


def welch(first: np.ndarray, second: np.ndarray) -> float:
    """The t-test of two classes' means, without assuming equal variances."""
    if min(len(first), len(second)) < 2 or not (np.ptp(first) or np.ptp(second)):
        return np.nan
    summaries = [(values.mean(), values.std(ddof=1), len(values)) for values in (first, second)]
    return float(stats.ttest_ind_from_stats(*summaries[0], *summaries[1], equal_var=False).pvalue)


def independence(counts: np.ndarray) -> tuple[str, float]:
    """The name and p-value of a test of a table of counts: Fisher's for a thin 2 x 2."""
    table = counts[counts.any(1)][:, counts.any(0)]
    if min(table.shape) < 2:
        return "", np.nan
    found = stats.chi2_contingency(table, correction=False)
    if table.shape == (2, 2) and found.expected_freq.min() < 5:
        return "Fisher's exact", float(stats.fisher_exact(table).pvalue)
    return "chi-square", float(found.pvalue)
