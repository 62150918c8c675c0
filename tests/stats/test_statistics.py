"""Metrics, intervals, tests and curves, against scikit-learn, SciPy and published values."""

import subprocess
import sys

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as oracle
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression

from szfuse.stats import calibration, comparisons, curves, intervals, metrics
from szfuse.stats.permutation import permutation_p


def draw(seed, size=60, decimals=1):
    """Labels and probabilities; few decimals give many ties."""
    random = np.random.default_rng(seed)
    labels = random.permutation(np.arange(size) % 3 == 0).astype(int)
    probability = 1 / (1 + np.exp(0.8 - labels - random.normal(size=size)))
    return labels, probability.round(decimals)


def expected(labels, probability):
    called = probability >= 0.5
    return {
        "auc": oracle.roc_auc_score(labels, probability),
        "accuracy": oracle.accuracy_score(labels, called),
        "balanced_accuracy": oracle.balanced_accuracy_score(labels, called),
        "sensitivity": oracle.recall_score(labels, called),
        "specificity": oracle.recall_score(labels, called, pos_label=0),
        "precision": oracle.precision_score(labels, called, zero_division=0),
        "f1": oracle.f1_score(labels, called),
        "mcc": oracle.matthews_corrcoef(labels, called),
        "kappa": oracle.cohen_kappa_score(labels, called),
        "brier": oracle.brier_score_loss(labels, probability),
    }


@pytest.mark.parametrize("seed", range(6))
def test_metrics_match_scikit_learn(seed):
    labels, probability = draw(seed, decimals=1 + seed)
    assert metrics.score(labels, probability, 0.5) == pytest.approx(expected(labels, probability))
    assert curves.average_precision(labels, probability) == pytest.approx(
        oracle.average_precision_score(labels, probability)
    )


def test_a_model_that_calls_nobody_matches_scikit_learn():
    labels, probability = draw(0)[0], np.full(60, 0.2)
    assert metrics.score(labels, probability, 0.5) == pytest.approx(expected(labels, probability))


def test_one_class_gives_its_recall_and_no_auc():
    found = metrics.score(np.ones(4, int), np.array([0.9, 0.8, 0.7, 0.1]), 0.5)
    assert found["sensitivity"] == 0.75
    assert np.isnan([found[name] for name in ("auc", "specificity", "precision", "mcc")]).all()


def test_auc_needs_numpy_alone():
    code = "import sys, szfuse.stats.metrics; sys.exit(bool({'scipy', 'pandas'} & {*sys.modules}))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_per_class_matches_scikit_learn():
    labels, probability = draw(1)
    report = oracle.classification_report(labels, (probability >= 0.5) * 1, output_dict=True)
    rows = [list(report[name].values()) for name in ("0", "1", "macro avg", "weighted avg")]
    np.testing.assert_allclose(metrics.per_class(metrics.confusion(labels, probability, 0.5)), rows)


def test_predictive_values_match_a_counted_population():
    # Of 10,000 people 100 are ill: 90 are found, and 1,980 of the other 9,900 are false alarms.
    assert metrics.predictive_values(0.9, 0.8, 0.01) == pytest.approx((90 / 2070, 7920 / 7930))


def test_wilson_gives_the_mri_papers_interval():
    assert np.round(intervals.wilson(15, 18), 4).tolist() == [0.6078, 0.9416]


@pytest.mark.parametrize(("hits", "trials"), [(0, 7), (7, 7), (3, 40)])
def test_wilson_matches_scipy(hits, trials):
    want = stats.binomtest(hits, trials).proportion_ci(method="wilson")
    assert intervals.wilson(hits, trials) == pytest.approx(tuple(want))


def test_the_score_interval_has_width_at_perfect_separation():
    low, high = intervals.newcombe(1.0, 12, 12)
    assert 0.75 < low < 0.9
    assert high == 1


def test_the_score_interval_covers_a_known_auc():
    random, labels = np.random.default_rng(0), np.arange(40) % 2
    truth = stats.norm.cdf(1.5 / np.sqrt(2))
    areas = [metrics.auc(labels, 1.5 * labels + random.normal(size=40)) for _ in range(1000)]
    low, high = np.array([intervals.newcombe(area, 20, 20) for area in areas]).T
    assert 0.93 < np.mean((low <= truth) & (truth <= high)) < 0.98


def test_each_resample_scores_as_its_people_written_out(monkeypatch):
    monkeypatch.setattr(intervals, "_CELLS_AT_ONCE", 50)
    labels, probability = draw(2)
    units = np.arange(60) // 3
    bootstrap = intervals.Bootstrap(20, seed=0, draws=5)
    found = bootstrap.score(labels, probability, 0.5, units)
    assert (bootstrap.weights.sum(0) == 20).all()
    for index, weights in enumerate(bootstrap.weights.T):
        rows = np.repeat(np.arange(60), weights[units].astype(int))
        want = expected(labels[rows], probability[rows])
        assert {name: draws[index] for name, draws in found.items()} == pytest.approx(want)


def test_copying_a_persons_samples_does_not_narrow_the_interval():
    labels, probability = draw(3)
    bootstrap, units = intervals.Bootstrap(60, seed=0), np.arange(60)
    copies = (np.repeat(values, 10) for values in (labels, probability, units))
    np.testing.assert_allclose(bootstrap.auc(*copies), bootstrap.auc(labels, probability, units))


def test_t_tests():
    differences = np.random.default_rng(0).normal(0.02, 0.04, 50)
    plain = stats.ttest_1samp(differences, 0)
    assert comparisons.paired_t(differences) == pytest.approx(plain.pvalue)
    corrected = 2 * stats.t.sf(plain.statistic / np.sqrt(1 + 50 / 4), 49)
    assert comparisons.paired_t(differences, 1 / 4) == pytest.approx(corrected)
    assert comparisons.paired_t(np.zeros(5)) == 1
    first, second = differences[:20], 3 * differences[20:]
    want = stats.ttest_ind(first, second, equal_var=False).pvalue
    assert comparisons.welch(first, second) == pytest.approx(want)


def test_five_folds_cannot_give_a_wilcoxon_p_under_one_in_sixteen():
    assert comparisons.wilcoxon(np.array([0.1, 0.2, 0.3, 0.4, 0.5])) == 0.0625
    assert comparisons.wilcoxon(np.full(5, 0.1)) == 0.0625
    assert comparisons.wilcoxon(np.zeros(5)) == 1


def test_holm_steps_down_and_skips_undefined_tests():
    adjusted = comparisons.holm([0.01, 0.04, np.nan, 0.03, 0.005])
    np.testing.assert_allclose(adjusted, [0.03, 0.06, np.nan, 0.06, 0.02])


def test_thin_tables_get_fishers_test():
    # Fisher's tea tasting: 34 of the 70 arrangements are as extreme.
    name, p = comparisons.independence(np.array([[3, 1], [1, 3], [0, 0]]))
    assert (name, p) == ("Fisher's exact", pytest.approx(34 / 70))
    name, p = comparisons.independence(np.array([[30, 10], [10, 30]]))
    assert (name, p) == ("chi-square", pytest.approx(stats.chi2.sf(20, 1)))


def test_resampling_p_values_are_never_zero():
    assert permutation_p(0.9, np.full(99, 0.5)) == 0.01
    assert permutation_p(0.5, np.full(99, 0.5)) == 1
    assert comparisons.bootstrap_p(np.ones(999)) == 0.002
    assert comparisons.bootstrap_p(np.zeros(999)) == 1
    assert comparisons.bootstrap_p(np.tile([3, 5], 500)) == pytest.approx(2 * stats.norm.sf(4))


@pytest.mark.parametrize("decimals", [1, 6])
def test_curves_follow_scikit_learns(decimals):
    labels, probability = draw(4, 300, decimals)
    area = np.trapezoid(curves.roc(labels, probability), curves.GRID)
    assert area == pytest.approx(oracle.roc_auc_score(labels, probability), abs=0.006)
    precision, recall, _ = oracle.precision_recall_curve(labels, probability)
    want = [precision[recall >= level - 1e-9][-1] for level in curves.GRID[1:]]
    np.testing.assert_allclose(curves.precision_recall(labels, probability)[1:], want)


def test_net_benefit_counts_alarms_at_the_odds():
    labels, probability = draw(5, decimals=6)
    _, alarms, _, hits = oracle.confusion_matrix(labels, probability >= 0.2).ravel()
    assert curves.net_benefit(labels, probability)[19] == pytest.approx((hits - alarms / 4) / 60)


def test_coverage_trusts_the_surest_first():
    labels, probability = np.array([1, 0, 0, 1]), np.array([0.99, 0.05, 0.6, 0.45])
    found = dict(
        zip(curves.COVERAGES.round(2), curves.coverage(labels, probability, 0.5), strict=True)
    )
    doubt = stats.entropy([probability, 1 - probability])
    np.testing.assert_allclose(found[0.5], [doubt[:2].mean(), 1, 0.5])
    np.testing.assert_allclose(found[1.0], [doubt.mean(), 0.5, 0.25])


def test_drift_is_a_kl_divergence():
    here, there = np.repeat([0.1, 0.9], [30, 10]), np.repeat([0.1, 0.9], [10, 30])
    assert curves.drift(here, there) == pytest.approx(stats.entropy([30.5, 10.5], [10.5, 30.5]))
    assert curves.drift(here, here) == 0


def test_calibration_matches_scikit_learn():
    labels, probability = draw(6, 300, 6)
    observed, predicted = calibration_curve(labels, probability, n_bins=5, strategy="quantile")
    found = calibration.reliability(labels, probability, 5)
    np.testing.assert_allclose(found[:, :2], np.column_stack([predicted, observed]))
    odds = np.log(probability / (1 - probability))[:, None]
    fit = LogisticRegression(C=1e12, tol=1e-10).fit(odds, labels)
    want = (fit.intercept_[0], fit.coef_[0, 0])
    assert calibration.calibration_line(labels, probability) == pytest.approx(want, abs=1e-4)
    assert np.isnan(calibration.calibration_line(labels, labels * 0.5 + 0.2)).all()
