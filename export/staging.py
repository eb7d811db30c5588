"""Putting a set of files into a folder: all of them or none, and never at the cost of a user's file."""

import hashlib
import json
import logging
import os
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

# The checksum of each file that we wrote. Any other file in the folder, or one since edited, is the user's.
MANIFEST = ".eqsmith-files.json"

# A file's bytes, or a function that writes it where it is too large to hold.
Content = bytes | Callable[[Path], None]

_log = logging.getLogger("eqsmith")


def own_files(folder: Path, sources: Collection[Path] = ()) -> set[str]:
    """The files of an earlier run that are as it left them. A table that is being read is never one."""
    try:
        listed = dict(json.loads((folder / MANIFEST).read_bytes()))
    except (OSError, ValueError, TypeError):
        return set()
    inside = (name for name in listed if (folder / name).resolve().is_relative_to(folder.resolve()))
    return {
        name
        for name in inside
        if (path := folder / name).is_file() and not is_among(path, sources) and _checksum(path) == listed[name]
    }


def is_among(path: Path, files: Collection[Path]) -> bool:
    return path.exists() and any(file.exists() and path.samefile(file) for file in files)


def marked_names(name: str, mark: str) -> Iterator[str]:
    """`tests.csv` marked `scored` is `tests.scored.csv`, then `tests.scored-2.csv`."""
    path = PurePosixPath(name)
    return (str(path.with_stem(f"{path.stem}.{mark}" + (f"-{n}" if n > 1 else ""))) for n in count(1))


def nearest_folder(path: Path) -> Path:
    """The path itself if it exists, else its nearest parent that does."""
    return next(place for place in (path.absolute(), *path.absolute().parents) if os.path.lexists(place))


def publish(files: Mapping[str, Content], folder: Path, replaced: Collection[str], spared: Collection[str]) -> None:
    """Write the files. Of our earlier ones, `replaced` go and `spared` stay; a user's in the way becomes a backup."""
    # Beside its destination, so that each move is a rename.
    with TemporaryDirectory(prefix=".eqsmith-", dir=nearest_folder(folder)) as scratch:
        new, old = Path(scratch, "new"), Path(scratch, "old")
        checksums = {name: _write(new / name, content) for name, content in files.items()}
        listed = checksums | {name: _checksum(folder / name) for name in sorted(spared)}
        (new / MANIFEST).write_text(json.dumps(listed, indent=1) + "\n", encoding="utf-8")
        if not folder.exists():
            _move_all([(new, folder)])
            return
        names = [*files, MANIFEST]
        discarded = {*replaced, MANIFEST} | {name for name in files if _holds(folder / name, checksums[name])}
        backups = {
            name: next(free for free in marked_names(name, "backup") if not os.path.lexists(folder / free))
            for name in names
            if name not in discarded and os.path.lexists(folder / name)
        }
        _move_all(
            [
                *((folder / name, old / name) for name in sorted(discarded) if os.path.lexists(folder / name)),
                *((folder / name, folder / backup) for name, backup in backups.items()),
                *((new / name, folder / name) for name in names),
            ]
        )
    for emptied in sorted({parent for name in replaced for parent in Path(name).parents[:-1]}, reverse=True):
        with suppress(OSError):
            (folder / emptied).rmdir()
    for name, backup in backups.items():
        _log.warning("%s was not as eqsmith wrote it, so it is kept as %s.", folder / name, backup)


def _write(path: Path, content: Content) -> str:
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, bytes):
        path.write_bytes(content)
    else:
        content(path)
    return _checksum(path)


def _holds(path: Path, checksum: str) -> bool:
    return path.is_file() and _checksum(path) == checksum


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    """Every move or, after any error or Ctrl-C, none."""
    begun: list[tuple[Path, Path]] = []
    made: list[Path] = []
    try:
        for source, destination in moves:
            made += [parent for parent in reversed(destination.parents) if not parent.exists()]
            destination.parent.mkdir(parents=True, exist_ok=True)
            begun.append((source, destination))
            source.rename(destination)
    except BaseException:
        for source, destination in reversed(begun):
            if not os.path.lexists(source):
                destination.rename(source)
        for parent in reversed(made):
            with suppress(OSError):
                parent.rmdir()
        raise
