"""Sparse input stays sparse, and is the same table as its dense twin."""

import io
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from sklearn.datasets import dump_svmlight_file

from fsbench.data.describe import column_table, overview
from fsbench.data.formats.in_memory import read_in_memory
from fsbench.data.spec import DataSpec, Decoys


def matrix(rows, columns, density):
    random, count = np.random.default_rng(0), int(rows * columns * density)
    places = (
        random.integers(rows, size=count),
        np.append(random.integers(columns, size=count - 1), columns - 1),
    )
    return scipy.sparse.csr_matrix((random.integers(1, 9, count) * 1.0, places), (rows, columns)), np.arange(
        rows
    ) % 2


def saved_as(suffix, X, y):
    buffer = io.BytesIO()
    if suffix == "mat":
        scipy.io.savemat(buffer, {"X": X, "Y": y})
    elif suffix == "libsvm":
        dump_svmlight_file(X, y, buffer, zero_based=False)
    else:
        header = [f"@attribute x{j + 1} real" for j in range(X.shape[1])]
        rows = scipy.sparse.hstack([X, y[:, None]]).tolil()
        pairs = (map("{} {}".format, *row) for row in zip(rows.rows, map(np.int64, rows.data), strict=True))
        return "\n".join([*header, "@attribute y {0,1}", "@data", *(f"{{{','.join(row)}}}" for row in pairs)])
    return buffer.getvalue()


@pytest.mark.parametrize("suffix", ["libsvm", "arff", "mat"])
def test_a_sparse_file_has_the_checksum_of_its_dense_twin(load, suffix):
    X, y = matrix(1100, 1000, 0.002)
    data, twin = (
        load(saved_as(suffix, X, y), f"t.{suffix}"),
        load(saved_as("mat", X.toarray(), y), "twin.mat"),
    )
    assert data.is_sparse and data.columns.has_canonical_format and data.checksum == twin.checksum


@pytest.mark.parametrize("suffix", ["libsvm", "arff", "mat"])
def test_a_table_too_large_to_be_dense_is_read_and_shown_in_little_memory(load, suffix):
    X, y = matrix(20_000, 6000, 1e-4)
    content = saved_as(suffix, X, y)
    tracemalloc.start()
    try:
        data = load(content, f"t.{suffix}")
        shown, peak = " ".join([*overview(data), column_table(data)]), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (data.columns != X.T).nnz == 0 and "sparse matrix" in shown and peak < 60e6


def test_a_sample_and_decoys_stay_sparse_and_leave_the_callers_matrix_alone():
    X, y = matrix(3000, 1000, 0.05)
    before, spec = X.copy(), DataSpec("X", max_rows=2000, decoys=Decoys("5", "5", "5"))
    data, rows, *_ = read_in_memory(X, spec, y)
    assert (before != X).nnz == 0 and (data.columns[:1000] != X[rows].T).nnz == 0
    assert data.columns.has_canonical_format and data.columns.shape == (1015, 2000)
    for name, decoy in zip(data.decoys[5:], data.columns[1005:].toarray(), strict=True):
        source = X[rows, int(name.rpartition("x")[2])].toarray().ravel()
        assert sorted(decoy) == sorted(source) and (np.corrcoef(decoy, source)[0, 1] > 0.15) == (
            "blurred" in name
        )


def test_a_frame_of_sparse_columns_stays_sparse_and_a_gap_makes_a_table_dense():
    X, y = matrix(11_000, 100, 0.01)
    frame = pd.DataFrame(X.toarray()).astype(pd.SparseDtype(float, 0))
    assert read_in_memory(frame, DataSpec("X"), y).dataset.is_sparse
    X.data[0] = np.nan
    assert np.array_equal(read_in_memory(X, DataSpec("X"), y).dataset.columns, X.T.toarray(), equal_nan=True)
