"""Mutates the modules that pyproject.toml lists for mutmut, and fails if the tests miss too many."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

LEAST_KILLED = 0.8
MUTANTS = Path("mutants")


def main() -> None:
    shutil.rmtree(MUTANTS, ignore_errors=True)
    mutmut = Path(sys.executable).with_name("mutmut")
    subprocess.run([mutmut, "run"], check=True, stdout=subprocess.DEVNULL)
    for command in ("results", "export-cicd-stats"):
        subprocess.run([mutmut, command], check=True)
    counts = json.loads((MUTANTS / "mutmut-cicd-stats.json").read_text())
    print(f"the tests noticed {counts['killed']} of {counts['total']} mutants")
    sys.exit(not counts["total"] or counts["killed"] < LEAST_KILLED * counts["total"])


if __name__ == "__main__":
    main()
