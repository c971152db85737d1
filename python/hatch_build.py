"""Compiles the postil program into the wheel, and puts its source into the sdist."""

import os
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

GO_SOURCE = ("LICENSE", "go.mod", "go.sum", "configs", "examples", "host", "plugins", "sdk")


class ProgramHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        here = Path(self.root)
        module = here / "go" if (here / "go").is_dir() else here.parent
        if self.target_name == "sdist":
            build_data["force_include"].update({str(module / name): f"go/{name}" for name in GO_SOURCE})
            return
        if not shutil.which("go"):
            raise RuntimeError("building Postil's wheel needs Go on the PATH; a built wheel needs none")
        # An editable install imports the package from src, so the program must lie there.
        self.scratch = tempfile.TemporaryDirectory()
        folder = here / "src/postil/bin" if version == "editable" else Path(self.scratch.name)
        program = folder / ("postil.exe" if os.name == "nt" else "postil")
        command = ["go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s", "-o", program, "./host/cmd/postil"]
        subprocess.run(list(map(str, command)), cwd=module, env=os.environ | {"CGO_ENABLED": "0"}, check=True)
        if version != "editable":
            build_data["force_include"][str(program)] = f"postil/bin/{program.name}"
            build_data["force_include"][str(module / "LICENSE")] = "postil/LICENSE"
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_").replace(".", "_")
