"""What the interpreter calls as an instance starts."""

import importlib
import os


def start() -> None:
    for name in sorted(os.listdir("/wasmudf/src")):
        importlib.import_module(name.removesuffix(".py"))


def manifest() -> bytes:
    return b'{"functions": []}'
