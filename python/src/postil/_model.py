"""A saved model, with the one process that has it loaded."""

import json
import os
import shutil
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterator
from typing import Self, Unpack

from postil._arguments import Annotating, Configuring, Corpus, Path, command_line
from postil._documents import Documents, parse
from postil._process import PostilError, Process

_STATUS_MARK = b"\x1e"


class Scratch:
    """The temporary file of a model that has not been saved. It goes when this object does."""

    def __init__(self) -> None:
        folder = tempfile.mkdtemp(prefix="postil-")
        self.path = os.path.join(folder, "model")
        _on_collection(self, lambda: shutil.rmtree(folder, ignore_errors=True))


def _on_collection(owner: object, release: Callable[[], None]) -> Callable[[], object]:
    """Calls release once, at the latest when owner is collected. A forked child leaves its parent's things alone."""
    creator = os.getpid()
    return weakref.finalize(owner, lambda: release() if os.getpid() == creator else None)


class Model:
    """A model file, loaded once. Threads may share it, and it can be pickled or forked to other processes."""

    def __init__(self, path: Path, **options: Unpack[Configuring]) -> None:
        self.path = os.path.abspath(path)
        self._options = options
        self._scratch: Scratch | None = None
        self._lock = threading.Lock()
        self._start()

    def _start(self) -> None:
        with command_line() as line:
            self._process = Process(["session", self.path, *line.flags(self._options)])
        self._owner = os.getpid()
        self._stop = _on_collection(self, self._process.stop)
        try:
            list(self._answer())
        except BaseException:
            self._stop()
            raise

    def _answer(self) -> Iterator[bytes]:
        """Yields the lines up to the next status line, and raises the error that this reports."""
        for line in self._process.output:
            if line.startswith(_STATUS_MARK):
                if message := json.loads(line[1:]):
                    raise PostilError(message)
                return
            if not line.isspace():
                yield line
        self._process.wait()
        raise PostilError("the model's process has ended")

    def annotate(self, target: Corpus, **options: Unpack[Annotating]) -> Documents:
        """Returns the documents with their suggestions, as `postil annotate` writes them."""
        with command_line() as line:
            request = [line.corpus("target", target), "--output-format=jsonl", *line.flags(options)]
            with self._lock:
                if self._owner != os.getpid() or not self._process.running():
                    self._stop()
                    self._start()
                try:
                    self._process.input.write(json.dumps(request).encode() + b"\n")
                    self._process.input.flush()
                    return parse(list(self._answer()))
                except PostilError:
                    raise
                except BaseException:
                    self._stop()  # The rest of this answer must not be taken for the next.
                    raise

    def save(self, path: Path, *, force: bool = False) -> None:
        """Copies the model to a file, whole or not at all. Only `force` replaces one."""
        if os.path.lexists(path) and not force:
            raise FileExistsError(f"{os.fspath(path)} exists; force=True replaces it")
        with tempfile.TemporaryDirectory(prefix=".postil-unfinished-", dir=os.path.dirname(path) or ".") as folder:
            os.replace(shutil.copy(self.path, folder), path)

    def close(self) -> None:
        """Ends the process. A later `annotate` starts another."""
        with self._lock:
            self._stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __getstate__(self) -> tuple[bytes, Configuring]:
        with open(self.path, "rb") as file:
            return file.read(), self._options

    def __setstate__(self, state: tuple[bytes, Configuring]) -> None:
        scratch = Scratch()
        with open(scratch.path, "wb") as file:
            file.write(state[0])
        Model.__init__(self, scratch.path, **state[1])
        self._scratch = scratch
