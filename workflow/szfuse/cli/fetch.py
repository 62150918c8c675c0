"""`szfuse fetch`."""

from argparse import Namespace

from szfuse.cli.tools import track
from szfuse.datasets.fetch import fetch
from szfuse.planning.project import RAW, keep_data_out_of_git


def main(arguments: Namespace) -> None:
    raw = RAW / arguments.name
    keep_data_out_of_git()
    fetch(arguments.name, arguments.source, raw)
    print(f"Checked and wrote {raw}{', under DVC' if track(raw) else ''}.")
    print(f"Next: szfuse run {arguments.name}")
