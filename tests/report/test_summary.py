"""The files that go to git, against scikit-learn and SciPy on the predictions table."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from invented_results import add_model, invent_cohort, invent_everything
from scipy import stats
from sklearn.metrics import accuracy_score, roc_auc_score

from szfuse.report.categories import OTHER, bands, categories
from szfuse.report.summary import write_summary
from szfuse.store.text import read_json


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("summary")
    results = invent_everything(folder)
    write_summary(results, folder)
    return results, folder


def table(folder, name, kind="tables"):
    return pd.read_csv(folder / kind / f"{name}.csv")


def rows(results, model, scheme="cv"):
    return results.predictions.query("model == @model and scheme == @scheme and task.isna()")


def areas(predictions, by="repeat"):
    return np.array(
        [roc_auc_score(g["label"], g["probability"]) for _, g in predictions.groupby(by)]
    )


def approx(value):
    return pytest.approx(value, abs=1e-4)


def test_metrics_pool_each_repeats_folds_and_average_the_repeats(made):
    results, folder = made
    metrics = read_json(folder / "metrics.json")
    assert list(metrics) == ["auto", "full", "half"]
    for model, found in metrics.items():
        mine = rows(results, model)
        assert " ".join(found) == (
            "auc auc_low auc_high accuracy balanced_accuracy sensitivity specificity "
            "precision f1 mcc kappa brier"
        )
        assert found["auc"] == approx(areas(mine).mean())
        assert found["accuracy"] == approx(
            accuracy_score(mine["label"], mine["probability"] >= 0.5)
        )
        assert found["auc_low"] < found["auc"] <= found["auc_high"]


def test_the_order_of_the_predictions_changes_no_byte(made, tmp_path):
    results = invent_everything(tmp_path)
    results.predictions = results.predictions.sample(frac=1, random_state=0)
    write_summary(results, tmp_path)
    for path in [made[1] / "metrics.json", *made[1].glob("*/*.csv")]:
        assert path.read_bytes() == (tmp_path / path.relative_to(made[1])).read_bytes()


def test_the_summary_imports_no_slow_library():
    slow = "{'matplotlib', 'sklearn', 'torch'}"
    code = f"import sys, szfuse.report.summary; sys.exit(bool({slow} & {{*sys.modules}}))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_comparisons_are_paired_by_fold(made):
    results, folder = made
    row = table(folder, "comparisons").query("metric == 'auc'").iloc[0]
    first, second = (areas(rows(results, m), ["repeat", "fold"]) for m in row[["model", "against"]])
    plain = stats.ttest_rel(first, second)
    assert row["plain_t_p"] == approx(plain.pvalue)
    assert row["corrected_t_p"] == approx(2 * stats.t.sf(abs(plain.statistic) / np.sqrt(3.5), 9))
    assert row["difference_low"] < row["difference"] < row["difference_high"]


def test_a_model_that_scores_some_people_is_compared_on_those(tmp_path):
    results = invent_everything(tmp_path)
    results.predictions = results.predictions.query("model != 'half' or sample < 30")
    write_summary(results, tmp_path)
    row = table(tmp_path, "ablations").set_index("ablation").loc["half"]
    assert (row["model"], row["people"]) == ("full", 30)
    assert row["whole_auc"] == approx(areas(rows(results, "full").query("sample < 30")).mean())


def test_each_scheme_reaches_its_table(made):
    results, folder = made
    observed, null = areas(rows(results, "auto"))[0], areas(rows(results, "auto", "permutation"))
    assert table(folder, "permutation")["p"][0] == approx((1 + sum(null >= observed)) / 20)
    sites = table(folder, "leave_site_out").set_index("site")["auc"]
    assert list(sites[["north", "south"]]) == approx(areas(rows(results, "auto", "site"), "fold"))
    curve = table(folder, "learning", "plots")
    assert list(curve["people"]) == [12, 24, 36, 48]
    assert curve["auc"].iloc[-1] == approx(observed)
    assert table(folder, "external")["trained_on"].tolist() == ["other"]
    assert table(folder, "ablations")["ablation"].tolist() == ["only_scales", "half"]
    assert table(folder, "parts")["part"].tolist() == ["scales", "speech"]
    logged = table(folder, "training").query("model == 'full' and metric == 'auc'").iloc[0]
    assert (logged["training"], logged["validation"]) == approx((0.9, 0.8))


def test_holdouts_have_wilson_intervals_and_their_spread(made):
    seeds = table(made[1], "holdout").query("model == 'auto'")
    for row in seeds.itertuples():
        want = stats.binomtest(row.right, row.samples).proportion_ci(method="wilson")
        assert (row.accuracy_low, row.accuracy_high) == approx(tuple(want))
    spread = table(made[1], "holdout_spread").set_index(["model", "metric"]).loc["auto", "accuracy"]
    assert (spread["seeds"], spread["sd"]) == approx((10, seeds["accuracy"].std()))


def test_demographics_test_the_classes_and_describe_patients_alone(made):
    results, folder = made
    found = table(folder, "demographics").drop_duplicates("variable").set_index("variable")
    people, ill = results.samples.covariates, results.labels == 1
    ages = stats.ttest_ind(people["age"][ill], people["age"][~ill], equal_var=False)
    assert found["p"]["age"] == approx(ages.pvalue)
    sexes = stats.chi2_contingency(pd.crosstab(people["sex"], ill), correction=False)
    assert found["p"]["sex"] == approx(sexes.pvalue)
    assert found["positive_mean"]["panss"] == approx(results.cohort.described["panss"].mean())
    assert found.loc["panss", ["negative_mean", "p"]].isna().all()


def test_subgroups_are_by_sex_age_band_and_site(made):
    results, folder = made
    found = table(folder, "subgroups").query("model == 'auto'")
    assert found.groupby("by")["people"].sum().to_dict() == {"age": 60, "hospital": 60, "sex": 60}
    mine = rows(results, "auto")
    women = mine[results.samples.covariates["sex"].to_numpy()[mine["sample"]] == "F"]
    assert found.set_index("level")["auc"]["F"] == approx(areas(women).mean())


def test_rare_and_long_values_are_pooled():
    values = pd.Series(
        ["common"] * 5 + ["rare"] * 4 + ["x" * 41] * 5 + ["one person's"] * 6 + [None]
    )
    found = categories(values, pd.Series([*range(14), *[14] * 6, 15]))
    assert found.value_counts().to_dict() == {OTHER: 15, "common": 5}


def test_bands_survive_ties_and_small_numbers():
    assert bands(pd.Series([1.0] * 20 + [2, 9])).cat.categories.tolist() == ["1 and over"]
    assert bands(pd.Series(np.linspace(0, 0.003, 30))).value_counts().between(9, 11).all()


def test_a_perfect_result_keeps_an_interval(tmp_path):
    results = invent_cohort(20)
    add_model(results, tmp_path, "perfect", {"cv": 1}, skill=50)
    write_summary(results, tmp_path)
    row = table(tmp_path, "metrics").iloc[0]
    assert row["auc"] == 1
    assert max(row["auc_low"], row["accuracy_low"], row["sensitivity_low"]) < 0.9


def test_families_are_resampled_together(tmp_path):
    widths = []
    for name, size in (("apart", 1), ("together", 10)):
        results = invent_cohort(200)
        add_model(results, tmp_path / name, "model", {"cv": 1})
        # Ten copies of each of twenty people.
        originals = results.predictions.sort_values("sample")["probability"].to_numpy()
        results.predictions["probability"] = originals[results.predictions["sample"] % 20]
        results.samples.frame["group"] = np.arange(200) % (200 // size)
        write_summary(results, tmp_path / name)
        row = table(tmp_path / name, "metrics").iloc[0]
        widths.append(row["brier_high"] - row["brier_low"])
    assert widths[1] / widths[0] == pytest.approx(np.sqrt(10), rel=0.25)
