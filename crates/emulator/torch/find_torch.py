"""Prints the folder of the torch package as JSON, or null. It does not import torch."""

import importlib.util
import json
import os

spec = importlib.util.find_spec("torch")
print(json.dumps(os.path.dirname(spec.origin) if spec and spec.origin else None))
