"""Exceptions, and their text for the host."""

from __future__ import annotations

USER_FOLDERS = ("/wasmudf/src/", "/wasmudf/site/")

# The host keeps 4,096 bytes, and the frames should be among them.
_MOST_CHARACTERS = 1000
_MOST_CAUSES = 3

# CPython's parser gives a MemoryError at a fixed depth, however much memory is free.
_TOO_DEEP = "Parser stack overflowed - Python source too complex to parse"


class RowError(Exception):
    """An error that a function expects. Its text is reported as it is, without a type or a traceback."""


class DeclarationError(Exception):
    """An export that cannot work. It is shown without a traceback."""


def short_path(path: str) -> str:
    return path.split("/", 3)[3] if path.startswith(USER_FOLDERS) else path


def is_out_of_memory(error: BaseException) -> bool:
    return isinstance(error, MemoryError) and error.args != (_TOO_DEEP,)


def describe(error: BaseException) -> str:
    """Gives one line, as the host shows line breaks as escapes."""
    if any(map(is_out_of_memory, _chain(error))):
        raise MemoryError
    if isinstance(error, (RowError, DeclarationError)):
        text = _text(error) or type(error).__name__
    else:
        shown = [error]
        while len(shown) <= _MOST_CAUSES and (cause := _shown_cause(shown[-1])) and cause not in shown:
            shown.append(cause)
        text = "; after ".join(map(_with_frames, shown))
    return text.encode(errors="backslashreplace").decode()


def _chain(error: BaseException) -> list[BaseException]:
    chain = [error]
    for link in chain:
        for cause in (link.__cause__, link.__context__):
            if cause is not None and all(cause is not known for known in chain):
                chain.append(cause)
    return chain


def _shown_cause(error: BaseException) -> BaseException | None:
    return error.__cause__ if error.__suppress_context__ else error.__context__


def _text(error: BaseException) -> str:
    try:
        return str(error)
    except Exception as failure:
        if is_out_of_memory(failure):
            raise
        return "(its __str__ failed)"


def _with_frames(error: BaseException) -> str:
    text = ", ".join(filter(None, [_text(error), *map(str, getattr(error, "__notes__", ()))]))
    if len(text) > _MOST_CHARACTERS:
        text = text[:_MOST_CHARACTERS] + "..."
    text = type(error).__name__ + (text and ": " + text)

    frames: list[tuple[str, str]] = []
    step = error.__traceback__
    while step:
        code = step.tb_frame.f_code
        if code.co_filename.startswith(USER_FOLDERS):
            frames.append((code.co_qualname, f"{short_path(code.co_filename)}:{step.tb_lineno}"))
        step = step.tb_next
    if not frames:
        return text
    (function, place), *outer = dict.fromkeys(reversed(frames))
    callers = [f"called from {name} at {line}" for name, line in outer]
    if len(callers) > 8:
        callers[3:-4] = ["..."]
    return ", ".join([f"{text} (at {place})", f"in {function}", *callers])
