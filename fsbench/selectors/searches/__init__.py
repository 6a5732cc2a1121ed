"""Wrapper searches: they propose subsets, and the evaluator scores them."""
