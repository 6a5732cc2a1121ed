import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

from fsbench import InputError
from fsbench.core.splits import Splitter
from fsbench.data.spec import Decoys
from fsbench.study.config.model import load_config

BASE = "datasets: [sklearn:iris]\nselectors: [jm_mc, ig]\n"
# Spaced so that each word can be swapped for another.
EVERY_KEY = """name: s
datasets: [ { source: sklearn:iris , k: [ 2 , 50% ] , cv: { repeats: 2 } , header: 1 , transpose: no } ,\
 { source: sklearn:wine , task: classification , decoys: { noise: 50% } , relabel: { a: b } , max_rows: 99 } ]
selectors: [ jm_mc , { name: ga , k: free , label: g , judge: nb , grid: { population: [ 4 , 9 ] } } , ig ]
k: { same_as: jm_mc }
models: [ { name: knn , neighbors: 3 } ]
judge: lda
metric: [ auc , r2 ]
search: { iterations: 2 }
report: { columns: 2 , rename: { ig: IG } , only: [ ig ] , percent: true }
timeout: 5
runs: 2
seed: 1"""
SHIPPED = sorted((Path(__file__).parents[2] / "configs").rglob("*.yaml"))


@pytest.fixture
def load(tmp_path):
    def load_text(text, encoding="utf-8"):
        (tmp_path / "study.yaml").write_bytes(text.encode(encoding))
        return load_config(tmp_path / "study.yaml")

    return load_text


def test_defaults(load):
    config = load(BASE)
    assert (config.name, config.reference, config.classifiers) == ("study", "jm_mc", [])
    assert config.datasets[0].splitter == Splitter(folds=10, repeats=1)
    assert [size.text for size in config.datasets[0].sizes] == ["25%"]


def test_values_are_read_as_meant(load, tmp_path):
    (tmp_path / "t.csv").write_text("a,no\n1,x\n")
    config = load(
        "datasets: [{path: t.csv, target: no, drop: [007, true, 1.50]}]\n"
        "selectors: [{name: ga, size_penalty: 1e-3, population: 30}, pso]\n"
        "search: {population: 20, evaluations: 1_000}\n"
    )
    assert (config.datasets[0].spec.target, config.datasets[0].spec.drop) == ("no", ("007", "true", "1.50"))
    ga, pso = (selector.parameters for selector in config.selectors)
    assert (ga["size_penalty"], ga["population"], pso["population"], pso["evaluations"]) == (
        0.001,
        30,
        20,
        1000,
    )


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("# café\n" + BASE, "cp1252"),
        (BASE.replace("\n", "\r\n"), "utf-8-sig"),
        (BASE, "utf-16"),
        ("datasets:\xa0sklearn:iris\xa0\nselectors:\n\xa0\xa0-\xa0jm_mc\n\xa0 - ig\xa0# pasted\n", "utf-8"),
        ("Datasets: sklearn:iris\nSELECTORS:\n- JM-MC\n- {Name: IG}\nK: 25 %\ncv: 10\ntimeout:\n", "utf-8"),
        ("datasets:\n  - sklearn: iris\nselectors: [jm_mc, {<<: {name: gr}, name: ig}]\nk: 0.25\n", "utf-8"),
    ],
)
def test_other_spellings_give_the_same_config(load, text, encoding):
    assert load(text, encoding) == load(BASE)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (BASE + "clasifiers: [nb]", ["line 3", 'Did you mean "classifiers"?']),
        (BASE + "seed: 1\nseed: 2", ["line 4", '"seed" is given twice']),
        (BASE + "k: 0", ["line 3, k", "count of 1 or more"]),
        (BASE + "k: [5, -2]", ["line 3, k[1]"]),
        (BASE + "k: free", ['"ig" needs a size']),
        (BASE + "k: {same_as: ig}", ["sizes its own subset", "jm_mc"]),
        (BASE + "cv: {folds: 1}", ["cv.folds", "2 or more"]),
        (BASE + "cv: {folds:5}", ["space after the colon"]),
        (BASE + "cv: {folds: 5, test_fraction: 0.2}", ["Keep one"]),
        (BASE + "cv: {leave_one_group_out: true}", ["needs a `group` column"]),
        (BASE + "metric: acuracy", ['Did you mean "accuracy"?']),
        (BASE + "reference: su", ["line 3, reference", "jm_mc"]),
        (BASE + "classifiers: [{name: knn, neighbours: 3}]", ["classifiers[0].neighbours", '"neighbors"']),
        (BASE + "published: gone.csv", ["line 3, published", "gone.csv"]),
        (BASE + "name: ../elsewhere", ["no slashes"]),
        (BASE + "search:\n\tpopulation: 3", ["line 4", "Indent with spaces"]),
        ("datasets: [vehical]\nselectors: [ig]", ["line 1, datasets[0]", '"vehicle"']),
        ("datasets: [gone.csv]\nselectors: [ig]", ["line 1", "gone.csv"]),
        ("datasets: [iris]\nselectors: [ig, IG]", ["selectors[1]", "`label`"]),
        ("datasets: [iris]\nselectors: [releif]", ['Did you mean "relieff"?']),
        ("datasets: [iris]\nselectors: [{import: 'gone:f'}]", ["beside the config"]),
        ("datasets: [iris]\nselectors: [{name: jm_mc, k: 3}]", ["takes no k"]),
        (BASE + "report: {digit: 2}", ["report.digit", '"digits"']),
        (BASE + "report: {digits: 11}", ["line 3, report.digits", "0 to 10"]),
        (BASE + "timeout: soon", ["seconds above 0", '"soon"']),
        (BASE + "seed: 1\nSeed: 2", ["line 4", '"Seed" is given twice']),
        (BASE + "models: [lightgmb]", ["line 3, models[0]", '"lightgbm"']),
        ("datasets: [{source: iris, task: regresion}]\nselectors: ig", ["datasets[0].task", '"regression"']),
        ("datasets: [{source: iris, decoys: {noise: some}}]\nselectors: ig", ["datasets[0].decoys"]),
        ("datasets: [{source: iris, header: -1}]\nselectors: ig", ["datasets[0].header", "0 or more"]),
        (BASE + "name: a\u200bb", ["U+200B"]),
        (BASE + "max_k: 3", ["line 3, max_k", "belongs in a dataset's entry"]),
        (BASE + "task: multilabel", ["does not support multi-label"]),
        (BASE + "cv: loo", ["import a splitter"]),
        (BASE + "scoring: f1", ["`metric: NAME`"]),
        ("datasets: [{source: iris, max_correlation: 70%}]\nselectors: ig", ['a number, not "70%"']),
        ("datasets: [iris]\nselectors: [mine.R]", ["is a file", "{command: [Rscript"]),
        (BASE + "scale: true", ["a step of a Pipeline"]),
        (BASE + "cv: {stratified: false}", ["import a splitter"]),
        (BASE + "cv: [[0, 1], [2]]", ["`cv: {column: NAME}`"]),
        (BASE + "cv: {import: 'sklearn.model_selection:KFold', n_split: 3}", ["cv.n_split", '"n_splits"']),
        (BASE + "models: xgbost", ['"xgboost"']),
        ("datasets: [{source: iris, targets: [a, b]}]\nselectors: ig", ["does not support multi-label"]),
        ("datasets: [{source: iris, target: [a, b]}]\nselectors: ig", ["does not support multi-label"]),
        ("datasets: [{source: iris, task: clustering}]\nselectors: ig", ["does not support unsupervised"]),
        ("datasets: [{source: iris, metric: auc}]\nselectors: ig", ["belongs at the top"]),
        ("datasets: [iris]\nselectors: [pca]", ["only selects among the given columns"]),
        ("datasets: [iris]\nselectors: [{command: Rscript mine.R}]", ["each argument apart"]),
        ("datasets: [iris]\nselectors: [{command: [no-such-program]}]", ["selectors[0].command", "PATH"]),
        ("datasets: [iris]\nselectors: [{command: [sh, gone.R]}]", ["no file", "gone.R"]),
        ("datasets: [iris]", ["needs `selectors`"]),
        ("", ["is empty"]),
        ("sklearn:wine", ["key: value"]),
    ],
)
def test_a_mistake_gets_its_place_and_remedy(load, text, expected):
    with pytest.raises(InputError) as caught:
        load(text)
    assert [part for part in ["study.yaml", *expected] if part not in str(caught.value)] == []


def test_a_no_break_space_in_the_name_is_a_space(load):
    assert load(BASE + "name: my\xa0study").name == "my study"
    assert load(BASE + "name: a\u200cb").name == "a\u200cb"


def test_a_bad_config_stops_the_command_before_any_work(cli):
    Path("wide.yaml").write_text("datasets: [iris]\nselectors:\n  - ig\n  - name: ga\n    populaton: 5\n")
    outcome = cli("run", "wide.yaml")
    assert (outcome.exit_code, outcome.stdout) == (2, "")
    assert outcome.stderr == (
        "Error: wide.yaml, line 5, selectors[1].populaton:\n"
        '  "ga" has no parameter "populaton". Did you mean "population"?\n'
        "  Run `fsbench methods ga` to see its parameters and defaults.\n"
    )
    assert not Path("results").exists()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a0: &a0 [x]\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i},' * 9}]\n" for i in range(12)), "aliases"),
        ("a: &a [*a]", "aliases"),
        ("a: " + "[" * 50_000, "levels deep"),
        ("#" * 1_000_001, "bytes"),
    ],
    ids=["alias bomb", "cycle", "nesting", "size"],
)
def test_limits(load, text, expected):
    with pytest.raises(InputError, match=expected):
        load(text)


def test_labels_that_differ_only_in_case_or_sign_can_be_relabelled(load):
    entry = "{source: iris, relabel: {Yes: yes, YES: yes, -1: no, 1: 01}, decoys: {noise: 3}}"
    spec = load(f"datasets: [{entry}]\nselectors: ig").datasets[0].spec
    assert spec.relabel == {"Yes": "yes", "YES": "yes", "-1": "no", "1": "01"}
    assert spec.decoys == Decoys(noise="3")


def test_a_misspelt_key_is_refused_before_any_numeric_library_loads(tmp_path):
    (tmp_path / "c.yaml").write_text("datasets: [iris]\nselectors: [ga]\nsearch: {populaton: 5}")
    command = [sys.executable, "-X", "importtime", "-m", "fsbench", "run", tmp_path / "c.yaml"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2 and '"population"' in done.stderr
    assert not {"numpy", "pandas", "numba", "sklearn"} & set(done.stderr.split())


def test_too_many_tasks_are_refused(cli):
    Path("c.yaml").write_text(BASE + "cv: {repeats: 1000000000}")
    outcome = cli("run", "c.yaml")
    assert outcome.exit_code == 2 and "the limit is 1,000,000" in outcome.stderr


def test_any_mangled_config_loads_or_gets_a_clear_error(load):
    rng = random.Random(0)
    words = re.split(" +", EVERY_KEY.replace("\n", " \n "))
    odd = [
        *words,
        *["null", "[]", "{}", "-1", "1e999", ".nan", "*x", "!!python/name:os.system", "\x00", "<<:"],
        "",
        "? [a]",
    ]
    assert len(load(EVERY_KEY).selectors) == 4
    loaded = 0
    for _ in range(250):
        mangled = [rng.choice(odd) if rng.random() < 0.008 else word for word in words]
        try:
            load(" ".join(mangled).replace("\n ", "\n"))
            loaded += 1
        except InputError as error:
            assert "study.yaml" in str(error)
    assert 25 < loaded < 225


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: "/".join(path.parts[-2:]))
def test_shipped_configs_load(path):
    assert load_config(path).selectors
