"""Splits, imputation and encoding, all fitted on training rows."""
