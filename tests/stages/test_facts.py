"""The facts are typed, documented, and still plain values."""

import json
import pickle
import re
from dataclasses import FrozenInstanceError

import pandas as pd
import pytest
from declared import PAGE, current_page, mistyped_blocks

import reportgen
from reportgen.pipeline import STAGES
from reportgen.stages import changes

SCRIPT = """\
from dataclasses import replace
import reportgen
results = reportgen.analyze("iris.csv", target="Species")
low: float = results.classification.interval[0]
own = results["medians"].largest
told = results.outcome.story == "separates"
results.clasification.interval  # wrong
results.classification.intervall  # wrong
results.verdicts.beats_chanse  # wrong
results.verdicts.better_rule == "qad"  # wrong
results.manova.wilks  # wrong, since wide data has none
replace(results.outcome, story="seperates")  # wrong
"""


def test_the_docs_list_every_name():
    assert PAGE.read_text(encoding="utf-8") == current_page(), "Run tests/stages/declared.py"


def test_mypy_refuses_misspelt_facts(monkeypatch, tmp_path):
    mypy = pytest.importorskip("mypy.api")
    monkeypatch.chdir(PAGE.parents[1])
    (script := tmp_path / "script.py").write_text(SCRIPT)
    said = mypy.run(["--strict", "--follow-imports=silent", str(script)])[0]
    refused = {int(line) for line in re.findall(r"script\.py:(\d+): error", said)}
    assert refused == {at for at, line in enumerate(SCRIPT.splitlines(), 1) if "# wrong" in line}


def test_a_block_is_a_frozen_dataclass_and_a_dict(example):
    results = example("iris")
    manova = results.manova
    assert manova.wilks.p == results["manova"]["wilks"]["p"]
    assert json.loads(json.dumps(manova)) == json.loads(results.to_json())["manova"] == manova
    assert pickle.loads(pickle.dumps(manova)).wilks.p == manova.wilks.p
    with pytest.raises(FrozenInstanceError):
        manova.theta = 0
    with pytest.raises(AttributeError, match="wilks"):
        _ = manova.wilk


def test_late_stages_keep_their_place_and_precede_a_users_own(datasets):
    def own(study, results):
        return reportgen.Section({"own": [results.manova.strength, results.outcome.story]})

    stages = [reportgen.Stage("own", own)]
    results = reportgen.analyze(datasets / "iris.csv", target="Species", stages=stages)
    assert results["own"] == ["strong", "separates"]
    names, tables = [stage.name for stage in STAGES], list(results.tables)
    assert [name for name in results.facts if name in names] == names
    assert tables.index("shapiro") < tables.index("box_m") < tables.index("manova")


def test_what_changed_has_its_declared_types(datasets):
    iris, seen = pd.read_csv(datasets / "iris.csv"), []

    def remember(snapshot, fresh):
        seen.append(snapshot)

    first = reportgen.analyze(
        iris[::2], target="Species", stages=[changes.stage(None, remember, 1)]
    )
    previous = changes.Previous(1, seen[0], first.model, first.facts)
    iris.iloc[1::2, 0] += 2
    stages = [changes.stage(previous, remember, 2)]
    results = reportgen.analyze(iris, target="Species", stages=stages)
    assert results.changes.drift
    assert list(mistyped_blocks(results)) == []
