"""Alerts and days of warning, and each person's risk over time."""

import numpy as np
import pandas as pd

from szfuse.evaluation.results import Results
from szfuse.explain.exhibit import Exhibit, Figure, Table
from szfuse.explain.figures import COLOURS, new_figure
from szfuse.stats.alerts import alerts_at, days_of_warning
from szfuse.stats.intervals import Bootstrap, percentile_interval
from szfuse.stats.metrics import ratio

CURVE_RATES = np.linspace(0, 0.5, 26)
PEOPLE_PER_FIGURE = 100


def analyse(results: Results) -> list[Exhibit]:
    rows = results.predictions
    rows = rows[(rows["scheme"] == "cv") & rows["task"].isna()]
    days = results.cohort.outcomes["days_to_relapse"].to_numpy()[rows["sample"]]
    rows = rows.assign(days_to_relapse=days, relapse=rows["date"] + pd.to_timedelta(days, unit="D"))
    # The first relapse_fusion, or else the first model: never the one that scored best.
    main = min(results.recipes, key=lambda name: results.recipes[name].kind != "relapse_fusion")
    return [*_alert_exhibits(rows, results), *_risk_over_time(rows[rows["model"] == main], main)]


def _alert_exhibits(forecasts: pd.DataFrame, results: Results) -> list[Exhibit]:
    evaluation = results.study.evaluation
    rate = evaluation.alert_rate
    units = np.unique(results.samples.groups, return_inverse=True)[1]
    bootstrap = Bootstrap(int(units.max()) + 1, evaluation.seed)
    figure, axes = new_figure(1, 2)
    by_rate, by_days = axes[0]
    rows = []
    for model, its in forecasts.groupby("model", sort=False):
        repeats = [repeat for _, repeat in its.groupby("repeat")]
        scores, draws, warnings = zip(
            *(_at_rate(repeat, rate, bootstrap, units) for repeat in repeats), strict=True
        )
        means = pd.DataFrame(scores).mean().to_dict()
        low, high = percentile_interval(np.mean(draws, axis=0))
        head = {"model": model, "sensitivity": means.pop("sensitivity")}
        rows.append(head | {"sensitivity_low": low, "sensitivity_high": high} | means)
        by_rate.plot(*np.mean([_curve(repeat) for repeat in repeats], axis=0), label=model)
        warning = np.nan_to_num(np.concatenate(warnings))
        days = np.arange(1, its.loc[its["label"] == 1, "days_to_relapse"].max() + 1)
        by_days.plot(days, 1 - np.searchsorted(np.sort(warning), days) / len(warning))
    by_rate.plot([0, 0.5], [0, 0.5], ":", color=COLOURS[-1], label="chance")
    by_rate.axvline(rate, color=COLOURS[-1], linewidth=0.6)
    by_rate.set(xlabel="Share of visits with an alert", ylabel="Sensitivity", ylim=(0, 1))
    figure.legend(loc="outside lower center", ncols=4)
    by_days.set(xlabel="Days of warning, at least", ylabel="Share of relapses", ylim=(0, 1))
    return [
        Table(
            name="alerts",
            title=f"Alerts at the riskiest {rate * 100:g}% of visits",
            caption="Sensitivity is the share of the visits followed by a relapse that raise an"
            " alert; its 95% interval resamples people. A relapse counts if some visit's window"
            " holds it, and its warning runs from the earliest alert among those visits. The"
            " cut-off ranks the test forecasts and uses no label. Ties can leave alerts unspent.",
            section="results",
            frame=pd.DataFrame(rows),
        ),
        Figure(
            name="alert_curves",
            title="Sensitivity by rate of alerts, and days of warning",
            caption=f"The right panel is at an alert rate of {rate * 100:g}%.",
            section="results",
            figure=figure,
        ),
    ]


def _at_rate(
    rows: pd.DataFrame, rate: float, bootstrap: Bootstrap, units: np.ndarray
) -> tuple[dict[str, float], np.ndarray, np.ndarray]:
    """One repeat's scores, its resampled sensitivities, and each relapse's days of warning."""
    alert = alerts_at(rows["probability"].to_numpy(), rate)
    positive, unit = rows["label"].to_numpy() == 1, units[rows["sample"]]
    before = rows[positive]
    relapse = before.groupby(["id", "relapse"]).ngroup().to_numpy()
    warning = days_of_warning(relapse, before["days_to_relapse"].to_numpy(), alert[positive])
    days = pd.Series(warning)
    scores = {
        "sensitivity": float(ratio((alert & positive).sum(), positive.sum())),
        "precision": float(ratio((alert & positive).sum(), alert.sum())),
        "alert_rate": alert.mean(),
        "relapses": len(days),
        "share_warned": days.notna().mean(),
        "warning_days_median": days.quantile(0.5),
        "warning_days_q1": days.quantile(0.25),
        "warning_days_q3": days.quantile(0.75),
    }
    draws = ratio(bootstrap.total(alert & positive, unit), bootstrap.total(positive, unit))
    return scores, draws, warning


def _curve(rows: pd.DataFrame) -> np.ndarray:
    alerts = np.array([alerts_at(rows["probability"].to_numpy(), rate) for rate in CURVE_RATES])
    return np.array([alerts.mean(axis=1), alerts[:, rows["label"] == 1].mean(axis=1)])


def _risk_over_time(forecasts: pd.DataFrame, model: str) -> list[Exhibit]:
    repeats = forecasts.groupby("sample")
    visits = repeats[["id", "date", "relapse"]].first().join(repeats["probability"].mean())
    start = visits.groupby("id")["date"].transform("min")
    visits = visits.assign(
        day=(visits["date"] - start).dt.days, relapse_day=(visits["relapse"] - start).dt.days
    )
    place, people = pd.factorize(visits["id"], sort=True)
    exhibits: list[Exhibit] = []
    for page, shown in visits.assign(place=place).groupby(place // PEOPLE_PER_FIGURE):
        places = np.unique(shown["place"])
        figure, axes = new_figure(size=(7.2, 1.2 + 0.11 * len(places)))
        plot, relapses = axes[0, 0], shown.drop_duplicates(["id", "relapse_day"])
        dots = plot.scatter(
            shown["day"], shown["place"], 22, shown["probability"], marker="s", vmin=0, vmax=1
        )
        plot.scatter(relapses["relapse_day"], relapses["place"], 22, COLOURS[1], marker="x")
        plot.set_yticks(places, people[places], fontsize=6)
        plot.set(xlabel="Days since the first forecast", ylim=(places[-1] + 1, places[0] - 1))
        figure.colorbar(dots, location="top", shrink=0.4, fraction=0.03, pad=0.01, label="Risk")
        exhibits.append(
            Figure(
                name=f"risk_over_time_{page + 1}",
                title=f"Risk over time, people {places[0] + 1} to {places[-1] + 1}",
                caption=f"Each square is a visit, scored by {model} without this person in"
                " training. A cross is a relapse.",
                private=True,
                figure=figure,
            )
        )
    return exhibits
