"""Turns a wheel into one that leads Python to the checkout, as PEP 660 has it."""

import base64
import csv
import hashlib
import io
import json
import os
import zipfile
from pathlib import Path
from typing import Dict

FINDER = Path(__file__).with_name("editable_finder.py")


def ways_to_checkout(name: str, places: Dict[str, str]) -> Dict[str, bytes]:
    """A folder on Python's path serves, unless `package_dir` has renamed a package."""
    renamed = {top: place for top, place in places.items() if Path(place).name != top}
    lines = sorted({str(Path(place).parent) for top, place in places.items() if top not in renamed})
    files = {}
    if renamed:
        files[f"__editable___{name}_finder.py"] = FINDER.read_bytes()
        lines.append(f"import __editable___{name}_finder as finder; finder.install({renamed!a})")
    return {**files, f"__editable__.{name}.pth": os.fsencode("\n".join(lines) + "\n")}


def record_of(files: Dict[str, bytes], own_name: str) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for name, contents in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(contents).digest()).rstrip(b"=").decode()
        writer.writerow([name, f"sha256={digest}", len(contents)])
    writer.writerow([own_name, "", ""])
    return text.getvalue().encode()


def write_editable(wheel: Path, target: Path, checkout: str, places: Dict[str, str]) -> None:
    with zipfile.ZipFile(wheel) as built, zipfile.ZipFile(target, "w") as editable:
        members = {
            it.filename: it for it in built.infolist() if it.filename.split("/")[0] not in places
        }
        files = {
            name: built.read(name) for name in members if not name.endswith(".dist-info/RECORD")
        }
        about = next(name for name in files if name.endswith(".dist-info/METADATA")).split("/")[0]
        origin = {"url": Path(checkout).as_uri(), "dir_info": {"editable": True}}
        files[f"{about}/direct_url.json"] = json.dumps(origin).encode()
        files.update(ways_to_checkout(about.split("-")[0].replace(".", "_"), places))
        files[f"{about}/RECORD"] = record_of(files, f"{about}/RECORD")
        for name, contents in files.items():
            editable.writestr(members.get(name, name), contents)
