"""The values of a sparse table, until its columns have their roles."""

from typing import Any

import numpy as np

from fsbench.data.limits import MAX_CELLS, check_shape, check_sparse_shape

# Up to this size a dense table costs little memory, and every method takes it at full speed.
_SMALL = 1_000_000


class SparseColumns:
    """Stands in for a (columns, rows) array. A column that is asked for is held dense from then on."""

    def __init__(self, matrix: Any) -> None:
        """`matrix` is a scipy matrix of (rows, columns), and is left as it is."""
        from scipy.sparse import csr_array

        check_sparse_shape(matrix.shape[0], matrix.shape[1], matrix.nnz)
        self._matrix = csr_array(matrix.T, dtype=np.float64, copy=True)
        self._matrix.sum_duplicates()
        self._matrix.eliminate_zeros()
        self._dense: dict[int, np.ndarray] = {}
        self.shape: tuple[int, int] = self._matrix.shape

    def __getitem__(self, j: int) -> np.ndarray:
        if j not in self._dense:
            check_shape(self.shape[1], len(self._dense) + 1, "Too many of its columns need to be dense. ")
            start, end = self._matrix.indptr[j : j + 2]
            self._dense[j] = np.zeros(self.shape[1])
            self._dense[j][self._matrix.indices[start:end]] = self._matrix.data[start:end]
        return self._dense[j]

    def __setitem__(self, j: int, values: np.ndarray) -> None:
        self[j][:] = values

    def append(self, values: np.ndarray) -> None:
        self._dense[self.shape[0]] = values
        self.shape = (self.shape[0] + 1, self.shape[1])
        self._matrix.resize(self.shape)

    def block(self, columns: list[int], rows: np.ndarray, nominal: bool) -> Any:
        """As `Dataset.columns`: sparse where that is allowed and saves memory."""
        from scipy.sparse import csr_array, vstack

        source, matrix = np.arange(self.shape[0]), self._matrix
        if held := sorted(self._dense.keys() & columns):
            source[held] = self.shape[0] + np.arange(len(held))
            matrix = vstack([matrix, csr_array(np.array([self._dense[j] for j in held]))], format="csr")
        matrix = matrix[source[columns]]
        if len(rows) < self.shape[1]:
            matrix = matrix[:, rows]
        cells = len(columns) * len(rows)
        if nominal or np.isnan(matrix.data).any():
            check_shape(len(rows), len(columns), "Categories and missing values need a dense table. ")
        elif cells > MAX_CELLS or cells > max(_SMALL, 3 * matrix.nnz):
            matrix.sort_indices()
            return matrix
        return matrix.toarray()
