"""Answers to keys and values that are no misspelling, so that offering the nearest name would mislead."""

from fsbench.names import fold_name

_ONE_TARGET = (
    "fsbench does not support multi-label or multi-output tasks. List the dataset once for each target."
)
_NO_TARGET = "fsbench does not support unsupervised selection. Every dataset needs a target."
_IN_A_PIPELINE = "fsbench has no such setting. Make it a step of a Pipeline, and import that as the model."
_OWN_SPLITTER = (
    "fsbench's folds are shuffled and stratified, by the study's `seed`. For other folds, import a splitter, "
    'as in `cv: {import: "sklearn.model_selection:KFold", n_splits: 5}`.'
)
_ANSWERS = {
    _ONE_TARGET: ("targets", "multilabel", "multioutput", "multitarget", "multitask"),
    _NO_TARGET: ("unsupervised", "clustering", "semisupervised"),
    _IN_A_PIPELINE: (
        *("preprocess", "preprocessing", "pipeline", "scale", "scaler", "scaling", "standardize"),
        *("standardise", "normalize", "normalise", "impute", "imputer", "imputation", "resample"),
        *("resampling", "sampler", "smote", "oversample", "undersample", "classweight"),
    ),
    _OWN_SPLITTER: ("shuffle", "stratify", "stratified", "bootstrap", "leaveoneout", "loo", "gap", "embargo"),
    "Selection is always nested in the splits. `inner_folds` sets the number of inner folds.": ("nested",),
    "Write it as `metric: NAME`.": ("scoring", "scorer"),
    "fsbench does not support costs of features. A dataset's `max_k` and `column_groups` limit a subset.": (
        *("cost", "costs", "featurecosts"),
    ),
    "fsbench does not support ranking or forecasting tasks. For a time series, name its `time` column.": (
        *("ranking", "forecasting", "timeseries"),
    ),
    "A study takes no separate test file. Put all rows in one table, and mark its test rows by "
    "`cv: {column: NAME}` or `cv: {train_rows: N}`.": ("test", "testpath", "testfile", "testset"),
    "Write it as `cv: {column: NAME}`.": ("foldcolumn",),
    "Give the number of workers on the command line, as `--jobs N`.": ("jobs", "njobs", "workers"),
    "fsbench runs on CPUs only.": ("gpu", "device"),
}
_BY_NAME = {name: answer for answer, names in _ANSWERS.items() for name in names}


def unsupported(typed: str) -> str | None:
    """What to tell a user who asks for this, if it is a feature that fsbench lacks or offers elsewhere."""
    return _BY_NAME.get(fold_name(typed))
