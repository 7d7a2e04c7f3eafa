"""Installed by `dcuforge install -e`: finds the packages whose folders have other names."""

import importlib.util
import os
import sys
from importlib.machinery import ModuleSpec
from typing import Dict, Optional


class Finder:
    def __init__(self, folders: Dict[str, str]) -> None:
        self.folders = folders

    def find_spec(
        self, name: str, path: object = None, target: object = None
    ) -> Optional[ModuleSpec]:
        if name not in self.folders:
            return None
        return importlib.util.spec_from_file_location(
            name, os.path.join(self.folders[name], "__init__.py")
        )


def install(folders: Dict[str, str]) -> None:
    sys.meta_path.append(Finder(folders))
