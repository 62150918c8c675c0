"""The multiscale network's sizes, and what its explanations can and cannot find."""

from types import SimpleNamespace

import nibabel
import numpy as np
import pandas as pd
import pytest
import torch
from scipy.stats import spearmanr
from table_cohorts import fitted, fold_models, planted, samples_of

from szfuse.config.tables import FeatureTable
from szfuse.errors import UserError
from szfuse.explain import msrnn, table_features
from szfuse.explain.attribution import (
    METHODS,
    attribute,
    fold_importances,
    mean_rank_correlation,
    randomised,
)
from szfuse.explain.exhibit import Table
from szfuse.explain.ica_maps import draw, volumes_of
from szfuse.explain.lrp import lrp
from szfuse.explain.rankings import as_matrix

PLANTED = [3, 97, 211, 350, 395]


@pytest.fixture(scope="module", params=["compact", "paper"])
def trained(request):
    x, labels = planted(12, 120, [0, 1], 2)
    samples = samples_of(t=x)
    epochs = {"compact": 20, "paper": 1}[request.param]
    model = fitted("msrnn", samples, labels, preset=request.param, epochs=epochs)
    return model, model.examples(samples).batch(np.arange(3))["features"]


def test_the_presets_have_their_sizes_and_no_recurrent_layer(trained):
    model, x = trained
    maps = model.network.maps(model.network.image(x))
    sizes = {"compact": (3, 8, 10, 10), "paper": (3, 64, 32, 32)}
    assert x.shape[1] == 100 and maps.shape[1:] == sizes[model.settings.preset]
    torch.testing.assert_close(model.network.attention(maps).sum(1).flatten(), torch.ones(3))
    assert not any(isinstance(layer, torch.nn.RNNBase) for layer in model.network.modules())


def test_relevance_and_biases_sum_to_the_logit(trained):
    model, x = trained
    relevance, logit = lrp(model.network, x.numpy()), model.network({"features": x}).detach()
    np.testing.assert_allclose(relevance.logit, logit, rtol=1e-4, atol=1e-5)
    gap = np.abs(relevance.features.sum(1) + relevance.biases - relevance.logit).max()
    print(f"{model.settings.preset}: gap {gap:.1e}")
    assert gap < 1e-4 < np.abs(relevance.biases).max()


def test_lrp_equals_gradient_times_input_with_attention_fixed(trained):
    """The two coincide in a ReLU network as epsilon vanishes (Ancona et al., arXiv:1711.06104)."""
    model, x = trained
    network, leaf = model.network, x.clone().requires_grad_()
    maps = network.maps(network.image(leaf))
    logit = network.head((network.attention(maps).detach() * maps).flatten(1))
    expected = x * torch.autograd.grad(logit.sum(), leaf)[0]
    np.testing.assert_allclose(
        lrp(network, x.numpy()).features, expected, atol=1e-3 * expected.abs().max()
    )


def planted_in_the_top_ten(seed):
    x, labels = planted(86, 410, PLANTED, 1.5, seed)
    samples, folds = samples_of(t=x), {"trained": [], "random": []}
    for number, (model, test) in enumerate(fold_models("msrnn", samples, labels, seed=seed)):
        folds["trained"].append(attribute(model, samples.take(test)))
        folds["random"].append(
            attribute(model, samples.take(test), randomised(model.network, number))
        )
    found = {}
    for weights, attributions in folds.items():
        for method in METHODS:
            top = fold_importances(attributions, method).mean(axis=1).nlargest(10)
            found[method, weights] = sum(int(column) in PLANTED for _, column in top.index)
    print(found)
    return found


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 5))]
)
def test_lrp_finds_planted_features_and_loses_them_with_random_weights(seed):
    found = planted_in_the_top_ten(seed)
    assert found["LRP", "trained"] >= 4
    assert found["LRP", "random"] <= 2


def test_the_mean_rank_correlation_is_scipys():
    rows = np.random.default_rng(0).integers(0, 5, (6, 30))
    expected = spearmanr(rows, axis=1).statistic[np.triu_indices(6, 1)].mean()
    assert mean_rank_correlation(rows) == pytest.approx(expected)


def test_values_return_to_their_place_in_the_matrix():
    notes = {"pairs": {"a": [0, 2], "b": [0, 1], "c": [1, 2]}}
    matrix = as_matrix(notes, pd.Series({"c": 5.0, "a": 7.0}))
    assert np.nan_to_num(matrix).tolist() == [[0, 0, 7], [0, 0, 5], [7, 5, 0]]


def test_a_component_finds_its_volume():
    assert volumes_of(["21", "17", "7"], 3) == [2, 1, 0]
    assert volumes_of(["SBM_map2", "SBM_map10"], 75) == [1, 9]
    assert volumes_of(["visual", "motor"], 2) == [0, 1]
    with pytest.raises(UserError, match="3 maps for 2 components"):
        volumes_of(["visual", "motor"], 3)


@pytest.mark.slow
def test_the_top_component_is_drawn_and_a_damaged_file_is_named(tmp_path):
    maps = np.random.default_rng(0).normal(size=(10, 12, 10, 2)).astype("f4")
    affine = nibabel.affines.from_matvec(np.eye(3) * 16, [-72, -106, -64])
    nibabel.Nifti1Image(maps, affine).to_filename(tmp_path / "maps.nii")
    weights = pd.Series({"IC9": 0.1, "IC4": 0.9})
    figure = draw(tmp_path / "maps.nii", weights)
    titles = [text.get_text() for axis in figure.axes for text in axis.texts]
    assert [title for title in titles if "map" in title] == ["IC4: map 1", "IC9: map 2"]
    (tmp_path / "cut.nii").write_bytes((tmp_path / "maps.nii").read_bytes()[:500])
    with pytest.raises(UserError, match="not a whole"):
        draw(tmp_path / "cut.nii", weights)


def results_of(samples, labels, folder):
    tables = {name: FeatureTable(file="t.csv", maps="absent.nii") for name in samples.inputs.tables}
    folds = fold_models("msrnn", samples, labels, folds=2)
    return SimpleNamespace(
        study=SimpleNamespace(tables=tables, evaluation=SimpleNamespace(seed=0)),
        cohort=SimpleNamespace(facts={"classes": ["control", "patient"]}),
        samples=samples,
        labels=labels,
        raw=folder,
        model="msrnn",
        fold_models=lambda _: [SimpleNamespace(model=m, test=samples.take(t)) for m, t in folds],
    )


@pytest.mark.parametrize(
    ("analysis", "ranking", "others"),
    [
        (msrnn, "relevance", {"relevance_matrix_fnc", "stability", "conservation"}),
        (table_features, "forest_ranking", {"connectivity_fnc", "feature_correlations", "tsne"}),
    ],
)
def test_an_analysis_names_the_planted_connection_and_nobodys_words(
    tmp_path, analysis, ranking, others
):
    x, labels = planted(81, 6, [4], 4)
    x[0] = np.nan
    samples = samples_of(fnc=x, notes={"lives": ["with Ann", "with Bob", "with Bob"] * 27})
    pairs = dict(zip("012345", np.column_stack(np.triu_indices(4, 1)).tolist(), strict=True))
    samples.inputs.table_notes["fnc"] = {"nodes": list("ABCD"), "pairs": pairs}
    exhibits = {item.name: item for item in analysis.analyse(results_of(samples, labels, tmp_path))}
    assert others <= set(exhibits)
    assert exhibits[ranking].frame.query("input == 'fnc'")["feature"].iloc[0] == "4 (B with D)"
    assert "absent.nii was not drawn" in exhibits["ica_maps_fnc"].caption
    tables = "".join(item.frame.to_csv() for item in exhibits.values() if isinstance(item, Table))
    assert "lives" in tables and "Bob" not in tables


@pytest.mark.parametrize("analysis", [msrnn, table_features])
@pytest.mark.parametrize("cells", [["f", "m", "m"], [1.0, 1, 1]], ids=["text", "constant"])
def test_a_table_of_one_poor_column_is_still_analysed(tmp_path, analysis, cells):
    results = results_of(samples_of(t={"only": cells * 4}), np.arange(12) % 2, tmp_path)
    assert analysis.analyse(results)[0].frame["feature"].tolist() == ["only"]
