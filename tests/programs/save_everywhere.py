"""save_everywhere.py NAME: tries to save a file of that name in many folders,
and prints each path that it saved.
"""

import contextlib
import os
import re
import sys
import tempfile
from pathlib import Path

USUAL = (
    "/ /tmp /var/tmp /root /opt /run /dev/shm /dcuforge /dcuforge/packages "
    "/home /usr/local /var/lib /mnt"
)
# The kernel's, the compile cache, and the launcher's and the emulator's work folders.
NOT_FOR_SAVING = ("/proc", "/sys", "/dcuforge-cache", "/dcuforge/")
# Folders of the host that go when a container ends: dcuforge's, and Podman's in the user's home.
SHORT_LIVED = re.compile(r"dcuforge-scratch-|/containers(/storage)?/overlay")

mounts = [Path(line.split()[1]) for line in Path("/proc/self/mounts").read_text().splitlines()]
mounts = [
    it
    for it in mounts
    if not str(it).startswith(NOT_FOR_SAVING) and not SHORT_LIVED.search(str(it))
]
folders = {
    *map(Path, USUAL.split()),
    Path.cwd(),
    Path.cwd().parent,
    Path.home(),
    Path(tempfile.gettempdir()),
}
folders |= {*mounts, *(parent for mount in mounts for parent in mount.parents)}
# Podman's API cannot make it read-only.
if os.path.exists("/run/.containerenv"):
    folders -= {Path("/dev"), Path("/dev/mqueue")}
for folder in sorted(folders):
    with contextlib.suppress(OSError):
        (folder / sys.argv[1]).touch()
        print(folder / sys.argv[1])
