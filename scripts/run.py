"""Set moocmp up in a virtual environment of its own, then compare the example study or run the tests.

    python scripts/run.py example   # leaves report/report.html
    python scripts/run.py test      # further arguments go to pytest

It needs only Python 3.11 or later. The environment is ``.venv``, or the folder that MOOCMP_VENV names.
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TASKS = {
    "example": (".", ["moocmp", "compare", "data/study", "-o", "report"]),
    "test": (".[test]", ["pytest", "-q", "-n", "auto", "--maxprocesses", "4", "--dist", "loadscope"]),
}


def main() -> int:
    if len(sys.argv) < 2 or sys.argv[1] not in TASKS:
        sys.exit(__doc__)
    requirement, command = TASKS[sys.argv[1]]
    folder = ROOT / os.environ.get("MOOCMP_VENV", ".venv")
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not python.exists():
        venv.create(folder, with_pip=True)
    print(f"Installing moocmp in {folder}", file=sys.stderr, flush=True)
    status = subprocess.call([python, "-m", "pip", "install", "--quiet", "--editable", requirement], cwd=ROOT)
    return status or subprocess.call([python, "-m", *command, *sys.argv[2:]], cwd=ROOT)


if __name__ == "__main__":
    sys.exit(main())
