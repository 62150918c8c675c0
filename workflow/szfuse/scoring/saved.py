"""A model folder, ready to score people that it has not seen."""

from pathlib import Path

import pandas as pd

from szfuse.config.lookup import lookup
from szfuse.config.study import Study
from szfuse.config.tables import FeatureTable, TableFile
from szfuse.errors import Problems, UserError
from szfuse.evaluation.cohort import Cohort
from szfuse.features.registry import STEPS
from szfuse.models.folder import load_model, read_card
from szfuse.planning.survey import survey
from szfuse.scoring.prepare import prepare
from szfuse.store.memo import Memo


class SavedModel:
    def __init__(self, folder: Path) -> None:
        self.card = read_card(folder)
        self.model = load_model(folder)
        self.study = Study.model_validate(self.card["study"])

    def cohort(self, raw: Path, work: Path, layout: Study | None = None) -> Cohort:
        """New people, processed as the training people were. `layout` says where their files are."""
        study, memo, problems = self._reading(layout or self.study), Memo(), Problems()
        absent = [name for name, table in study.tables.items() if not (raw / table.file).exists()]
        _require(raw, [study.participants, *filter(None, [study.visits, study.journals])])
        if absent == list(study.tables) and not (study.recordings or study.visits):
            _require(raw, list(study.tables.values()))
        present = {name: table for name, table in study.tables.items() if name not in absent}
        study = study.model_copy(update={"tables": present})
        layouts = {modality: self.card["layouts"][modality] for modality in study.recordings}
        found = survey(study, raw, memo, problems, layouts)
        problems.stop_if_any()
        steps = {
            name: lookup(f"szfuse.config.{STEPS[name].settings}").model_validate(settings)
            for name, settings in self.card["steps"].items()
            if STEPS[name].modality in layouts
        }
        cohort = prepare(found, steps, work, memo)
        inputs = cohort.samples.inputs
        inputs.tables = dict(inputs.tables) | {
            name: pd.DataFrame(
                index=inputs.frame.index,
                columns=self.card["training"][name]["columns"],
                dtype=float,
            )
            for name in absent
        }
        return cohort

    def _reading(self, study: Study) -> Study:
        """The study without whatever this model does not read."""
        used = self.model.inputs
        changes = {name: None for name in ("eeg", "speech", "journals") if name not in used}
        covariates = self.study.covariates if self.model.settings.reads_covariates(used) else ()
        return study.model_copy(
            update=changes
            | {
                "participants": study.participants.model_copy(
                    update={"family": None, "exclude": None}
                ),
                "tables": {n: self._columns(n, t) for n, t in study.tables.items() if n in used},
                "site": study.site if study.eeg and isinstance(study.eeg.unit, dict) else None,
                "covariates": covariates,
                "describe": (),
            }
        )

    def _columns(self, name: str, table: FeatureTable) -> FeatureTable:
        """New people need none of the dropped columns, of which the label may be one."""
        kept = tuple(self.card["training"][name]["columns"])
        return table.model_copy(update={"columns": kept, "drop": ()}) if table.drop else table


def _require(raw: Path, tables: list[TableFile]) -> None:
    if lacking := [str(raw / table.file) for table in tables if not (raw / table.file).exists()]:
        raise UserError(
            f"There is no {' and no '.join(lacking)}. Lay out the new people's files as the "
            "study's were, under the same names. The tables need no label."
        )
