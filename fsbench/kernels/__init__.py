"""Compiled loops: arrays in, arrays out. A cached kernel calls only kernels in its own file."""
