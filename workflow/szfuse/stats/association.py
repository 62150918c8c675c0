"""Whether some columns go with the label, when one person may have many samples."""

import numpy as np
from scipy.special import chdtrc


def association_p(columns: np.ndarray, labels: np.ndarray, groups: np.ndarray) -> float:
    """The score test of a logistic regression on the columns.

    The plain test is too eager with repeated samples, and the cluster-robust one with rare values,
    so this takes the more cautious of the two.
    """
    if len(np.unique(labels)) < 2:
        return np.nan
    centred, residual = columns - columns.mean(0), labels - labels.mean()
    basis, sizes, _ = np.linalg.svd(centred, full_matrices=False)
    basis = basis[:, sizes > 1e-8 * max(1, sizes.max(initial=0))]
    if not basis.shape[1]:
        return np.nan
    member = np.unique(groups, return_inverse=True)[1]
    by_group = np.column_stack([np.bincount(member, column * residual) for column in basis.T])
    total = by_group.sum(0)
    plain = total @ total / residual.var()
    robust = total @ np.linalg.pinv(by_group.T @ by_group, hermitian=True) @ total
    return float(chdtrc(basis.shape[1], min(plain, robust)))
