"""`szfuse simulate`: DVC's first stage."""

from argparse import Namespace

from szfuse.config.params import load_params
from szfuse.datasets.simulated_folder import ensure_simulated
from szfuse.planning.project import RAW, keep_data_out_of_git
from szfuse.store.memo import Memo


def main(arguments: Namespace) -> None:
    params = load_params()
    keep_data_out_of_git()
    for name in arguments.studies or params.run:
        ensure_simulated(params.study(name), RAW / name, Memo())
