"""A demonstration of leakage: one model, scored on a split by window and on a split by person.

Windows of one person resemble each other, so a split by window rewards recognising people. The
proof is that it scores almost as well once the labels have been shuffled between them.
"""

import numpy as np
import pandas as pd

from szfuse.config.eeg import BANDS
from szfuse.evaluation.results import Results
from szfuse.explain.exhibit import Exhibit, Figure, Table
from szfuse.explain.figures import COLOURS, new_figure
from szfuse.features.eeg.robust import evenly
from szfuse.features.eeg.spectra import clipped, shares, transform
from szfuse.inputs.samples import Samples
from szfuse.stats.splits import Split, fold_numbers, folds_of
from szfuse.store.keys import seed_of

MOST_PEOPLE = 200
WINDOWS_EACH = 30
SHUFFLES = 20
CAPTION = (
    "A demonstration of leakage, and no result of this study. Each window takes the label of its "
    "nearest training window in log band power. Split by window, that is usually the same "
    "person's, so accuracy stays high even with the labels shuffled between people "
    f"(the mean of {SHUFFLES} shuffles). Only the split by person says anything about new people."
)


def analyse(results: Results) -> list[Exhibit]:
    facts = results.cohort.facts
    rng = np.random.default_rng(seed_of(facts["seed"], "window_split"))
    features, sample = _band_power(results.samples, rng)
    labels, people = results.labels[sample], results.samples.groups[sample]
    if len(np.unique(labels)) < 2 or len(np.unique(people)) < facts["folds"]:
        return []
    frame = demonstrate(features, labels, people, facts["folds"], rng)
    figure, ((panel,),) = new_figure(size=(5.5, 2.2))
    names = "By " + frame["split"] + ", " + frame["labels"] + " labels"
    colours = [COLOURS[1] if leaks else COLOURS[0] for leaks in frame["leaks"]]
    panel.bar_label(panel.barh(names, frame["accuracy"], color=colours), fmt="%.2f", padding=2)
    panel.set(xlim=(0, 1.1), xlabel="Share of windows called correctly")
    panel.invert_yaxis()
    title = "How a split by window leaks"
    return [
        Table(name="window_split", title=title, caption=CAPTION, section="controls", frame=frame),
        Figure(name="window_split_bars", title=title, section="controls", figure=figure),
    ]


def demonstrate(
    features: np.ndarray,
    labels: np.ndarray,
    people: np.ndarray,
    folds: int,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """Accuracy over windows, for both splits, with true and with shuffled labels."""
    _, first, member = np.unique(people, return_index=True, return_inverse=True)
    shuffled = [rng.permutation(labels[first])[member] for _ in range(SHUFFLES)]
    rows = []
    for split, units in (("window", np.arange(len(people))), ("person", people)):
        splits = folds_of(fold_numbers(labels, units, folds, int(rng.integers(2**31))))
        nearest = _nearest(features, splits)
        for name, draws in (("true", [labels]), ("shuffled", shuffled)):
            rows.append(
                {
                    "split": split,
                    "labels": name,
                    "leaks": split == "window",
                    "accuracy": np.mean([draw[nearest] == draw for draw in draws]),
                    "nearest_is_same_person": np.mean(people[nearest] == people),
                    "people": len(first),
                    "windows": len(people),
                }
            )
    return pd.DataFrame(rows)


def _band_power(samples: Samples, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Some windows' log band power, and each one's sample."""
    windows, layout = samples.windows("eeg_windows"), samples.layout("eeg")
    owners = samples.groups[windows.sample]
    bands = clipped(BANDS, layout["band"]).values()
    features, chosen = [], []
    for person in rng.permutation(np.unique(owners))[:MOST_PEOPLE]:
        own = np.flatnonzero(owners == person)
        chosen.append(own[evenly(len(own), WINDOWS_EACH)])
        hertz, coefficients = transform(windows[chosen[-1]], layout["rate"])
        power = np.abs(coefficients) ** 2 @ np.transpose([shares(hertz, band) for band in bands])
        features.append(np.log10(power + 1e-12).reshape(len(power), -1))
    if not chosen:
        return np.empty((0, 0)), np.empty(0, dtype=int)
    return np.concatenate(features), windows.sample[np.concatenate(chosen)]


def _nearest(features: np.ndarray, splits: list[Split]) -> np.ndarray:
    """For each window, the nearest one in its fold's training side."""
    nearest = np.empty(len(features), dtype=int)
    for train, test in splits:
        scaled = (features - features[train].mean(0)) / (features[train].std(0) + 1e-9)
        distances = np.sum(scaled[train] ** 2, axis=1) - 2 * scaled[test] @ scaled[train].T
        nearest[test] = train[distances.argmin(1)]
    return nearest
