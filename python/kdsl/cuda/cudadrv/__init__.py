"""Where Numba keeps its classes of arrays, streams and devices."""
