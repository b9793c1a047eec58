"""Packs a folder of Python packages as a zip of bytecode: pack.py FOLDER ZIP."""

import importlib.util
import marshal
import sys
import zipfile
from pathlib import Path

# A .pyc's flags for "has a hash of its source, which is not to be checked".
UNCHECKED_HASH = (1).to_bytes(4, "little")


def bytecode(source: bytes, name: str) -> bytes:
    code = compile(source, name, "exec", dont_inherit=True, optimize=0)
    return importlib.util.MAGIC_NUMBER + UNCHECKED_HASH + importlib.util.source_hash(source) + marshal.dumps(code)


def pack(folder: Path, target: Path) -> None:
    with zipfile.ZipFile(target, "w") as archive:
        for path in sorted(path for path in folder.rglob("*") if path.is_file()):
            name, content = path.relative_to(folder).as_posix(), path.read_bytes()
            if path.suffix == ".py":
                name, content = name + "c", bytecode(content, f"/wasmudf/{target.name}/{name}")
            # A bare ZipInfo has a fixed date, so equal sources give equal bytes.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    pack(Path(sys.argv[1]), Path(sys.argv[2]))
