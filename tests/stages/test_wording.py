"""The report's sentences, over data sets that reach every one of them."""

import re
from collections import Counter
from pathlib import Path
from typing import get_type_hints

import pytest
from declared import PAGE, mistyped_blocks
from situations import situations
from snapshots import assert_unchanged
from wording import LENGTHS, Reader

from reportgen.publish.provenance import Provenance
from reportgen.render.tables.numbers import pct
from reportgen.results import Blocks

NUMBER_WORDS = "one two three four five six seven eight nine ten".split()  # noqa: SIM905
SLIPS = {
    "a number that is none": r"\b(nan|NaN|inf|None(?! differs| of))\b|—",
    "a negative zero or a p of zero": r"(?<![\d.])−0\.0+(?!\d)|p\s=\s0?\.0+(?!\d)",
    "markup left over": r"\{[{%]|\*\*|&#|@(tbl|fig|sec)-|the omitted",
    "a wrong number of things": r"(?<![\d,.])\b1\s(rows|predictors|errors|pairs|tests)\b",
    "a gap in a sentence": r"\s[,.;)](?!\d)|\(\s|\b(\w{3,}) \1\b|[a-z]\.[A-Z][a-z]+ the",
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    """The reader, and each situation's results, its text at all lengths, and that of each."""
    provenance = Provenance(
        "reportgen build data.csv", {"alpha": "0.05", "seed": "0"}, {"reportgen": "1", "B": "2"}
    )
    with pytest.MonkeyPatch.context() as monkeypatch:
        reader = Reader(tmp_path_factory.mktemp("wording"), monkeypatch)
        found = {
            name: reader.read(*situation, provenance if number % 2 else None)
            for number, (name, situation) in enumerate(situations().items())
        }
    return reader, {
        name: (results, "\n".join(texts.values()), texts)
        for name, (results, texts) in found.items()
    }


def test_every_branch_of_the_wording_is_reached(read):
    reader, _ = read
    assert len(reader.branches) > 500
    # "What changed" needs two runs, and has its own tests.
    untaken = [text for text in reader.untaken() if "changes.md" not in text]
    assert not untaken, "\n".join(untaken)


def test_each_kind_of_sentence_and_table_equals_its_snapshot(read):
    """The whole reports of tests/reading lack the rarer branches. Here each stands once."""
    lines, seen = [], Counter()
    for name, (results, text, _) in read[1].items():
        found = [(_shape(it, results), it) for it in re.split(r"(?<=[a-z)%\d]\.) (?=\D)|\n", text)]
        for table, block in results.tables.items():
            heads = [" ".join(map(_brief, it.values[:3])) for it in block.columns[:8]]
            shape = table, len(block.columns[:8]), min(len(block.columns[0].values), 3)
            found.append((shape, f"{table}: {' | '.join(heads)}"))
        new = [line for shape, line in found if seen.update([shape]) or seen[shape] == 1]
        lines += [f"\n# {name}", *new] if new else []
    assert_unchanged("\n".join(lines) + "\n", Path(__file__).with_name("wording.txt"))


def _brief(value):
    return f"{round(value, 7) + 0:.3g}" if isinstance(value, float) else str(value)


def _shape(sentence, results):
    """The fixed words of a sentence."""
    names = {*results.data.predictors, *results.data.classes, *NUMBER_WORDS, "and", "others"}
    return tuple(
        it for it in re.findall(r"[\w.’]*[\w’]", sentence) if it.isalpha() and it not in names
    )


@pytest.mark.parametrize("slip", SLIPS)
def test_no_slip(read, slip):
    found = {
        (name, text[max(match.start() - 40, 0) : match.end() + 20])
        for name, (_, text, _) in read[1].items()
        for match in re.finditer(SLIPS[slip], text)
    }
    assert not found


def test_claims_follow_the_verdicts(read):
    for name, (results, text, _) in read[1].items():
        verdicts = results.verdicts
        is_useless = results.outcome.story in ("dependent", "unsettled", "trivial")
        predicts = verdicts.beats_chance and not is_useless
        assert ("can be predicted better than by chance" in text) == predicts, name
        assert ("hypothesis of equal means is rejected" in text) == bool(verdicts.separated), name
        assert ("It rejects equality" in text) == bool(results.box_m and results.box_m.unequal), (
            name
        )
        assert ("QDA is the more accurate" in text) == (verdicts.better_rule == "qda"), name
        assert verdicts.separated or "leans most on" not in text, name


@pytest.mark.parametrize("length", LENGTHS)
def test_every_length_gives_the_warnings_and_the_accuracy(read, length):
    for name, (results, _, texts) in read[1].items():
        text, audit = texts[length], results.audit
        is_unsettled = results.outcome.story in ("dependent", "unsettled")
        assert ("No other finding is stated" in text) == is_unsettled, name
        assert ("Check the data." in text) == bool(audit.influential), name
        assert ("analysed as one subject" in text) == audit.subject_detected, name
        assert ("The results are weighted" in text) == bool(results.settings.weights), name
        assert pct(results.classification.validated.accuracy) in text or is_unsettled, name


@pytest.mark.parametrize(
    ("name", "says", "never"),
    [
        ("storms", "leans most on flare_intensity, followed by solar_wind_speed", "p = 0"),
        ("noise", "does not show that the three class means differ", "matters most"),
        ("an overlooked text", "The classes do differ in area", "would take more rows"),
        ("only a text tells", "Adding colour would do better, with", "would take more rows"),
        ("one of many differs", "they do show a difference in x0", "would take more rows"),
        ("barely better", "hardly better than chance", "Two kinds of evidence agree"),
        ("growth", "followed by age", "first candidate to leave out"),
        ("wide noise", "The rule had to be shrunk", "APER"),
        ("wide, stepwise", "evidence that the classes differ is doubtful", "differ strongly"),
        ("near the edge", "a shrunk rule did better", "The rule had to be shrunk"),
        ("two classes with costs", "can be predicted by QDA", "can be told apart by"),
        ("subjects of noise", "does not show that the two class means differ", "leans most on"),
        ("swamped", "seldom chooses c01", "single rows overlap too much"),
        ("shrinking helps", "can be predicted by a shrunk rule", "can be told apart by"),
        ("labelled test", "The test rows are a warning", "fewer errors than always"),
        ("dear errors", "the cheapest fixed choice", "build again with --method"),
        (
            "long names",
            "leans most on mean_concentratio…the_first_visit_0",
            "on mean_concentration",
        ),
        ("penguins", "An indicator cannot be normal", "stepwise"),
        ("many rows", "its size is what matters", "differ strongly"),
        ("one predictor", "one predictor can tell apart", "LD2"),
        ("the smaller class weighs more", "80.0% of always choosing c01", "choosing c00"),
        ("qda", "the test of the means is approximate", "prefer Pillai"),
        ("five classes", "Not every pair is shown to differ", "Every pair differs"),
        ("too few subjects", "were treated as independent", "Cannot be seen in the data"),
        ("few subjects, far apart", "too few to test the functions after the first", "They keep"),
        ("many errors", "need not agree exactly with", "would trade. A threshold"),
        ("many typos", "Check these rows", "as gross\nNo change"),
        ("seed 1", "Stepwise selection kept none", "kept one"),
        ("indicators only", "tell all that a plot would", "Shapiro–Wilk test"),
        (
            "constant in a class",
            "check that none was derived from the class",
            "Normality\nNot rejected",
        ),
        ("iris", "× Width (cm)", "× Petal.Width"),
        ("a declared weight", "give --weights x2", "--include"),
    ],
)
def test_the_hard_cases_say_the_right_thing(read, name, says, never):
    text = read[1][name][1]
    assert says in text
    assert never not in text


def test_a_paper_names_no_option_and_writes_kappa_one_way(read):
    for name, (_, _, texts) in read[1].items():
        assert not re.findall(r"--\w+|[κΛ²R] = −?\.\d", texts["paper"]), name
        assert not re.findall(r"[κΛ²R] = −?0\.\d", texts["full"].partition("of the APA")[2]), name


def test_indicators_are_neither_tested_for_normality_nor_boxed(read):
    results = read[1]["an indicator"][0]
    assert results.data.indicators == ["x1"] and results.normality.shapiro_tests == 2
    assert list(results.tables["shapiro"].columns[0].values) == ["x0"]
    for name in "boxes", "qq":
        assert list(results.figures[name].arguments[0].axes) == ["x0"]


def test_no_predictor_with_a_hint_of_an_effect_is_called_dispensable(read):
    spared = 0
    for name, (results, *_) in read[1].items():
        anova, dispensable = results.anova, results.outcome.dispensable
        p = dict(zip(results.data.predictors, anova.p, strict=True))
        assert all(p.get(it, 1) >= results.settings.alpha for it in dispensable), name
        assert anova.strongest not in dispensable, name
        spared += len(dispensable)
    assert spared


def test_the_facts_have_their_declared_types(read):
    for name, (results, *_) in read[1].items():
        assert results.facts.keys() == get_type_hints(Blocks).keys()
        assert list(mistyped_blocks(results)) == [], name


def test_the_docs_list_every_table_and_figure(read):
    page = PAGE.read_text(encoding="utf-8")
    tables, _, figures = page.partition("## Tables")[2].partition("## Figures")
    every = [results for results, *_ in read[1].values()]
    for kind, text in (("tables", tables), ("figures", figures)):
        names = set().union(*(getattr(results, kind) for results in every))
        assert set(re.findall(r"`(\w+)`", text)) == names
