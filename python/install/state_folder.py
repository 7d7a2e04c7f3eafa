"""Print, as JSON, where this environment's lock and journal belong.

It is null if this user can install nowhere.

It asks nothing of pip, which an unfinished installation may have broken.
"""

import json
import os
import site

from distributions import is_writable

folders = [site.getsitepackages()[0]]
if site.ENABLE_USER_SITE:
    folders.append(site.getusersitepackages())
writable = next((os.path.realpath(folder) for folder in folders if is_writable(folder)), None)
print(json.dumps(writable and os.path.join(writable, ".dcuforge-install")))
