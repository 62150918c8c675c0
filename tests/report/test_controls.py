"""Controls name the confound that was planted, and no other."""

import numpy as np
import pytest
from invented_results import invent_cohort

from szfuse.explain.controls import analyse
from szfuse.explain.exhibit import Finding
from szfuse.stats.association import association_p


def warnings(results):
    return [e for e in analyse(results) if isinstance(e, Finding) and e.warning]


@pytest.mark.parametrize(
    ("confound", "title", "cause"),
    [
        ("site", "Site alone", "hospital"),
        ("age", "Covariates alone", "age"),
        ("sex", "Covariates alone", "sex"),
        ("bandwidth", "Recording properties alone", "speech bandwidth (bandwidth_hz)"),
        ("missingness", "Missingness alone", "missing scales"),
    ],
)
def test_a_confound_is_flagged_with_its_cause(confound, title, cause):
    (finding,) = warnings(invent_cohort(confound=confound))
    assert finding.title == title
    assert f"is “{cause}”" in finding.caption


def test_a_clean_study_is_not_flagged():
    findings = [e for e in analyse(invent_cohort()) if isinstance(e, Finding)]
    assert [finding.warning for finding in findings] == [False] * 4


def test_a_blank_covariate_counts_as_missingness_not_as_the_covariate():
    results = invent_cohort()
    results.samples.inputs.tables["covariates"].loc[1:47:2, "age"] = np.nan
    (finding,) = warnings(results)
    assert "is “missing age in covariates”" in finding.caption


def test_copies_of_a_sample_add_no_evidence():
    random = np.random.default_rng(0)
    x, labels, people = random.normal(size=(40, 1)), np.arange(40) % 2, np.arange(40)
    copies = (np.repeat(values, 20, axis=0) for values in (x, labels, people))
    assert association_p(*copies) == pytest.approx(association_p(x, labels, people))


def test_a_rare_value_in_the_common_class_is_no_evidence():
    labels, rare = (np.arange(200) >= 180) * 1, (np.arange(200) < 10)[:, None] * 1.0
    assert association_p(rare, labels, np.arange(200)) > 0.2
