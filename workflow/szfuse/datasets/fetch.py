"""Getting a public data set into a raw folder. Nothing is written unless all of it is right."""

from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from szfuse.datasets.download import download
from szfuse.errors import UserError
from szfuse.store.atomic import atomic
from szfuse.store.memo import Memo


def fetch(name: str, source: str | None, raw: Path) -> None:
    """`source` is a local copy, a mirror's address, or None for the publisher's."""
    data_set = import_module(f"szfuse.datasets.{name}")
    with TemporaryDirectory() as downloaded, atomic(raw) as draft:
        copy = Path(source or downloaded)
        if source is None or source.startswith(("http://", "https://")):
            if not hasattr(data_set, "downloads"):
                raise UserError(
                    f"{name} needs a login. Download it from {data_set.PAGE}, then run "
                    f"`szfuse fetch {name} --from` with the zip file or its folder."
                )
            copy = Path(downloaded)
            for file, place in data_set.downloads().items():
                download(f"{(source or data_set.ADDRESS).rstrip('/')}/{place}", copy / file)
        draft.mkdir()
        data_set.convert(copy, draft)
        if raw.exists() and not Memo().hash_tree(raw).items() <= Memo().hash_tree(draft).items():
            raise UserError(
                f"{raw} already holds other files, which are never replaced. Move it away."
            )
