"""Starts servers on loopback for the length of a test, and reads the files that they exchange."""

import json
import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import requests

Record = dict[str, Any]
T = TypeVar("T")

# Label Studio migrates its database when it first starts, which is slow on a busy machine.
PATIENCE_SECONDS = 400


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def wait_for(result: Callable[[], T | None], what: str) -> T:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        value = result()
        if value is not None:
            return value
        time.sleep(0.25)
    raise TimeoutError(f"waited {PATIENCE_SECONDS} s for {what}")


@contextmanager
def running(
    command: Sequence[str | Path], variables: Mapping[str, str], log: Path, health: str | None = None
) -> Iterator[None]:
    """Runs a program until the block ends. The block starts once the URL health answers."""
    with log.open("w") as output:
        process = subprocess.Popen(
            command, env={**os.environ, **variables}, stdout=output, stderr=output, start_new_session=True
        )

    def answers(url: str) -> bool | None:
        assert process.poll() is None, log.read_text()
        try:
            return requests.get(url, timeout=60).ok or None
        except requests.ConnectionError:
            return None

    try:
        if health is not None:
            wait_for(lambda: answers(health), health)
        yield
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)  # The group holds its workers too.
        process.wait()


class Client:
    """Calls a JSON API, and fails the test on any error."""

    def __init__(self, url: str) -> None:
        self.url = url
        self.session = requests.Session()

    def call(self, method: str, path: str, body: object = None) -> requests.Response:
        response = self.session.request(method, self.url + path, json=body, timeout=PATIENCE_SECONDS)
        assert response.ok, f"{method} {path}: {response.status_code} {response.text[:2000]}"
        return response


def read_lines(path: Path) -> list[Record]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def write_lines(path: Path, records: Sequence[Record]) -> None:
    path.write_text("".join(json.dumps(record) + "\n" for record in records))


def places(spans: Sequence[Record]) -> list[tuple[int, int, str]]:
    return sorted((span["start"], span["end"], span["label"]) for span in spans)
