"""Runs the postil program that the package holds."""

import os
import subprocess
import sys

from postil._process import PROGRAM


def main() -> None:
    arguments = [PROGRAM, *sys.argv[1:]]
    if os.name == "nt":  # There, exec returns to the shell before the program ends.
        sys.exit(subprocess.call(arguments))
    os.execv(PROGRAM, arguments)


if __name__ == "__main__":
    main()
