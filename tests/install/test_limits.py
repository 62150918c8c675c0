"""An input past a limit of docs/limits.md is refused within 5 s of CPU and 1 GB."""

import os
import shutil
import struct
import sys

import pytest

from inprocess import EEG, PEOPLE, VISITS
from projects import Project

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's sparse files and accounts"),
]

# A process inherits the peak memory of its parent, so a small one stands between it and pytest.
METER = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[1:])
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
sys.exit(status)
"""


def sparse(path, head, size):
    path.write_bytes(head)
    os.truncate(path, len(head) + size)


def table(name, text="", size=0):
    def make(raw):
        sparse(raw / name, (text() if text else "").encode(), size)
        return {"tables": {"t": {"file": name}}}

    return make


def grid(rows, columns, first="participant_id"):
    headings = ",".join([first, *(f"c{n}" for n in range(columns - 1))])
    return "\n".join([headings, *(f"p{n}" + ",1" * (columns - 1) for n in range(rows))])


def edf(signals=2, rate=256, seconds=10):
    def make(raw):
        labels = ["Fp1", "Fp2", *["x"] * (signals - 2)]
        head = "0".ljust(184) + f"{256 * (signals + 1):<52}{seconds:<8}{1:<8}{signals:<4}"
        fields = [("", 80), ("uV", 8), *((n, 8) for n in (-1, 1, -99, 99)), ("", 80), (rate, 8)]
        head += "".join(label.ljust(16) for label in labels)
        head += "".join(f"{value:<{width}}" * signals for value, width in fields)
        head += " " * 32 * signals
        sparse(raw / "p0.edf", head.encode(), 2 * signals * rate * seconds)
        return {"eeg": {"files": "{id}.edf"}}

    return make


def wav(channels=1, rate=8000, seconds=2):
    def make(raw):
        size = 2 * channels * rate * seconds
        shape = (16, 1, channels, rate, 2 * channels * rate, 2 * channels, 16)
        head = struct.pack(
            "<4sI8sIHHIIHH4sI", b"RIFF", size + 36, b"WAVEfmt ", *shape, b"data", size
        )
        sparse(raw / "p0.wav", head, size)
        return {"speech": {"files": "{id}.wav"}}

    return make


def people(raw):
    rows = (f"p{n}\t{'schizophrenia' if n % 2 else 'control'}" for n in range(100_001))
    (raw / "participants.tsv").write_text("\n".join(["participant_id\tgroup", *rows]))
    return table("t.csv", lambda: grid(8, 3))(raw)


def visit_columns(raw):
    (raw / "participants.csv").write_text("id,last_seen\np0,2021-01-01\n")
    (raw / "relapses.csv").write_text("id,date\np0,2020-06-01\n")
    (raw / "visits.csv").write_text(grid(1, 2002, "id,date").replace("p0", "p0,2020-01-01"))
    return VISITS | {"journals": None}


def files(raw):
    for folder in range(100):
        (raw / str(folder)).mkdir()
        (first := raw / f"{folder}/first").touch()
        for name in range(10_000):
            os.link(first, f"{raw}/{folder}/{name}")
    return EEG


CASES = {
    "people": (people, "over 100,000 people"),
    "files": (files, "over 1,000,000 files"),
    "table size": (table("t.csv", size=2 * 10**9), "over the limit of 1 GB"),
    "workbook size": (table("t.xlsx", size=10**9), "over the limit of 200 MB"),
    "columns": (table("t.csv", lambda: grid(8, 100_001)), "100,000 columns"),
    "cells": (table("t.csv", lambda: grid(5001, 10_000)), "50,000,000 cells"),
    "cell length": (table("t.csv", lambda: grid(8, 3) + "1" * 10**6), "1,000,000 characters"),
    "visit columns": (visit_columns, "over 2000 columns"),
    "recording size": (edf(seconds=10**7), "over the limit of 8 GB"),
    "EEG signals": (edf(signals=1025), "1 to 1024 can be read"),
    "EEG rate": (edf(rate=100_001), "20 to 100000 Hz"),
    "EEG samples": (edf(rate=1000, seconds=200_001), "over 400,000,000 samples"),
    "audio channels": (wav(channels=65), "at most 64"),
    "audio rate": (wav(rate=384_001), "outside 8000 to 384000 Hz"),
    "audio length": (wav(seconds=3 * 3600 + 1), "over 3 hours"),
}


@pytest.mark.parametrize("case", CASES)
def test_an_input_past_a_limit_is_refused_quickly(case, tmp_path):
    make, message = CASES[case]
    project = Project(tmp_path)
    project.raw.mkdir(parents=True)
    rows = (f"p{n}\t{'schizophrenia' if n % 2 else 'control'}" for n in range(8))
    (project.raw / "participants.tsv").write_text("\n".join(["participant_id\tgroup", *rows]))
    study = PEOPLE | {"models": {"logistic": {}}} | make(project.raw)
    project.write_params({"run": ["s"], "studies": {"s": study}})

    output = project.call(sys.executable, "-c", METER, "szfuse", "check", fails=True)
    shutil.rmtree(project.raw)
    seconds, megabytes = map(float, output.splitlines()[-1].split())
    print(f"{case}: {seconds:.1f} s of CPU, {megabytes:.0f} MB")
    assert message in output, output
    assert seconds < 5 and megabytes < 1000
