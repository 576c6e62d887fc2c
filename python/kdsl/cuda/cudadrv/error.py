"""Numba's names for our exceptions."""

from ..._errors import DeviceError, NoDeviceError

CudaSupportError = NoDeviceError
CudaDriverError = DeviceError
