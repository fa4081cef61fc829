"""Run the tests, in a virtual environment that this script sets up in .venv.

    python3 examples/run_tests.py [--oracles] [pytest's arguments]

--oracles also installs scikit-learn, LIBSVM and the other libraries that some tests compare with.
The tests are spread over the machine's cores. Add -n 0 to run them in one process, as a debugger needs.
"""

from __future__ import annotations

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Beyond eight processes, the slowest test decides the time.
ON_ALL_CORES = ["-n", "auto", "--maxprocesses", "8", "--dist", "worksteal"]


def main() -> int:
    python = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not python.with_name("pip" + python.suffix).exists():
        venv.create(ROOT / ".venv", with_pip=True)
    extras = ".[test,oracles]" if "--oracles" in sys.argv else ".[test]"
    install = [str(python), "-m", "pip", "install", "--quiet", "--disable-pip-version-check", extras]
    test = [str(python), "-m", "pytest", *ON_ALL_CORES, *(word for word in sys.argv[1:] if word != "--oracles")]
    return subprocess.call(install, cwd=ROOT) or subprocess.call(test, cwd=ROOT)


if __name__ == "__main__":
    sys.exit(main())
