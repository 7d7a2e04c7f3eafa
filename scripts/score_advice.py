"""score_advice.py DCUFORGE FOLDER: score `diagnose` on labelled logs.

It counts how often the kind is right, and how often the advice leads to the recorded cure.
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
    findings: List[Dict[str, Any]] = json.loads(answer.stdout)["findings"]
    return findings[0] if findings else {"kind": "none", "fix": ""}


def says(pattern: Optional[str], advice: str) -> bool:
    return bool(pattern and re.search(pattern, advice, re.IGNORECASE))


def main(dcuforge: str, folder: Path) -> None:
    lines = (folder / "labels.jsonl").read_text(encoding="utf-8").splitlines()
    labels = [json.loads(line) for line in lines if line]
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
        share = sum(results) / max(len(results), 1)
        print(f"{name}: {sum(results)} of {len(results)} ({share:.0%})")


main(sys.argv[1], Path(sys.argv[2]))
