"""port_source.py LAYER: run the CUDA layer's translator on one source.

The launcher's cuda/translator.rs is the other end. Each message is a line of JSON.
"""

import importlib
import json
import os
import sys
from typing import Dict, List


def send(kind: str, content: object) -> None:
    print(json.dumps({kind: content}), flush=True)


def preprocess(texts: Dict[str, str], foreign: List[str]) -> str:
    send("preprocess", {"texts": texts, "foreign": foreign})
    return str(json.loads(sys.stdin.readline()))


sys.path.append(sys.argv[1])
port = importlib.import_module("cuda_port").port
send("answer", port(json.loads(sys.stdin.readline()), preprocess))
# The compile waits, and Python would first take its modules apart.
os._exit(0)
