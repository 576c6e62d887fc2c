"""The functions of CUDA's libdevice, for device code on every device."""

from typing import Any

from .._nodes import device_name


def __getattr__(name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(name)
    return device_name(f"kdsl.cuda.libdevice.{name}")
