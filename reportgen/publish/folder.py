"""The output folder: one run at a time, whole files only, and nothing of the user's lost.

Files are drafted in a hidden folder inside it. Renaming the draft to `ready` is the moment of
no return: its files then replace the published ones, the manifest last, and if the process
dies meanwhile, the next run finishes the move. If a file cannot be replaced, the earlier ones
are put back.
"""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from reportgen.errors import FolderBusy, InputError, ReportError, SettingError
from reportgen.publish import files, manifest
from reportgen.publish.manifest import Manifest

LOCK = ".reportgen.lock"
SCRATCH = ".reportgen-draft"
READY = ".reportgen-ready"


class _InUse(ReportError):
    """A published file cannot be replaced."""


@dataclass(frozen=True)
class OutputFolder:
    """A folder that this process holds. Get one from `held`."""

    path: Path

    def scratch(self, name: str) -> Path:
        """A new, empty folder on the same file system, which is gone when the run ends."""
        folder = self.path / SCRATCH / name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        return folder

    def write(self, name: str, content: bytes) -> None:
        """Replace one file in a single step."""
        draft = self.scratch("file")
        (draft / "new").write_bytes(content)
        files.flush(draft)
        with _replacing(self.path / name):
            (draft / "new").replace(self.path / name)

    def check(self, names: Iterable[str], inputs: Iterable[Path] = ()) -> None:
        """Refuse to go on if writing these files would cost the user one, or could not finish."""
        ours = self._published()
        self._require_free(ours)
        read = {path.resolve() for path in inputs}
        for name in names:
            target = self.path / name
            for parent in (self.path / part for part in Path(name).parents):
                if os.path.lexists(parent) and not parent.is_dir():
                    raise in_the_way(parent)
            if os.path.lexists(target):
                if target.resolve() in read:
                    raise in_the_way(target, "is an input of this build")
                if name not in ours or not target.is_file():
                    raise in_the_way(target)

    def publish(self, draft: Path) -> list[str]:
        """Move in a draft that holds its manifest. Returns notes on files removed or set aside."""
        incoming = Manifest.read(draft, self.path)
        assert incoming, "A draft must hold its manifest."
        # To replace a file with the same bytes loses nothing, whoever wrote it.
        self.check([*files.altered(self.path, incoming.outputs), manifest.NAME], incoming.paths())
        files.flush(draft)
        arriving, earlier = files.names_in(draft), self._backup()
        try:
            draft.rename(self.path / READY)
            return self._move_in()
        except KeyboardInterrupt:
            self._move_in()
            raise
        except (OSError, _InUse):
            if (self.path / READY).exists():
                self._move_back(arriving, earlier)
            raise

    def _require_free(self, names: Iterable[str]) -> None:
        """Windows cannot replace a file that a viewer has open."""
        for path in filter(Path.is_file, (self.path / name for name in names)):
            with _replacing(path):
                path.open("r+b").close()

    def _backup(self) -> Path:
        copy = self.scratch("earlier")
        for name in self._published():
            if (self.path / name).is_file():
                (copy / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(self.path / name, copy / name)
        return copy

    def _move_back(self, arriving: list[str], earlier: Path) -> None:
        """The draft is whole again before it is dropped, so a kill here still leads forward."""
        ready = self.path / READY
        for name in arriving:
            if not (ready / name).exists():
                _move_to(self.path / name, ready / name)
                _remove_empty(self.path / part for part in Path(name).parents[:-1])
        for name in files.names_in(earlier):
            if not (self.path / name).exists():
                _move_to(earlier / name, self.path / name)
        ready.rename(self.scratch("dropped") / READY)

    def _published(self) -> dict[str, str]:
        current = Manifest.read(self.path)
        return {**current.outputs, manifest.NAME: ""} if current else {}

    def _move_in(self) -> list[str]:
        """Every step can be repeated, whichever one an earlier attempt stopped at."""
        ready = self.path / READY
        notes = []
        if incoming := Manifest.read(ready, self.path):
            published = self._published()
            inputs = {path.resolve() for path in incoming.paths()}
            stale = [
                name
                for name in published
                if name not in (manifest.NAME, *incoming.outputs)
                and (self.path / name).is_file()
                and (self.path / name).resolve() not in inputs
            ]
            arriving = [name for name in incoming.outputs if (ready / name).is_file()]
            for name in stale + arriving:
                known = None, published.get(name), incoming.outputs.get(name)
                if files.checksum(self.path / name) not in known:
                    notes.append(_set_aside(self.path / name))
            notes += self._remove(stale)
            for name in [*arriving, manifest.NAME]:
                with _replacing(self.path / name):
                    _move_to(ready / name, self.path / name)
        shutil.rmtree(ready, ignore_errors=True)
        return notes

    def _remove(self, stale: list[str]) -> list[str]:
        removed = [name for name in stale if (self.path / name).exists()]
        for name in removed:
            with _replacing(self.path / name):
                (self.path / name).unlink()
            _remove_empty(self.path / part for part in Path(name).parents[:-1])
        shown = ", ".join(dict.fromkeys(Path(name).parts[0] for name in removed))
        return [f"Removed what an earlier build left out of date: {shown}"] if removed else []


@contextmanager
def held(path: Path) -> Iterator[OutputFolder]:
    """Lock the folder, and finish or sweep away whatever a killed run left in it."""
    if path.exists() and not path.is_dir():
        raise SettingError(f"--out takes a folder, but {path} is a file.", "out")
    created = [folder for folder in (path, *path.parents) if not folder.exists()]
    try:
        with _locked(path):
            try:
                folder = OutputFolder(path)
                folder._move_in()
                yield folder
            finally:
                shutil.rmtree(path / SCRATCH, ignore_errors=True)
    finally:
        _remove_empty(created)


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """The operating system holds the lock, so it ends with the process, however that ends."""
    lock = FileLock(path / LOCK, blocking=False)
    try:
        path.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise FolderBusy(f"Another run is writing to {path}. Try again when it ends.") from None
    except OSError as error:
        raise ReportError(
            f"Cannot write to {path}: {error.strerror}. Choose another folder with --out."
        ) from None
    try:
        yield
    finally:
        with suppress(OSError):  # Safe while held: filelock rejects a lock on a deleted file.
            (path / LOCK).unlink()
        lock.release()


@contextmanager
def _replacing(path: Path) -> Iterator[None]:
    try:
        yield
    except PermissionError:
        raise _InUse(
            f"{path} is open in another program, or is read-only, so it cannot be replaced. "
            "Close it, and run again."
        ) from None


def _move_to(path: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    path.replace(target)


def in_the_way(path: Path, why: str = "was not written by reportgen") -> InputError:
    return InputError(
        f"{path} {why}, so it will not be replaced. Move it, or choose another folder with --out."
    )


def _set_aside(path: Path) -> str:
    """An output that someone has edited holds their work."""
    names = (f"{path.stem}.edited{n if n > 1 else ''}{path.suffix}" for n in count(1))
    free = next(name for name in names if not os.path.lexists(path.with_name(name)))
    with _replacing(path):
        path.rename(path.with_name(free))
    return f"{path} had been edited, so it is kept as {free}."


def _remove_empty(folders: Iterable[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()
