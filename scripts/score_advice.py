"""score_advice.py DCUFORGE FOLDER: how often `diagnose` names the right kind, and leads to the recorded cure.

docs/internals/benchmarks.md describes the folder.
"""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any, Dict, List, Optional


def first_finding(dcuforge: str, log: Path) -> Dict[str, Any]:
    answer = subprocess.run(
        [dcuforge, "diagnose", "--json", "--lang", "en", str(log)], capture_output=True, check=True
    )
    return dict([*json.loads(answer.stdout)["findings"], {"kind": "none", "fix": ""}][0])


def says(pattern: Optional[str], advice: str) -> bool:
    return bool(pattern and re.search(pattern, advice, re.IGNORECASE))


def main(dcuforge: str, folder: Path) -> None:
    labels = [
        json.loads(line)
        for line in (folder / "labels.jsonl").read_text(encoding="utf-8").splitlines()
        if line
    ]
    scores: Dict[str, List[bool]] = {
        "right kind": [],
        "leads to the cure": [],
        "misleads": [],
        "false alarm": [],
    }
    for label in labels:
        found = first_finding(dcuforge, folder / label["log"])
        if label["kind"] == "none":
            scores["false alarm"].append(found["kind"] != "none")
            continue
        scores["right kind"].append(found["kind"] == label["kind"])
        scores["misleads"].append(says(label["misleads"], found["fix"]))
        if label["leads"]:
            scores["leads to the cure"].append(says(label["leads"], found["fix"]))
    for name, results in scores.items():
        print(
            f"{name}: {sum(results)} of {len(results)} ({sum(results) / max(len(results), 1):.0%})"
        )


main(sys.argv[1], Path(sys.argv[2]))
