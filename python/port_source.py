"""port_source.py LAYER: run the CUDA layer's translator on one source.

The launcher's cuda/translator.rs is the other end. Each message is a line of JSON.
"""

import importlib
import json
import os
import sys
from typing import Any, Dict, List

# For a byte of a name that is not UTF-8, Python has a surrogate. The launcher has these.
SURROGATES = {0x10FF00 + byte: 0xDC00 + byte for byte in range(0x80, 0x100)}
ESCAPES = {surrogate: escape for escape, surrogate in SURROGATES.items()}


def receive() -> Any:
    return json.loads(sys.stdin.readline().translate(SURROGATES))


def send(kind: str, content: object) -> None:
    print(json.dumps({kind: content}, ensure_ascii=False).translate(ESCAPES), flush=True)


def preprocess(texts: Dict[str, str], foreign: List[str]) -> str:
    send("preprocess", {"texts": texts, "foreign": foreign})
    return str(receive())


sys.path.append(sys.argv[1])
port = importlib.import_module("cuda_port").port
send("answer", port(receive(), preprocess))
# The compile waits, and Python would first take its modules apart.
os._exit(0)
