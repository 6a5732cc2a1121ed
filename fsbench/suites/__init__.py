"""Frozen benchmarks with stored results, in which a new selector runs alone and is placed among the rest."""
