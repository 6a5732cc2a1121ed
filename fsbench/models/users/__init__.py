"""Users' own estimators and Pipelines as models."""
