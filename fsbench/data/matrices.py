"""Formats that hold typed arrays: Parquet, MATLAB and libsvm."""

import io

import numpy as np
import pyarrow.parquet
import scipy.io
import scipy.sparse

from fsbench.data.limits import check_bytes, check_shape
from fsbench.data.raw import RawTable, table_from_frame
from fsbench.errors import InputError
from fsbench.names import match_name


def read_parquet(raw: bytes) -> RawTable:
    file = pyarrow.parquet.ParquetFile(io.BytesIO(raw))
    check_shape(file.metadata.num_rows, file.metadata.num_columns)
    check_bytes(sum(file.metadata.row_group(i).total_byte_size for i in range(file.num_row_groups)))
    return table_from_frame(file.read(use_threads=False).to_pandas(use_threads=False))


def read_matlab(raw: bytes) -> RawTable:
    try:
        shapes = {name: shape for name, shape, _ in scipy.io.whosmat(io.BytesIO(raw))}
    except NotImplementedError:
        raise InputError("MATLAB's version 7.3 files cannot be read. Save it with -v7.") from None
    x, y = match_name("X", shapes), match_name("Y", shapes)
    if x is None or y is None or len(shapes[x]) != 2:
        raise InputError(f"It needs a matrix X and labels Y, but holds: {', '.join(shapes) or 'nothing'}.")
    for name in (x, y):
        check_shape(int(shapes[name][0]), int(np.prod(shapes[name][1:])))
    content = scipy.io.loadmat(io.BytesIO(raw), variable_names=[x, y])
    matrix, labels = (m.toarray() if scipy.sparse.issparse(m) else m for m in (content[x], content[y]))
    labels = labels.ravel()
    if len(labels) != len(matrix):
        raise InputError(f"{x} has {len(matrix)} rows, but {y} has {len(labels)} labels.")
    table = _numbered(matrix, 1, y)
    if labels.dtype.kind in "OU":
        table.set_text(
            matrix.shape[1], ["".join(map(str, np.ravel(label))).strip() or None for label in labels]
        )
    else:
        table.values[-1] = labels
    return table


def read_libsvm(raw: bytes) -> RawTable:
    from sklearn.datasets import load_svmlight_file

    matrix, labels = load_svmlight_file(io.BytesIO(raw), zero_based=True)
    check_shape(*matrix.shape)
    first = 0 if 0 in matrix.indices else 1
    table = _numbered(matrix.toarray()[:, first:], first, "label")
    table.values[-1], table.sparse = labels, True
    return table


def _numbered(matrix: np.ndarray, first: int, target: str) -> RawTable:
    values = np.empty((matrix.shape[1] + 1, len(matrix)))
    values[:-1] = matrix.T
    return RawTable([*(f"x{first + j}" for j in range(matrix.shape[1])), target], values, targets=[target])
