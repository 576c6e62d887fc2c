"""The algorithms, with NumPy's names and signatures.

Each takes `stream=`, and most take `out=`. An input may be an `Input`, and an output
an `Output`. Given only NumPy's arrays, each gives NumPy's.
"""
