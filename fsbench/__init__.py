"""Leak-free, fast benchmarks of feature selection."""
