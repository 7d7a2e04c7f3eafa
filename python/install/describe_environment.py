"""Print, as JSON, what this Python has installed, how its pip is set, and where that would install.

The argument is the folder in which the user would run pip. Only pip's own parser knows which of its
files, sections and variables wins, so it is asked.
"""

import contextlib
import json
import os
import site
import sys
import sysconfig
from optparse import Values
from pathlib import Path
from typing import Any, Dict, Iterable, Optional
from unittest import mock

from distributions import is_writable, versions_in

try:
    import pip
    from pip._internal.commands import create_command
    from pip._internal.locations import get_scheme
except ImportError:
    print("null")
    sys.exit()

IS_VIRTUAL = sys.prefix != sys.base_prefix or hasattr(sys, "real_prefix")
# The settings with which pip installs elsewhere, or not at all, and the names that its parser has
# for them.
REDIRECTIONS = {
    "target": "target_dir",
    "prefix": "prefix_path",
    "root": "root_path",
    "python": "python",
    "dry-run": "dry_run",
}


def addresses(places: Iterable[str]) -> str:
    """A path becomes an address, which holds in any folder and has no space."""
    return " ".join(
        it if "://" in it else Path(os.path.abspath(os.path.expanduser(it))).as_uri()
        for it in places
    )


def settings_of(options: Values, default_index: str) -> Dict[str, str]:
    """Those that say which packages come, and from where, as pip's variables would have them."""
    settings = {
        "default-index-url": default_index,
        "index-url": options.index_url != default_index and options.index_url,
        "extra-index-url": " ".join(options.extra_index_urls),
        "no-index": options.no_index and "1",
        "find-links": addresses(options.find_links),
        "constraint": addresses(options.constraints),
        "only-binary": ",".join(sorted(options.format_control.only_binary)),
        "no-binary": ",".join(sorted(options.format_control.no_binary)),
        "no-deps": options.ignore_dependencies and "1",
        "pre": options.pre and "1",
        "trusted-host": " ".join(options.trusted_hosts),
        "proxy": options.proxy,
        "cert": options.cert and os.path.abspath(options.cert),
        "timeout": str(options.timeout),
    }
    return {key: value for key, value in settings.items() if value}


def destination_of(options: Values) -> Dict[str, Any]:
    """pip turns to the user's own folder where it may not write to Python's."""
    is_user = options.use_user_site
    if is_user is None:
        is_user = site.ENABLE_USER_SITE and not is_writable(get_scheme("any").purelib)
    # Asked where the user's folders are, distutils would make them, before any journal could note
    # it.
    with mock.patch("os.makedirs"):
        scheme = get_scheme("any", user=bool(is_user))
    folders = {key: getattr(scheme, key) for key in ("purelib", "platlib", "scripts", "data")}
    folders["headers"] = os.path.dirname(scheme.headers)
    return {
        "is_user": bool(is_user),
        "folders": {key: os.path.realpath(it) for key, it in folders.items()},
    }


def obstacle(options: Values) -> Optional[Any]:
    """Why pip would not install into this environment."""
    for key, attribute in REDIRECTIONS.items():
        if getattr(options, attribute, None):
            return {"redirection": key}
    if options.require_venv and not IS_VIRTUAL:
        return "needs-virtual-environment"
    if options.use_user_site and not site.ENABLE_USER_SITE:
        return "no-user-site"
    # PEP 668.
    is_marked = os.path.exists(sysconfig.get_path("stdlib") + "/EXTERNALLY-MANAGED")
    if is_marked and not IS_VIRTUAL and not getattr(options, "override_externally_managed", False):
        return "managed"
    return None


def main() -> None:
    installed = versions_in(sys.path)
    os.chdir(sys.argv[1])
    command = create_command("install")
    default_index = command.parser.defaults["index_url"]
    with contextlib.redirect_stdout(sys.stderr):
        options = command.parse_args([])[0]
    description = {
        "installed": installed,
        "pip_version": pip.__version__,
        "settings": settings_of(options, default_index),
        "destination": destination_of(options),
        "obstacle": obstacle(options),
    }
    print(json.dumps(description))


main()
