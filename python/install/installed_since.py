"""installed_since.py SECONDS

Print, as JSON, the packages that were installed after that time, and their files.

Someone has installed them by hand after an installation was killed. They stay when that is undone,
and so does what they require.
"""

import json
import site
import sys

from distributions import distributions_in, with_bytecode, with_requirements

folders = [*site.getsitepackages(), site.getusersitepackages()]
whole = [it for it in distributions_in(folders) if it.is_whole()]
# Of two with one name, the later one counts.
known = {it.name: it for it in sorted(whole, key=lambda it: it.path.stat().st_mtime)}
newer = [name for name, it in known.items() if it.path.stat().st_mtime > float(sys.argv[1])]
names = sorted(with_requirements(newer, known) & set(known))
files = [str(file) for name in names for file in with_bytecode(known[name].files())]
print(json.dumps({"names": names, "files": files}))
