"""Loops over bases, which numba compiles once and every later job loads as machine code."""
