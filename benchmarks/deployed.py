"""`auto` beside scikit-learn's RFECV and the Boruta package, each around LightGBM at its defaults."""

from collections.abc import Iterator
from functools import partial

from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.feature_selection import RFECV

from benchmarks.timing import Line, loaded, seconds
from fsbench import make_selector

_SETTINGS = {"importance_type": "gain", "n_jobs": 1, "verbose": -1}


def auto() -> Iterator[Line]:
    from boruta import BorutaPy

    for name in ("qsar-biodeg", "cpu-act", "spambase"):
        data = loaded(name)
        X, model = data.columns.T.copy(), (LGBMClassifier if data.classes else LGBMRegressor)(**_SETTINGS)
        ours = make_selector("auto", model="lightgbm", task=data.task).fit(X[::20], data.y[::20])
        own = seconds(partial(ours.fit, X, data.y))
        peers = {
            "scikit-learn's RFECV": RFECV(model, scoring="roc_auc" if data.classes else "r2"),
            "Boruta": BorutaPy(model, n_estimators=100, random_state=0),
        }
        for title, peer in peers.items():
            theirs = seconds(partial(peer.fit, X, data.y))
            kept = f"keeps {ours.support_.sum()}, and the peer {peer.support_.sum()}, of {X.shape[1]}"
            yield Line(f"auto with LightGBM, {name}", title, own, theirs, 3, kept)
