"""Workbooks, Parquet, the files of statistical packages, and DataFrames."""

import sys
import tracemalloc

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from samples import (
    BODY,
    DATASETS,
    MEASURES,
    SPECIES,
    assert_iris,
    assert_says,
    iris,
    load,
    refusal,
    save,
    text_of,
    with_cell,
    with_cells,
    with_column,
)

from reportgen.data import limits
from reportgen.data.dataframes import read_frame
from reportgen.data.sources.source import fetched
from reportgen.settings import Settings

FRAME = pd.read_csv(DATASETS / "iris.csv")
CODES = FRAME.Species.map({name: float(code) for code, name in enumerate(SPECIES, 1)})
PENGUINS = pd.read_csv(DATASETS / "penguins.csv")
WRITERS = {
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "ods": lambda frame, path: frame.to_excel(path, index=False),
    "parquet": lambda frame, path: frame.to_parquet(path, row_group_size=100),
    "sav": pyreadstat.write_sav,
    "dta": pyreadstat.write_dta,
    "xpt": pyreadstat.write_xport,
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_each_format_gives_the_rows_of_the_csv(tmp_path, suffix):
    WRITERS[suffix](PENGUINS, tmp_path / f"data.{suffix}")
    options = {"target": "species", "predictors": [*BODY, "sex"]}
    loaded = load(tmp_path / f"data.{suffix}", **options)
    plain = load(DATASETS / "penguins.csv", **options)
    assert (loaded.data.schema, loaded.data.counts) == (plain.data.schema, (146, 68, 119))
    np.testing.assert_allclose(loaded.x, plain.x, rtol=1e-14)


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "sav"])
def test_a_cut_off_binary_file_is_refused(tmp_path, suffix):
    WRITERS[suffix](PENGUINS, path := tmp_path / f"data.{suffix}")
    path.write_bytes(path.read_bytes()[:3000])
    assert_says(refusal(path, target="species"), path.name)


@pytest.mark.parametrize(
    ("suffix", "limit", "most"),
    [
        *((suffix, "LOADED_CELLS", 700) for suffix in ("xlsx", "ods", "json")),
        *((suffix, "PACKAGE_CELLS", 700) for suffix in ("sav", "dta", "xpt")),
        ("xlsx", "WORKBOOK_BYTES", 10_000),
        ("json", "LOADED_BYTES", 5_000),
        ("json", "JSON_OBJECTS", 100),
    ],
)
def test_a_format_that_is_loaded_whole_has_a_limit(tmp_path, monkeypatch, suffix, limit, most):
    write = WRITERS.get(suffix, lambda frame, path: frame.to_json(path, orient="records"))
    write(FRAME.set_axis(list("abcdk"), axis=1), path := tmp_path / f"data.{suffix}")
    monkeypatch.setattr(limits, limit, 4 * most)
    assert load(path).data.rows_read == 150
    monkeypatch.setattr(limits, limit, most)
    assert refusal(path).startswith(f"{path.name} has over {most:,} ")


def test_the_cells_that_sparse_rows_leave_out_count_towards_the_limit(tmp_path):
    names = [f"x{at}" for at in range(3200)]
    records = "".join(f'{{"in": {{"{name}": 1}}}}\n' for name in names)
    declared = "".join(f"@attribute {name} numeric\n" for name in names)
    arff = f"@relation r\n{declared}@data\n" + "{0 1}\n" * len(names)
    for path in save(tmp_path, records, "data.jsonl"), save(tmp_path, arff, "data.arff"):
        assert_says(refusal(path), "over 10,000,000 cells")


def test_long_texts_are_read_in_bounded_memory(tmp_path):
    notes = [f"{at} " + "words " * 35_000 for at in range(150)]  # 31 MB in all.
    FRAME.assign(note=notes).to_parquet(tmp_path / "a.parquet")
    tracemalloc.start()  # It sees NumPy's arrays, and not Arrow's.
    try:
        loaded, peak = load(tmp_path / "a.parquet"), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert_iris(loaded)
    assert peak < 150e6 and len(loaded.data._parts.sizes) > 1


def workbook(folder, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(folder / "data.xlsx")
    return folder / "data.xlsx"


def typed():
    return with_cells(iris(), float)


def test_the_table_is_found_among_sheets_titles_and_margins(tmp_path):
    rows = [[], ["Survey"], [], *([None, *row] for row in typed()), [], [None, "In cm"]]
    path = workbook(tmp_path, Notes=[["About"], ["Made in", 2026]], Empty=[], Data=rows)
    assert_iris(load(path))
    assert_iris(load(path.rename(tmp_path / "misnamed.csv"), target="Species"))


def test_two_sheets_of_data_need_a_choice(tmp_path):
    path = workbook(tmp_path, Old=typed()[:101], New=typed())
    assert_says(refusal(path), "'Old' and 'New'", "--sheet")
    assert_says(refusal(path, sheet="Nwe"), "'New'")
    assert_iris(load(path, sheet="new"))
    assert_iris(load(path, sheet=2))


def test_cells_of_a_sheet_are_judged_as_those_of_a_csv(tmp_path):
    assert_iris(load(workbook(tmp_path, S=with_cell(typed(), 2, 0, "5,1"))))
    assert load(workbook(tmp_path, S=with_cell(typed(), 2, 0, "#N/A"))).data.counts[0] == 49
    for odd in ("#DIV/0!", pd.Timestamp("2026-01-05").date(), True):
        path = workbook(tmp_path, S=[[], *with_cell(typed(), 9, 1, odd)])
        assert_says(refusal(path), "Sepal.Width", "row 10", str(odd).upper())


def test_a_label_merged_down_its_rows_labels_them_all(tmp_path):
    book = openpyxl.load_workbook(path := workbook(tmp_path, S=typed()))
    for first in (2, 52, 102):
        book.active.merge_cells(f"E{first}:E{first + 49}")
    book.save(path)
    assert_iris(load(path))


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_value_labels_name_the_classes_and_variable_labels_the_columns(tmp_path, suffix):
    frame = FRAME.set_axis([*"abcd", "kind"], axis=1).assign(kind=CODES.astype(int))
    WRITERS[suffix](
        frame,
        tmp_path / f"data.{suffix}",
        column_labels={"a": "Sepal length (cm)"},
        variable_value_labels={"kind": dict(enumerate(SPECIES, 1)), "b": {3: "typical"}},
    )
    loaded = load(tmp_path / f"data.{suffix}", labels="b=Width")
    assert_iris(loaded, tuple("abcd"))
    assert loaded.data.labels == {"a": "Sepal length (cm)", "b": "Width"}
    assert load(frame_of(tmp_path / f"data.{suffix}")).data.labels == {"a": "Sepal length (cm)"}


def test_spss_missing_codes_are_missing(tmp_path):
    frame = PENGUINS.fillna({"body_mass_g": 9999}).dropna(subset="sex").copy()
    frame.loc[0, "body_mass_g"] = 9999
    pyreadstat.write_sav(frame, tmp_path / "a.sav", missing_ranges={"body_mass_g": [9999]})
    assert load(tmp_path / "a.sav", target="species").data.missing == {"body_mass_g": 1}


def test_without_the_extra_the_message_says_what_to_install(tmp_path, monkeypatch):
    pyreadstat.write_sav(PENGUINS, tmp_path / "data.sav")
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    assert_says(refusal(tmp_path / "data.sav"), "pip install pyreadstat")


@pytest.mark.parametrize(
    "frame",
    [
        FRAME.convert_dtypes(),
        FRAME.convert_dtypes(dtype_backend="pyarrow"),
        FRAME.astype(object),
        FRAME.astype(str),
        FRAME.astype({"Species": "category", "Sepal.Width": "float32"}),
        FRAME.astype({"Sepal.Width": pd.SparseDtype(float)}),
        FRAME.set_index("Species"),
        FRAME.set_axis([7] * 150),
        FRAME.assign(seen=pd.Timestamp("2026-01-01", tz="UTC"), ok=True, tags=[[1]] * 150),
        FRAME.assign(pot=pd.Categorical([1, 5, 9] * 50), wait=pd.Timedelta(1), z=1j),
    ],
)
def test_a_frame_may_have_any_types(frame):
    before = frame.copy()
    assert_iris(load(frame, target="Species"))
    pd.testing.assert_frame_equal(frame, before)


def test_typed_labels_and_names_read_as_a_person_would_write_them():
    assert_iris(load(FRAME.assign(Species=CODES)), classes=("1", "2", "3"))
    assert_iris(load(FRAME.set_axis(range(5), axis=1), target=4), ("0", "1", "2", "3"))
    assert load(FRAME.assign(Species=CODES > 1)).data.schema.classes == ("False", "True")
    nullable = FRAME.assign(Species=CODES.astype("Int64").mask(CODES == 3))
    assert (load(nullable).data.counts, load(nullable).data.rows_unlabelled) == ((50, 50), 50)


def test_named_categories_and_booleans_become_dummies():
    frame = FRAME.assign(pot=pd.Categorical([1, 5, 10] * 50), wet=[True, False] * 75)
    schema = load(frame, target="Species", predictors="pot,wet").data.schema
    assert schema.predictors == ("pot=5", "pot=10", "wet=True")


def test_faults_of_a_frame_are_named():
    assert_says(refusal(FRAME.replace(7.9, np.inf)), "Sepal.Length", "row 132", "infinite")
    assert_says(refusal(FRAME[:0]), "no rows")
    assert_says(refusal(FRAME.to_numpy()), "DataFrame", "ndarray")


def frame_of(path, **options):
    with fetched(path) as source:
        return read_frame(source, Settings.parse(options))


def test_the_frame_for_an_authors_code_is_what_pandas_makes_of_a_clean_file(tmp_path):
    pd.testing.assert_frame_equal(frame_of(DATASETS / "penguins.csv"), PENGUINS)
    commas = with_cells(iris(), lambda cell: cell.replace(".", ","))
    pd.testing.assert_frame_equal(frame_of(save(tmp_path, "Title\n" + text_of(commas, ";"))), FRAME)


def test_that_frame_keeps_odd_cells_and_the_spelling_of_codes(tmp_path):
    rows = with_column(with_cell(iris(), 3, 0, "<4"), "site", ["007", "010"] * 75)
    frame = frame_of(save(tmp_path, rows), target="site")
    assert (frame[MEASURES[0]][1], frame.site[0]) == ("<4", "007")
    assert_says(refusal(frame, target="site"), "'<4'", "row 2")
