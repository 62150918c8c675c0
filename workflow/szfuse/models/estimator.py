"""scikit-learn estimators in model folders: skops files, with a fixed list of trusted types."""

from pathlib import Path
from typing import Any

lazy import skops.io

from szfuse.errors import UserError

# skops trusts scikit-learn's public estimators and NumPy's arrays by itself.
TRUSTED: tuple[str, ...] = (
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.tree._tree.Tree",
)


def save_estimator(estimator: Any, path: Path) -> None:
    skops.io.dump(estimator, path)


def load_estimator(path: Path) -> Any:
    if unknown := sorted(set(skops.io.get_untrusted_types(file=path)) - set(TRUSTED)):
        raise UserError(
            f"{path} holds types that szfuse never saves ({', '.join(unknown)}), so it is not loaded. "
            "Copy the model folder again from the study that made it."
        )
    return skops.io.load(path, trusted=list(TRUSTED))
