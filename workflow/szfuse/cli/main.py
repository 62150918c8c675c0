"""The `szfuse` command. Each subcommand is a module here, imported only when it is used."""

import argparse
import sys
from importlib import import_module
from pathlib import Path

from szfuse.errors import UserError, explain_failure
from szfuse.planning.start_up import trim_overhead

ABOUT = """\
Leak-free classification and relapse forecasting from EEG, speech and tables.
For research, not for diagnosis.

A first study:
  szfuse init path/to/my_folder     draft params.yaml, then set the target in it
  szfuse check                      list every problem with the inputs
  szfuse run                        build results/<study>/report.html
"""


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        parser.exit(message=f"szfuse {import_module('importlib.metadata').version('szfuse')}\n")


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="szfuse", description=ABOUT, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, more: str = "") -> argparse.ArgumentParser:
        return commands.add_parser(
            name, help=summary, description=f"{summary.capitalize()}. {more}", allow_abbrev=False
        )

    studies = {
        "nargs": "*",
        "metavar": "STUDY",
        "help": "by default, those under `run` in params.yaml",
    }

    init = command(
        "init", "make a project here, and draft a study from a folder", "Your files are only read."
    )
    init.add_argument("folder", type=Path, help="recordings and tables, plain or BIDS")
    init.add_argument("--study", help="the study's name; by default, the folder's")
    init.add_argument(
        "--participants", metavar="FILE", help="the table of people, inside the folder"
    )
    init.add_argument("--id", metavar="COLUMN", help="its column of ids")
    init.add_argument("--target", metavar="COLUMN", help="its column of labels")
    init.add_argument("--positive", metavar="VALUE", help="the label to detect")

    check = command("check", "list every problem with the inputs, then the cohort")
    check.add_argument("studies", **studies)  # type: ignore[arg-type]

    run = command(
        "run", "build whatever is out of date", "Other options, after the studies, go to Snakemake."
    )
    run.add_argument("studies", **studies)  # type: ignore[arg-type]
    run.add_argument(
        "-n", "--dry-run", action="store_true", help="say what would be built, and why"
    )
    run.add_argument("-c", "--cores", default="all", help="how many to use (default: all)")
    run.add_argument(
        "--prune", action="store_true", help="then delete artefacts of earlier settings"
    )
    run.add_argument("--slurm", action="store_true", help="submit the jobs to a Slurm cluster")
    run.add_argument(
        "--verbose", action="store_true", help="show Snakemake's log, not a progress bar"
    )

    predict = command("predict", "score new people with a saved model")
    predict.add_argument(
        "model", type=Path, metavar="MODEL_DIR", help="results/<study>/models/<model>, or a copy"
    )
    predict.add_argument(
        "data",
        type=Path,
        metavar="DATA_DIR",
        help="laid out as the study's raw folder; labels are not needed",
    )
    predict.add_argument("--out", type=Path, default=Path("scores.csv"), help="default: scores.csv")

    fetch = command("fetch", "get a public data set into data/raw/, under DVC")
    fetch.add_argument("name", choices=["msu", "repod", "mlsp"])
    fetch.add_argument(
        "--from", dest="source", metavar="COPY", help="a local folder or zip, or a mirror's address"
    )

    simulate = command(
        "simulate", "write simulated studies' raw folders", "`run` does so by itself."
    )
    simulate.add_argument("studies", **studies)  # type: ignore[arg-type]
    return parser


def main() -> None:
    parser = make_parser()
    words = sys.argv[1:] or ["--help"]
    arguments, others = parser.parse_known_args(words)
    if others and arguments.command != "run":
        parser.error(f"unrecognised arguments: {' '.join(others)}")
    if others:
        # From Snakemake's first option on, every word is Snakemake's: it may be an option's value.
        first = words.index(others[0])
        arguments = parser.parse_args(words[:first])
        others = words[first:]
    arguments.snakemake = others
    trim_overhead()
    try:
        import_module(f"szfuse.cli.{arguments.command}").main(arguments)
    except (UserError, OSError) as error:
        sys.exit(explain_failure(error))
    except KeyboardInterrupt:
        print("\nStopped. Finished work is kept: the same command carries on.", file=sys.stderr)
        sys.exit(130)
