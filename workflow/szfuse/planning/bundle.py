"""Where the Snakefile, its rules and its scripts are: in a checkout, or in the installed wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
BUNDLE = _PACKAGE / "bundle" if (_PACKAGE / "bundle").is_dir() else _PACKAGE.parents[1]
