"""Formats that hold typed arrays: Parquet, MATLAB and libsvm."""

import io
from typing import Any

import numpy as np

from fsbench.data.formats.frames import table_from_frame, table_from_matrix
from fsbench.data.limits import check_bytes, check_shape, check_sparse_shape
from fsbench.data.parsing.raw_table import RawTable
from fsbench.data.spec import ReadOptions
from fsbench.errors import InputError
from fsbench.names import match_name


def read_parquet(raw: bytes, options: ReadOptions) -> RawTable:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(io.BytesIO(raw))
    check_shape(file.metadata.num_rows, file.metadata.num_columns)
    check_bytes(sum(file.metadata.row_group(i).total_byte_size for i in range(file.num_row_groups)))
    return table_from_frame(file.read(use_threads=False).to_pandas(use_threads=False), options)


def read_matlab(raw: bytes, options: ReadOptions) -> RawTable:
    import scipy.io
    import scipy.sparse

    try:
        held = {name: (shape, kind) for name, shape, kind in scipy.io.whosmat(io.BytesIO(raw))}
    except NotImplementedError:
        raise InputError("MATLAB's version 7.3 files cannot be read. Save it with -v7.") from None
    x, y = match_name("X", held), match_name("Y", held)
    if x is None or y is None or len(held[x][0]) != 2:
        raise InputError(f"It needs a matrix X and labels Y, but holds: {', '.join(held) or 'nothing'}.")
    for name in [y] if held[x][1] == "sparse" else [x, y]:
        check_shape(int(held[name][0][0]), int(np.prod(held[name][0][1:])))
    content = scipy.io.loadmat(io.BytesIO(raw), variable_names=[x, y])
    matrix = content[x].T if options.transpose else content[x]
    labels = (content[y].toarray() if scipy.sparse.issparse(content[y]) else content[y]).ravel()
    if len(labels) != matrix.shape[0]:
        hint = " Set `transpose` if it has a row per feature." if len(labels) == matrix.shape[1] else ""
        raise InputError(f"{x} has {matrix.shape[0]} rows, but {y} has {len(labels)} labels.{hint}")
    return _labelled(matrix, 1, y, labels)


def read_libsvm(text: str) -> RawTable:
    from sklearn.datasets import load_svmlight_file

    matrix, labels = load_svmlight_file(io.BytesIO(text.replace("\r", "\n").encode()), zero_based=True)
    check_sparse_shape(matrix.shape[0], matrix.shape[1], matrix.nnz)
    first = 0 if 0 in matrix.indices else 1
    table = _labelled(matrix[:, first:], first, "label", labels)
    table.sparse = True
    return table


def _labelled(matrix: Any, first: int, target: str, labels: np.ndarray) -> RawTable:
    table, column = table_from_matrix(matrix, first), RawTable([target], np.empty((1, len(labels))))
    if labels.dtype.kind in "OU":
        column.set_text(0, ["".join(map(str, np.ravel(label))).strip() or None for label in labels])
    else:
        column.values[0] = labels
    table.append(column, [0], np.arange(len(labels)))
    table.targets = [target]
    return table
