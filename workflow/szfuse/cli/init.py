"""`szfuse init`: a project in the current folder. No existing file is changed."""

import re
import shutil
from argparse import Namespace
from pathlib import Path

from szfuse.cli.draft import draft_params, slug
from szfuse.cli.tools import call, track
from szfuse.config.study import NAME
from szfuse.errors import UserError
from szfuse.inputs.patterns import list_files
from szfuse.planning.bundle import BUNDLE
from szfuse.planning.project import RAW, keep_data_out_of_git
from szfuse.store.atomic import atomic
from szfuse.store.keys import hash_file

TEMPLATES = Path(__file__).with_name("templates")
"""DVC and git would obey files here that had their real names."""
CURVES = ".dvc/plots/curves.json"
FILES = {
    "Snakefile": TEMPLATES / "Snakefile",
    "dvc.yaml": TEMPLATES / "dvc_yaml",
    ".gitignore": TEMPLATES / "gitignore",
    **{
        name: BUNDLE / name
        for name in (
            ".dvcignore",
            ".gitattributes",
            "profiles/default/config.yaml",
            "profiles/slurm/config.yaml",
        )
    },
}


def main(arguments: Namespace) -> None:
    source = arguments.folder.resolve()
    if not source.is_dir():
        raise UserError(
            f"There is no folder {arguments.folder}. Give the one that holds your files."
        )
    if Path.cwd().is_relative_to(source):
        raise UserError(
            "The project would lie inside your data, which is only ever read. "
            "Make an empty folder elsewhere, and run `szfuse init` there."
        )
    if source.is_relative_to(Path.cwd()) and not source.is_relative_to(Path.cwd() / "data"):
        raise UserError(
            f"{arguments.folder} lies inside the project, where git could pick it up. Run `szfuse init` "
            f"in an empty folder, or first move it to {RAW / slug(source.name)}."
        )
    name = arguments.study or slug(source.name)
    if not re.fullmatch(NAME, name):
        raise UserError(f"'{name}' cannot name a study. Use letters, digits, - and _.")
    text = draft_params(name, source, arguments)

    keep_data_out_of_git()
    _copy(source, RAW / name)
    _add_files(FILES)
    if not (params := Path("params.yaml")).exists():
        params.write_bytes(text.encode())
    if not Path(".git").exists():
        call("git", "init", "--quiet")
    if not Path(".dvc").exists():
        call("dvc", "init", "--quiet")
        for setting in ("core.analytics", "core.check_update"):
            call("dvc", "config", setting, "false")
    _add_files({CURVES: BUNDLE / CURVES})
    track(RAW / name)

    if params.read_bytes() != text.encode():
        print(f"params.yaml is left as it was. Copy the study from here into it:\n\n{text}")
        return
    print(f"Your files are in {RAW / name}, and this draft is in params.yaml:\n\n{text}")
    first = "" if "\n    target:" in text else "choose the target in params.yaml, then run "
    print(f"Next: {first}`szfuse check` and `szfuse run`.")


def _add_files(files: dict[str, Path]) -> None:
    for target, template in files.items():
        if not Path(target).exists():
            with atomic(Path(target)) as draft:
                shutil.copyfile(template, draft)


def _copy(source: Path, raw: Path) -> None:
    """The copies are writable, even of a read-only source, so that DVC can manage them."""
    files = list_files(source)
    if raw.exists():
        if list_files(raw) == files and all(
            hash_file(raw / f) == hash_file(source / f) for f in files
        ):
            return
        raise UserError(f"{raw} already holds other files. Choose another name with `--study`.")
    with atomic(raw) as draft:
        for file in files:
            (draft / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source / file, draft / file)
