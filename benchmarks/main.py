"""`./run bench`: szfuse beside its peers. With `--all`, also the timings of whole studies."""

import argparse
import json
import os
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

HERE = Path(__file__).parent
ROWS = ("scalogram", "log_mel", "training", "eeg_study", "permutations", "rebuild")
MORE_ROWS = ("bootstrap", "relapse")
# These use every core on both sides. The others run on one thread.
WHOLE_MACHINE = ("training", "eeg_study", "rebuild")


def against_peers(name: str, folder: Path) -> dict[str, Any]:
    """A row with several workloads gets the lowest of their ratios."""
    from threadpoolctl import threadpool_limits

    from benchmarks.harness import compare

    threads = os.cpu_count() if name in WHOLE_MACHINE else 1
    os.environ["OMP_NUM_THREADS"] = str(threads)
    module = import_module(f"benchmarks.peers.{name}")
    found: dict[str, Any] = {"threads": threads}
    for size in ("small", "large"):
        (folder / size).mkdir()
        with threadpool_limits(threads):
            sides = module.sides(size, folder / size)
            parts = sides if isinstance(sides, dict) else {name: sides}
            found[size] = {part: compare(each) for part, each in parts.items()}
    return found | {"ratio": round(min(part["ratio"] for part in found["large"].values()), 2)}


def main() -> None:
    from benchmarks.harness import Skipped
    from benchmarks.timings import STUDIES, time_study

    names = [*ROWS, *MORE_ROWS, *STUDIES]
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"only these: {', '.join(names)}")
    parser.add_argument("--all", action="store_true", help="also time whole studies")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(names):
        parser.error(f"no benchmark is named {', '.join(unknown)}")

    for name in arguments.names or (names if arguments.all else ROWS):
        with TemporaryDirectory(prefix="szfuse-bench-") as folder:
            try:
                found = (time_study if name in STUDIES else against_peers)(name, Path(folder))
            except Skipped as reason:
                print(f"{name}: skipped, {reason}", flush=True)
                continue
        print(f"{name}: {json.dumps(found)}", flush=True)
        _record(name, found)


def _record(name: str, found: dict[str, Any]) -> None:
    """Rows that were not run keep their earlier figures."""
    path = HERE / "details.json"
    details = (json.loads(path.read_text()) if path.exists() else {}) | {name: found}
    lines = [f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in sorted(details.items())]
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    latest = [{"name": row, "ratio": details[row]["ratio"]} for row in ROWS if row in details]
    (HERE / "latest.json").write_text(json.dumps(latest, indent=2) + "\n")


if __name__ == "__main__":
    main()
