"""MSU, from EDF to five-fold metrics: `szfuse run` against MNE with braindecode's ShallowFBCSPNet.

Each side is a fresh process with nothing cached, on the same folds by person. The peer's optimiser
and schedule are those of braindecode's trialwise decoding example. The small size is every third person.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import Outscored, Sides, real_data

EPOCHS = 20
PARAMS = """\
run: [msu]
studies:
  msu:
    participants: {file: participants.tsv, id: participant_id, family: family}
    target: {column: group, positive: schizophrenia}
    eeg: {files: "eeg/{id}.edf"}
    evaluation: {folds: 5, repeats: 1, explain: false, controls: false}
    models: {cnn_transformer: {}}
"""


def sides(size: str, folder: Path) -> Sides:
    from szfuse.datasets.msu import convert

    raw = folder / "raw"
    raw.mkdir(parents=True)
    convert(real_data() / "msu", raw)
    if size == "small":
        people = pd.read_csv(raw / "participants.tsv", sep="\t")
        people[::3].to_csv(raw / "participants.tsv", sep="\t", index=False)
        for person in people["participant_id"].drop(people.index[::3]):
            (raw / "eeg" / f"{person}.edf").unlink()
    project = folder / "project"
    results = project / "results" / "msu"

    def ours() -> float:
        shutil.rmtree(project, ignore_errors=True)
        shutil.copytree(raw, project / "data" / "raw" / "msu")
        (project / "params.yaml").write_text(PARAMS)
        cores = os.environ.get("OMP_NUM_THREADS", "1")
        command = [Path(sys.executable).with_name("szfuse"), "run", "--cores", cores]
        subprocess.run(command, cwd=project, check=True, capture_output=True)
        return json.loads((results / "metrics.json").read_text())["cnn_transformer"]["auc"]

    def peer() -> float:
        command = [sys.executable, "-m", __name__, raw, results / "predictions.parquet"]
        printed = subprocess.run(
            command, cwd=Path(__file__).parents[2], check=True, stdout=subprocess.PIPE
        )
        return float(printed.stdout.split()[-1])

    return Sides(ours, {"braindecode": peer}, agree, repeats=1, warm_up=False)


def agree(found: float, theirs: float, peer: str) -> None:
    print(f"AUC: szfuse {found:.3f}, {peer} {theirs:.3f}")
    if found < theirs:
        raise Outscored(f"an AUC of {found:.3f} is below {peer}'s {theirs:.3f}")


def shallow_net_auc(raw: Path, folds: pd.DataFrame) -> float:
    """`folds` has each person's `id`, `fold` and `label`."""
    import mne
    import torch
    from braindecode import EEGClassifier
    from braindecode.models import ShallowFBCSPNet
    from sklearn.metrics import roc_auc_score
    from skorch.callbacks import LRScheduler

    mne.set_log_level("error")
    torch.manual_seed(0)
    recordings = []
    for person in folds["id"]:
        signal = mne.io.read_raw_edf(raw / "eeg" / f"{person}.edf", preload=True)
        signal.filter(0.5, 45).set_eeg_reference("average")
        windows = mne.make_fixed_length_epochs(signal, 2, preload=True).get_data()
        recordings.append((windows / windows.std()).astype(np.float32))
    owner = np.repeat(np.arange(len(folds)), [len(windows) for windows in recordings])
    x, label, fold = np.concatenate(recordings), *folds[["label", "fold"]].to_numpy(int)[owner].T

    scores = np.empty(len(x))
    for held in np.unique(fold):
        classifier = EEGClassifier(
            ShallowFBCSPNet(n_chans=x.shape[1], n_outputs=2, n_times=x.shape[2]),
            optimizer=torch.optim.AdamW,
            optimizer__lr=6.25e-4,
            optimizer__weight_decay=0,
            batch_size=64,
            max_epochs=EPOCHS,
            train_split=None,
            callbacks=[LRScheduler("CosineAnnealingLR", T_max=EPOCHS - 1)],
            verbose=0,
        )
        classifier.fit(x[fold != held], label[fold != held])
        scores[fold == held] = classifier.forward(x[fold == held]).softmax(1)[:, 1].numpy()
    return roc_auc_score(folds["label"], np.bincount(owner, scores) / np.bincount(owner))


if __name__ == "__main__":
    print(shallow_net_auc(Path(sys.argv[1]), pd.read_parquet(sys.argv[2]).query("scheme == 'cv'")))
