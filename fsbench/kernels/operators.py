"""One generation of a search at a time. Each kernel draws from a seed that its caller gives it."""

import numpy as np

from fsbench.kernels.compiler import kernel


def kernel_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**63))


@kernel(inline="always")
def _uniform(state: np.ndarray) -> float:
    """SplitMix64, in (0, 1). Handing a NumPy generator to a kernel would cost more than a generation does."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = state[0]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return (np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(12)) + 0.5) * 2.0**-52


@kernel()
def _below(state: np.ndarray, bound: int) -> int:
    return int(_uniform(state) * bound)


@kernel()
def _state(seed: int) -> np.ndarray:
    state = np.empty(1, np.uint64)
    state[0] = seed
    return state


@kernel()
def _pick(state: np.ndarray, mask: np.ndarray, value: bool) -> int:
    """A random position at which `mask` has `value`. There must be one."""
    while True:
        position = _below(state, len(mask))
        if mask[position] == value:
            return position


@kernel()
def _same(a: np.ndarray, b: np.ndarray) -> bool:
    for j in range(len(a)):  # noqa: SIM110 (numba has no generator expressions)
        if a[j] != b[j]:
            return False
    return True


@kernel()
def _swap_one(state: np.ndarray, mask: np.ndarray) -> None:
    leaving, entering = _pick(state, mask, True), _pick(state, mask, False)
    mask[leaving], mask[entering] = False, True


@kernel()
def _tournament(state: np.ndarray, fitness: np.ndarray) -> int:
    a, b = _below(state, len(fitness)), _below(state, len(fitness))
    return a if fitness[a] >= fitness[b] else b


@kernel()
def breed(
    parents: np.ndarray, fitness: np.ndarray, crossover: float, mutation: float, fixed: bool, seed: int
) -> np.ndarray:
    """GA children, as masks. With `fixed`, each has its parents' size, which must be below the width."""
    state = _state(seed)
    count, width = parents.shape
    children = np.empty((count, width), np.bool_)
    disputed = np.empty(width, np.int64)
    for i in range(count):
        mother, father = parents[_tournament(state, fitness)], parents[_tournament(state, fitness)]
        child, size, n_disputed = children[i], 0, 0
        for j in range(width):
            child[j] = mother[j]
            size += mother[j]
            disputed[n_disputed] = j
            n_disputed += mother[j] != father[j]
        if _uniform(state) < crossover:
            wanted = n_disputed // 2
            for seen in range(n_disputed):
                taken = _uniform(state) < (wanted / (n_disputed - seen) if fixed else 0.5)
                child[disputed[seen]] = taken
                wanted -= taken
        # The rate is per selected feature: per bit, it would drown a subset of 5 among 500.
        for _ in range(size):
            if _uniform(state) < mutation:
                if fixed:
                    _swap_one(state, child)
                else:
                    _flip_one(state, child)
                    _flip_one(state, child)
        if _same(child, mother) or _same(child, father):
            if fixed:
                _swap_one(state, child)
            else:
                _flip_one(state, child)
    return children


@kernel()
def _flip_one(state: np.ndarray, mask: np.ndarray) -> None:
    """Add or drop a feature, at even odds, unless that would leave none or there is none to add."""
    size = 0
    for selected in mask:
        size += selected
    adding = size <= 1 or (size < len(mask) and _uniform(state) < 0.5)
    mask[_pick(state, mask, not adding)] = adding


@kernel()
def fly(
    position: np.ndarray,
    velocity: np.ndarray,
    own_best: np.ndarray,
    swarm_best: np.ndarray,
    inertia: float,
    cognitive: float,
    social: float,
    limit: float,
    seed: int,
) -> np.ndarray:
    """Update PSO velocities in place, and return each bit's noisy odds: above 1 with chance sigmoid(v)."""
    state = _state(seed)
    odds = np.empty(position.shape, np.float32)
    low, high = np.exp(-limit), np.exp(limit)
    for i in range(position.shape[0]):
        for j in range(position.shape[1]):
            speed = inertia * velocity[i, j]
            if own_best[i, j] != position[i, j]:
                speed += cognitive * _uniform(state) * (1.0 if own_best[i, j] else -1.0)
            if swarm_best[j] != position[i, j]:
                speed += social * _uniform(state) * (1.0 if swarm_best[j] else -1.0)
            velocity[i, j] = speed = min(max(speed, -limit), limit)
            draw = _uniform(state)
            odds[i, j] = (
                draw / (1 - draw) * (low if speed == -limit else high if speed == limit else np.exp(speed))
            )
    return odds


@kernel()
def _align(guide: np.ndarray, donor: np.ndarray, marks: np.ndarray, aligned: np.ndarray) -> None:
    """Order `donor` so that features it shares with `guide` sit in the same slots. `marks` stays clear."""
    for feature in donor:
        marks[feature] = True
    for slot in range(len(guide)):
        aligned[slot] = guide[slot] if marks[guide[slot]] else -1
        marks[guide[slot]] = False
    slot = 0
    for feature in donor:
        if marks[feature]:
            marks[feature] = False
            while aligned[slot] >= 0:
                slot += 1
            aligned[slot] = feature


@kernel()
def differential_trials(
    vectors: np.ndarray, donors: np.ndarray, width: int, weight: float, crossover: float, seed: int
) -> np.ndarray:
    """DE/rand/1/bin on vectors of k < width feature numbers: rounded, wrapped, and repaired to k distinct."""
    state = _state(seed)
    count, k = vectors.shape
    trials = np.empty((count, k), np.int32)
    base, plus, minus = np.empty(k, np.int32), np.empty(k, np.int32), np.empty(k, np.int32)
    marks = np.zeros(width, np.bool_)
    for i in range(count):
        target, trial = vectors[i], trials[i]
        _align(target, vectors[donors[i, 0]], marks, base)
        _align(base, vectors[donors[i, 1]], marks, plus)
        _align(plus, vectors[donors[i, 2]], marks, minus)
        forced = _below(state, k)
        for slot in range(k):
            feature = int(target[slot])
            if slot == forced or _uniform(state) < crossover:
                feature = int(np.floor(base[slot] + weight * (plus[slot] - minus[slot]) + 0.5)) % width
            trial[slot] = -1 if marks[feature] else feature
            marks[feature] = True
        for slot in range(k):
            if trial[slot] < 0:
                trial[slot] = _pick(state, marks, False) if marks[target[slot]] else target[slot]
                marks[trial[slot]] = True
        unchanged = True
        for feature in target:
            unchanged &= marks[feature]
        entering = _pick(state, marks, False) if unchanged else trial[forced]
        for feature in trial:
            marks[feature] = False
        trial[forced] = entering
    return trials


@kernel()
def hunt(wolves: np.ndarray, leaders: np.ndarray, a: float, seed: int) -> np.ndarray:
    """Per wolf and bit, the mean over the leaders of L - A |C L - own|, with A in ±a and C in [0, 2]."""
    state = _state(seed)
    steps = np.zeros(wolves.shape, np.float32)
    for i in range(len(wolves)):
        for leader in leaders:
            for j in range(wolves.shape[1]):
                if leader[j] or wolves[i, j]:  # else the step is 0, as for most bits of a small subset
                    A, C = a * (2 * _uniform(state) - 1), 2 * _uniform(state)
                    steps[i, j] += (leader[j] - A * abs(C * leader[j] - wolves[i, j])) / len(leaders)
    return steps
