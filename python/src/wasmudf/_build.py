"""Building a guest's source with the host's `build` command."""

import re
import subprocess
from pathlib import Path

from ._errors import LimitError, MemoryLimitError, ModuleError, TimeLimitError, UsageError
from ._host import PROGRAM
from ._options import Settings

_EXIT_LIMIT = 3


def build(path: Path, sandbox: Settings) -> bytes:
    """A Python guest is imported as it is built, so the sandbox's settings apply."""
    given = {name: sandbox[name] for name in ("engine", "memory", "timeout") if name in sandbox}
    if isinstance(seconds := given.get("timeout"), int | float):
        given["timeout"] = f"{seconds:.9f}s"
    flags = [f"--{name}={value}" for name, value in given.items()]
    done = subprocess.run([PROGRAM, "build", *flags, "-o", "-", "--", path], capture_output=True, check=False)
    if not done.returncode:
        return done.stdout
    text = re.sub(r"(?m)^wasmudf: ", "", done.stderr.decode(errors="replace")).strip()
    if refused := re.match(r'invalid argument .* for "--(\w+)" flag: (.*); see ', text):
        raise UsageError(f"{refused[1]}=: {refused[2]}")
    if done.returncode != _EXIT_LIMIT:
        raise ModuleError(text)
    for name, error in (("memory", MemoryLimitError), ("timeout", TimeLimitError)):
        if text.endswith(f"--{name}"):
            raise error(text.removesuffix(f"--{name}") + f"{name}=")
    raise LimitError(text)
