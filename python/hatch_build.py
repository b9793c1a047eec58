"""Builds the Go host and the DuckDB extension into the wheel, and adds the Python interpreter for guests if that is built."""

import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class HostHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        repository = Path(self.root).parent
        if not (repository / "go.mod").exists():
            raise RuntimeError("wasmudf builds from a whole clone, as the host's source is beside python/")
        if shutil.which("go") is None:
            raise RuntimeError("building wasmudf needs Go on PATH: install it from https://go.dev/dl")
        host = "src/wasmudf/wasmudf-host"
        unused = " -extldflags=-Wl,--gc-sections" if sys.platform == "linux" else ""
        lean = ["-tags=grpcnotrace", f"-ldflags=-s -w{unused}"]  # as in `make build`
        command = ["go", "build", *lean, "-o", str(Path(self.root, host)), "./cmd/wasmudf"]
        subprocess.run(command, cwd=repository, check=True)
        build_data["artifacts"].append(host)
        build_data["artifacts"] += self._extension(repository)
        if version != "editable":  # which finds it in the cache
            build_data["force_include"].update(self._interpreter(repository))
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_").replace(".", "_")

    def _extension(self, repository: Path) -> list[str]:
        cgo = subprocess.run(["go", "env", "CGO_ENABLED"], cwd=repository, check=True, stdout=subprocess.PIPE).stdout
        if cgo.strip() != b"1":
            self.app.display_warning("this wheel has no DuckDB extension, which needs a C compiler")
            return []
        extension = "src/wasmudf/wasmudf.duckdb_extension"
        command = ["go", "run", "./internal/dev/extension", "-o", str(Path(self.root, extension))]
        subprocess.run(command, cwd=repository, check=True)
        return [extension]

    def _interpreter(self, repository: Path) -> dict[str, str]:
        command = ["go", "run", "./internal/dev/interpreter", "-where"]
        found = subprocess.run(command, cwd=repository, check=True, stdout=subprocess.PIPE, text=True).stdout
        if not found:
            self.app.display_warning("this wheel cannot build Python guests until `make interpreter` has been run")
            return {}
        folder, name = found.splitlines()
        return {folder: f"wasmudf/{name}"}
