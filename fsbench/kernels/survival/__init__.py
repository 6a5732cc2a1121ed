"""Kernels for right-censored survival times."""
