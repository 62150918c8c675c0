"""`szfuse check`."""

import sys
from argparse import Namespace

from szfuse.config.params import load_params
from szfuse.errors import Problems
from szfuse.evaluation.cohort import Cohort
from szfuse.planning.project import claim_project
from szfuse.scoring.check import check

LISTED = 10


def main(arguments: Namespace) -> None:
    params = load_params()
    claim_project()
    faults = 0
    for name in arguments.studies or params.run:
        problems, cohort, unusable = Problems(), None, list[str]()
        with problems.collected():
            study = params.study(name)
            for source in study.evaluation.external:
                with problems.collected(f"studies.{name}.evaluation.external"):
                    params.study(source)
            cohort, unusable = check(name, study, problems)
        count = len(problems.found)
        faults += count
        print(f"{name}: {count or 'no'} problem{'s' * (count != 1)}{' to mend' * bool(count)}")
        for number, message in enumerate(problems.found, 1):
            print(f"  {number}. {message}")
        if unusable:
            print(
                "Recordings that cannot be used. The study goes on without them, unless you replace them:"
            )
            print(*(f"  {line}" for line in unusable), sep="\n")
        if cohort:
            _describe(cohort, sound=not count)
    sys.exit(bool(faults))


def _describe(cohort: Cohort, *, sound: bool) -> None:
    losses = cohort.losses[~cohort.losses["reason"].str.startswith("unusable")]
    for reason, lost in losses.groupby("reason"):
        names = list(lost["detail"].fillna(lost["id"]).unique())
        more = ", ..." if len(names) > LISTED else ""
        fate = "Kept, though" if str(reason).startswith("absent from") else "Left out,"
        print(f"{fate} {reason} ({len(lost)}): {', '.join(names[:LISTED])}{more}")
    if not sound:
        return
    samples = cohort.samples
    classes = ", ".join(
        f"{(cohort.labels == label).sum()} {'of class ' * name.isdecimal()}{name}"
        for label, name in enumerate(cohort.facts["classes"])
    )
    visits = f", {len(samples)} visits" if samples.dated else ""
    print(
        f"Cohort: {samples.frame['id'].nunique()} of {cohort.facts['people_listed']} people{visits} ({classes})"
    )
    for name, layout in samples.inputs.layouts.items():
        tasks = sorted(samples.recordings(name)["task"].dropna().unique())
        facts = layout | ({"tasks": tasks} if tasks else {})
        told = "; ".join(
            f"{k} {' '.join(map(str, v)) if isinstance(v, list) else v}" for k, v in facts.items()
        )
        print(f"  {name}: {samples.has(name).sum()} have it; {told}")
    for name, table in samples.inputs.tables.items():
        if width := len(table.columns):
            print(f"  {name}: {samples.has(name).sum()} have it; {width} column{'s' * (width > 1)}")
