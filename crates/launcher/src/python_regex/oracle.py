"""For tests.rs: print what Python's `re` makes of each case, with null where it refuses one.

It reads `cases`, `subjects`, and `folders` whose TOML files hold more cases. It needs Python 3.11.
"""

import json
import re
import sys
import warnings
from pathlib import Path
from typing import Any, Dict, Iterator, List, Optional

import tomllib


def shipped(value: Any) -> Iterator[List[str]]:
    if isinstance(value, list):
        for item in value:
            yield from shipped(item)
    elif isinstance(value, dict):
        if "find" in value:
            yield [value["files"], ""]
            yield [value["find"], value["replace"]]
        elif isinstance(value.get("replace"), dict):
            yield from map(list, value["replace"].items())
        for pattern in value.get("drop", []) + value.get("drop-with-value", []):
            yield [pattern, ""]
        yield from shipped(list(value.values()))


def as_text(pattern: str, template: str, subjects: List[str]) -> Optional[List[Any]]:
    try:
        re.sub(pattern, template, "")
    except (re.error, IndexError, OverflowError):
        return None
    answers = []
    for subject in subjects:
        whole = re.fullmatch(pattern, subject)
        answers.append([bool(re.search(pattern, subject)), whole and whole.expand(template)])
    return answers


def as_bytes(pattern: str, template: str, subjects: List[str]) -> Optional[List[str]]:
    try:
        return [re.sub(pattern.encode(), template.encode(), it.encode()).hex() for it in subjects]
    except (re.error, IndexError, OverflowError):
        return None


def answer(pattern: str, template: str, subjects: List[str]) -> Dict[str, Any]:
    return {
        "pattern": pattern,
        "template": template,
        "text": as_text(pattern, template, subjects),
        "bytes": as_bytes(pattern, template, subjects),
    }


def main() -> None:
    warnings.simplefilter("ignore")
    asked = json.load(sys.stdin)
    cases = asked["cases"]
    for folder in asked["folders"]:
        for path in sorted(Path(folder).rglob("*.toml")):
            cases += shipped(tomllib.loads(path.read_text()))
    answers = [answer(pattern, template, asked["subjects"]) for pattern, template in cases]
    json.dump(answers, sys.stdout)


main()
