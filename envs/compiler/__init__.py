"""What the kernels need from numba: decorators, a disk cache, bit sets and raw memory moves."""
