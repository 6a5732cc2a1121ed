"""`python benchmarks/size_release.py OUT.jsonl TABLE...`: the columns that the importable `auto` keeps.

Run it with release 92b365c on PYTHONPATH, to record the baseline that `benchmarks.size` reads.
"""

import json
import sys
import time
from pathlib import Path

from size_tables import splits

from fsbench.core.fold import Fold
from fsbench.models.registry import default_model, make_model
from fsbench.selectors.auto import Auto
from fsbench.selectors.choose import choose
from fsbench.selectors.problem import Problem

if __name__ == "__main__":
    for name in sys.argv[2:]:
        for number, fold in enumerate(splits(name)):
            model, start = make_model(default_model(fold.train, deployed=True)), time.process_time()
            kept = choose(Auto(), Problem(Fold.untested(fold.train), model=model), None).features.tolist()
            line = {"table": name, "split": number, "kept": kept, "seconds": time.process_time() - start}
            with Path(sys.argv[1]).open("a") as out:
                print(json.dumps(line), file=out)
