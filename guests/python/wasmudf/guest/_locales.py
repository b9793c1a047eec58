"""libc takes the name of any locale, and goes on as in C. Numbers and dates would then be misread in silence."""

import locale

_KNOWN = {"", "C", "POSIX"}


def install() -> None:
    names = vars(locale)
    set_locale = names["_setlocale"]

    def checked(category: int, name: str | None = None) -> object:
        # A name that was read back may have one for each category.
        if any(part.partition(".")[0] not in _KNOWN for part in (name or "").split(";")):
            raise locale.Error(f"the sandbox has only the locale C, and not {name}: the package Babel knows others")
        return set_locale(category, name)

    names["_setlocale"] = checked
