"""Timing szfuse beside its peers, in one process and at equal threads."""

import os
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


class Skipped(Exception):
    """A benchmark lacks its data or its peer."""


class Outscored(Exception):
    """A peer's model scored higher than ours, so our time earns no ratio."""


def real_data() -> Path:
    if not (folder := os.environ.get("SZFUSE_TEST_DATA")):
        raise Skipped("real data is needed: set SZFUSE_TEST_DATA (see CONTRIBUTING.md)")
    return Path(folder)


@dataclass
class Sides:
    """The same work done by szfuse and by each peer. Set-up belongs outside these functions."""

    ours: Callable[[], Any]
    peers: dict[str, Callable[[], Any]]
    agree: Callable[[Any, Any, str], None]
    """Given our result, a peer's and its name, raises if they do not agree."""
    repeats: int = 3
    warm_up: bool = True
    others: dict[str, Callable[[], Any]] = field(default_factory=dict)
    """Timed for the record, but outside the ratio: ours at the peer's precision, for one."""


def timed(work: Callable[[], Any], repeats: int, warm_up: bool) -> tuple[float, Any]:
    """The median seconds, and the last result."""
    if warm_up:
        work()
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), result


def compare(sides: Sides) -> dict[str, Any]:
    """Seconds for each side, and the fastest peer's time over ours."""
    seconds, missed = {}, None
    seconds["szfuse"], ours = timed(sides.ours, sides.repeats, sides.warm_up)
    for name, work in (sides.peers | sides.others).items():
        seconds[name], theirs = timed(work, sides.repeats, sides.warm_up)
        if name in sides.peers:
            try:
                sides.agree(ours, theirs, name)
            except Outscored as reason:
                missed = {"ratio": 0, "missed": str(reason)}
    ratio = round(min(seconds[name] for name in sides.peers) / seconds["szfuse"], 2)
    return {"seconds": {k: round(v, 4) for k, v in seconds.items()}} | (missed or {"ratio": ratio})
