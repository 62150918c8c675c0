"""In-memory cohorts of tables, and cross-validation over them."""

import numpy as np
import pandas as pd

from szfuse.config.lookup import lookup
from szfuse.inputs.samples import Inputs
from szfuse.models.base import Context
from szfuse.models.registry import model_reference, settings_class
from szfuse.stats.splits import fold_numbers, folds_of

CLASSICAL = ["logistic", "svm", "knn", "random_forest", "gradient_boosting", "mlp"]


def samples_of(**tables):
    frames = {name: pd.DataFrame(table).rename(columns=str) for name, table in tables.items()}
    rows = np.arange(len(next(iter(frames.values()))))
    return Inputs(pd.DataFrame({"id": rows.astype(str), "group": rows, "site": ""}), frames).samples


def new_model(kind, inputs, **settings):
    return lookup(model_reference(kind))(settings_class(kind)(**settings), inputs)


def fitted(kind, samples, labels, seed=0, **settings):
    inputs = [name for name in samples.inputs.tables if name != "covariates"]
    model = new_model(kind, inputs, **settings)
    model.fit(samples, labels, Context(seed))
    return model


def fold_models(kind, samples, labels, folds=5, seed=0, **settings):
    for train, test in folds_of(fold_numbers(labels, samples.groups, folds, seed)):
        yield fitted(kind, samples.take(train), labels[train], seed, **settings), test


def out_of_fold(kind, samples, labels, **options):
    probability = np.empty(len(labels))
    for model, test in fold_models(kind, samples, labels, **options):
        probability[test] = model.predict(samples.take(test))
    return probability


def planted(people, features, informative, shift, seed=0, prevalence=0.5):
    """Noise, in which the given columns are higher for label 1."""
    random = np.random.default_rng(seed)
    labels = random.permutation(np.arange(people) < people * prevalence).astype(int)
    values = random.normal(size=(people, features))
    values[:, informative] += shift * labels[:, None]
    return values, labels
