"""The first stage of CI, which needs only Python: the README's two commands, and then ruff and mypy.

    python3 .ci/check.py

The commands run exactly as the README gives them, in a copy of the project that has nothing installed and no data.
"""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
NOT_THE_PROJECT = shutil.ignore_patterns(".git", ".venv", ".runtimes", "__pycache__", ".*_cache", "build", "dist")
OUTSIDE_HELP = {"SMO_DATA", "NODE_PATH", "PYTHONPATH"}  # These could supply what a fresh machine lacks.


def readme_commands() -> list[str]:
    """Return the lines of the README's first block of shell commands, without their comments."""
    first, *_ = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"), re.DOTALL)
    return [line.partition("#")[0].strip() for line in first.splitlines()]


def main() -> int:
    tools = Path(".venv", "Scripts" if os.name == "nt" else "bin")  # The README's test command makes it.
    commands = readme_commands() + [
        f"{tools / 'python'} -m pip install --quiet --disable-pip-version-check ruff",
        f"{tools / 'ruff'} check .",
        f"{tools / 'ruff'} format --check .",
        f"{tools / 'mypy'} --strict",
    ]
    environment = {name: value for name, value in os.environ.items() if name not in OUTSIDE_HELP}
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(ROOT, Path(folder, "smo"), ignore=NOT_THE_PROJECT)
        for command in commands:
            print(f"$ {command}", flush=True)
            status = subprocess.call(command, shell=True, cwd=copy, env=environment)
            if status:
                return status
    return 0


if __name__ == "__main__":
    sys.exit(main())
