"""Hints about which way a NumPy argument must be copied."""

from typing import Any


class ArgHint:
    def __init__(self, value: Any) -> None:
        self.value = value


class In(ArgHint):
    """What the kernel writes does not come back."""


class Out(ArgHint):
    pass


class InOut(ArgHint):
    pass


def wrap_arg(value: Any, default: type[ArgHint] = InOut) -> ArgHint:
    return value if isinstance(value, ArgHint) else default(value)
