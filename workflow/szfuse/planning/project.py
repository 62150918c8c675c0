"""Planning a whole run, in the project that is the current folder."""

from collections.abc import Sequence
from pathlib import Path

from szfuse.config.params import load_params
from szfuse.config.study import Study
from szfuse.datasets.simulated_folder import ensure_simulated
from szfuse.errors import Problems, UserError
from szfuse.planning.bundle import BUNDLE
from szfuse.planning.jobs import STATE
from szfuse.planning.recipes import choose_models
from szfuse.planning.study_plan import StudyPlan
from szfuse.planning.survey import survey
from szfuse.store.lock import hold_lock
from szfuse.store.memo import Memo

RAW = Path("data/raw")
IGNORE_FILES = ("data/.gitignore", "results/.gitignore")


def study_memo(name: str) -> Memo:
    return Memo(STATE / "memo" / f"{name}.json")


def keep_data_out_of_git() -> None:
    """Write the ignore rules where they are missing, whether or not the folder is in git yet."""
    rules = {Path(name): (BUNDLE / name).read_text() for name in IGNORE_FILES}
    rules |= {folder / ".gitignore": "*\n" for folder in (STATE, Path(".snakemake"))}
    for path, text in rules.items():
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            path.write_text(text)


def claim_project() -> None:
    """Lock the project until this process ends."""
    keep_data_out_of_git()
    hold_lock(STATE / "lock")


def plan_project(names: Sequence[str] = ()) -> list[StudyPlan]:
    """Plan the named studies, or those under `run`, and the studies whose models they test."""
    params = load_params()
    claim_project()
    problems = Problems()
    plans: dict[str, StudyPlan] = {}
    waiting, seen = list(names or params.run), set()
    if not waiting:
        raise UserError("params.yaml names no study under `run`. Add one there.")
    while waiting:
        if (name := waiting.pop(0)) in seen:
            continue
        seen.add(name)
        with problems.collected():
            study = params.study(name)
            waiting += study.evaluation.external
            plans[name] = _plan_study(name, study)
    problems.stop_if_any()
    for plan in plans.values():
        for source in plan.study.evaluation.external:
            plan.add_transfers(plans[source])
        plan.finish()
    return list(plans.values())


def _plan_study(name: str, study: Study) -> StudyPlan:
    problems, memo = Problems(), study_memo(name)
    choices = choose_models(name, study, problems)
    with problems.collected():
        ensure_simulated(study, RAW / name, memo)
        found = survey(study, RAW / name, memo, problems)
    problems.stop_if_any()
    return StudyPlan(name, found, choices, memo)
