"""Ids are text and match only exactly. A near match is suggested, never merged."""

import re
from collections.abc import Iterable
from functools import lru_cache


def near_match(id: str, known: Iterable[str]) -> str | None:
    """A known id that differs only in case, punctuation, leading zeros or a `sub-` prefix."""
    core = _core(id)
    return min((other for other in known if other != id and _core(other) == core), default=None)


@lru_cache(maxsize=1 << 18)
def _core(id: str) -> tuple[str, ...]:
    bare = re.sub(r"^sub(ject|j)?([-_ ]|(?=\d))|(?<=\d)[.,]0+$", "", id.strip().casefold())
    return tuple(part.lstrip("0") or "0" for part in re.findall(r"\d+|[^\W\d_]+", bare)) or (id,)
