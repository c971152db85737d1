"""Runs the postil program, passes its log to `logging`, and raises its errors."""

import logging
import os
import re
import subprocess
import threading
from collections.abc import Mapping, Sequence
from typing import IO, cast

PROGRAM = os.path.join(os.path.dirname(__file__), "bin", "postil.exe" if os.name == "nt" else "postil")

_LOG_LINE = re.compile(r"\S+ \[(DEBUG|INFO|WARN|ERROR)\] +(.*)")
_log = logging.getLogger("postil")


class PostilError(Exception):
    """An error that Postil reported, with the message that the command prints."""


class Process:
    """A running postil command."""

    def __init__(self, arguments: Sequence[str], environment: Mapping[str, str] | None = None) -> None:
        # A session of its own keeps Ctrl-C in Python from ending a model that is only waiting.
        self._popen = subprocess.Popen(
            [PROGRAM, f"--log-level={'debug' if _log.isEnabledFor(logging.DEBUG) else 'info'}", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
            env=environment,
        )
        self.input = cast(IO[bytes], self._popen.stdin)
        self.output = cast(IO[bytes], self._popen.stdout)
        self._complaint: list[str] = []
        self._reader = threading.Thread(target=self._read_log, daemon=True)
        self._reader.start()

    def _read_log(self) -> None:
        with cast(IO[bytes], self._popen.stderr) as lines:
            for raw in lines:
                line = raw.decode(errors="replace").rstrip()
                if line.startswith("postil: "):
                    self._complaint = [line.removeprefix("postil: ")]
                elif entry := _LOG_LINE.match(line):
                    _log.log(logging.getLevelNamesMapping()[entry[1]], "%s", entry[2])
                else:
                    self._complaint.append(line)

    def wait(self) -> None:
        """Waits for the command to end, and raises its error if it failed."""
        status = self._popen.wait()
        self._reader.join()
        if status != 0:
            raise PostilError("\n".join(self._complaint) or f"postil ended with status {status}")

    def running(self) -> bool:
        return self._popen.poll() is None

    def stop(self) -> None:
        """Ends the command as Ctrl-C does, so that it leaves no output half written."""
        self._popen.terminate()
        self.output.close()
        try:
            self.input.close()
        except BrokenPipeError:
            pass  # A request was still buffered.
        self._popen.wait()
        self._reader.join()


def output_of(arguments: Sequence[str], environment: Mapping[str, str]) -> list[bytes]:
    """Runs a command to its end, and returns the lines that it printed."""
    process = Process(arguments, environment)
    try:
        process.input.close()
        lines = process.output.readlines()
        process.wait()
        return lines
    finally:
        process.stop()
