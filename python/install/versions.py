"""Print, as JSON, the version of each package that Python sees, by its normalized name."""

import json
import sys

from distributions import versions_in

print(json.dumps(versions_in(sys.path)))
