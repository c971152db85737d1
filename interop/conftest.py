"""Fixtures for the tests that exchange files with other programs. `make interop` runs them."""

import os
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BINARY = ROOT / "bin" / "postil"
EXAMPLES = ROOT / "examples" / "transfer"

Postil = Callable[..., str]
Environment = Callable[[str], Path]


@pytest.fixture
def postil(tmp_path: Path) -> Postil:
    """Runs Postil in the test's folder, and returns its log."""

    def run(*arguments: str | Path) -> str:
        variables = os.environ | {"XDG_CACHE_HOME": str(tmp_path / ".cache"), "HF_HUB_OFFLINE": "1"}
        done = subprocess.run(
            [BINARY, *arguments], cwd=tmp_path, env=variables, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stderr
        return done.stderr

    return run


@pytest.fixture(scope="session")
def environment() -> Environment:
    """Installs requirements/NAME.txt, and returns the folder of its programs."""

    def install(name: str) -> Path:
        return Path(subprocess.check_output([ROOT / "interop" / "environment", name], text=True).strip())

    return install
