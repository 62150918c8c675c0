"""Each visit's outcome, or the reason why it has none."""

import numpy as np
import pandas as pd

from szfuse.config.relapse import RelapseTarget
from szfuse.inputs.visits.timeline import NEVER, count_until, days_until, stamps

DURING_RELAPSE = "visit during a relapse"
NO_FOLLOW_UP = "visit of a person whose end of follow-up is blank"
PAST_STUDY_END = "visit whose window passes the study's last date"
PAST_FOLLOW_UP = "visit whose window passes the person's follow-up"


def outcomes(
    visits: pd.DataFrame, relapses: pd.DataFrame, followed_until: pd.Series, target: RelapseTarget
) -> pd.DataFrame:
    """`label`, `days_to_relapse` and `reason` (empty if the visit is kept), row by row.

    `relapses` has `id`, `date` and `end`, sorted; `followed_until` is indexed by the sorted ids.
    A visit is dropped by its dates and not by its outcome, or the risk would be biased. The one
    exception is follow-up that the relapse itself ended.
    """
    people = followed_until.index
    at = stamps(visits["id"], visits["date"], people)
    starts = stamps(relapses["id"], relapses["date"], people)
    days = days_until(starts, at)

    last_seen = followed_until.dt.normalize()
    study_end = pd.Timestamp(target.study_end) if target.study_end else last_seen.max()
    seen = pd.Series(last_seen.reindex(visits["id"]).to_numpy(), index=visits.index)
    window_end = visits["date"] + pd.Timedelta(days=target.within_days)
    left = stamps(visits["id"], seen.fillna(visits["date"]), people)
    relapse_ended_it = np.isin(left, starts) & (at < left)

    ended = relapses.dropna(subset="end")
    latest_end = np.maximum.accumulate(np.append(-NEVER, stamps(ended["id"], ended["end"], people)))
    during = at <= latest_end[count_until(stamps(ended["id"], ended["date"], people), at)]

    reasons = {
        DURING_RELAPSE: during,
        NO_FOLLOW_UP: seen.isna(),
        PAST_STUDY_END: window_end > study_end,
        PAST_FOLLOW_UP: (window_end > seen) & ~relapse_ended_it,
    }
    return pd.DataFrame(
        {
            "label": (days <= target.within_days).astype(np.int64),
            "days_to_relapse": days,
            "reason": np.select(list(reasons.values()), list(reasons), default=""),
        },
        index=visits.index,
    )
