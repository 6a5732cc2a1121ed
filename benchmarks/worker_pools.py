"""fsbench's fork server against loky's executor, on the same small study.

    python -m benchmarks.worker_pools

Writes results/published/worker_pools.csv. Each figure covers the driver and every process that it starts.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

STUDY = {
    "datasets": "sklearn:wine",
    "selectors": ["ig", "relieff", "gain", {"name": "ga", "iterations": 5}],
    "models": ["nb", "knn"],
    "cv": 8,
}
OUT = Path("results/published/worker_pools.csv")


def _in_loky(batch, dataset):
    from fsbench.execution.run_task import run_batch
    from fsbench.execution.warm_up import warm_up

    warm_up([batch])
    return list(run_batch(batch, dataset))


def _megabytes() -> float:
    """Of this process and its descendants, with shared pages counted once."""
    import psutil

    own = psutil.Process()
    return sum(each.memory_full_info().pss for each in (own, *own.children(recursive=True))) / 1e6


def _drive(pool: str, jobs: int) -> None:
    from fsbench.execution.local.channel import ONE_THREAD
    from fsbench.execution.local.spawn import start_server_early

    if pool == "fork server":
        start_server_early()

    from joblib.externals.loky import get_reusable_executor

    from fsbench.execution.local.pool import LocalPool
    from fsbench.study.config.model import load_config
    from fsbench.study.planning.datasets import gather
    from fsbench.study.planning.plan import make_plan

    config = load_config(STUDY)
    gathered = gather(config, offline=True)[1]
    batches, dataset = make_plan(config, gathered).batches, gathered[0][1]
    if pool == "loky":
        executor = get_reusable_executor(jobs, env=ONE_THREAD)
        arrivals = executor.map(_in_loky, batches, [dataset] * len(batches))
    else:
        workers = LocalPool(jobs)
        arrivals = workers.run(batches, {dataset.name: dataset})
    subsets = sorted((result.key, result.features) for results in arrivals for result in results)
    print(json.dumps([_megabytes(), subsets]))


def main() -> None:
    lines, answers = ["Pool,Workers,CPU seconds,Memory (MB)"], []
    for jobs in (2, 8):
        for pool in ("fork server", "loky"):
            before = os.times()
            printed = subprocess.check_output([sys.executable, "-m", __spec__.name, pool, str(jobs)])
            seconds = sum(os.times()[2:4]) - sum(before[2:4])
            megabytes, subsets = json.loads(printed)
            answers.append(subsets)
            lines.append(f"{pool},{jobs},{seconds:.1f},{megabytes:.0f}")
    assert all(answer == answers[0] for answer in answers)
    OUT.write_text("\n".join(lines) + "\n")
    print(OUT.read_text())


if __name__ == "__main__":
    _drive(sys.argv[1], int(sys.argv[2])) if sys.argv[1:] else main()
