"""Files as R, Weka, pandas, SPSS, Stata and spreadsheets write them."""

import datetime
import gzip
import json
import struct
import subprocess
import sys
import zipfile
from types import SimpleNamespace

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlwt
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableColumn, TableRow
from samples import (
    IRIS_X,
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
from test_formats import CODES, FRAME, WRITERS, frame_of, typed, workbook

import reportgen
from reportgen.errors import InputError

RANDOM = np.random.default_rng(0)
RATINGS = RANDOM.integers(1, 6, 150)
AGREEMENT = dict(enumerate(["Strongly disagree", "Disagree", "Neutral", "Agree", "Fully agree"], 1))
PLAIN = FRAME.set_axis([*"abcd", "kind"], axis=1)

R_FILES = """
d <- iris; set.seed(1)
d$tags <- as.list(1:150); twice <- iris; names(twice)[2] <- "Sepal.Length"
saveRDS(twice, "twice.rds")
d$day <- as.Date("2026-01-01") + sample(9, 150, TRUE); d$at <- as.POSIXct(d$day)
d$site <- structure(sample(c(1, 2), 150, TRUE), labels = c(north = 1, south = 2),
                    label = "Site", class = c("haven_labelled", "vctrs_vctr", "double"))
class(d) <- c("tbl_df", "tbl", "data.frame")
saveRDS(d, "tibble.rds", compress = "xz"); saveRDS(iris, "ascii.rds", ascii = TRUE)
fit <- lm(Sepal.Length ~ ., iris); f <- function(x) x; save(fit, d, f, file = "work.RData")
few <- iris[1:100, ]; save(few, d, file = "two.RData"); saveRDS(fit, "fit.rds")
s <- data.frame(kind = factor(iris$Species, rev(levels(iris$Species))), n = c(1L, NA, 4L))
long <- iris; long$n <- structure(rep(c(3, 70), 75) * 2^-1074, class = "integer64")
saveRDS(long, "long.rds")
s$x <- I(as.matrix(iris[1:3])); s$z <- scale(iris[[4]]); saveRDS(s, "matrix.rds")
write.table(t(iris), "turned.txt", sep = "\\t", col.names = paste0("s", 1:150))
"""


@pytest.fixture(scope="module")
def from_r(tmp_path_factory, needs):
    folder = tmp_path_factory.mktemp("r")
    subprocess.run([needs("Rscript"), save(folder, R_FILES, "files.R")], cwd=folder, check=True)
    return folder


@pytest.mark.parametrize("name", ["tibble.rds", "ascii.rds", "work.RData"])
def test_a_data_frame_of_r_is_read_without_its_dates(from_r, name):
    assert_iris(load(from_r / name, target="Species"))


def test_r_keeps_its_levels_labels_gaps_and_matrix_columns(from_r):
    data = load(from_r / "tibble.rds", target="site", predictors=MEASURES).data
    assert (data.schema.classes, data.labels) == (("north", "south"), {"site": "Site"})
    loaded = load(from_r / "matrix.rds", target="kind", exclude="n")
    assert loaded.data.schema.classes == SPECIES[::-1]
    assert loaded.data.schema.predictors == (*(f"x.{name}" for name in MEASURES[:3]), "z")
    np.testing.assert_array_equal(loaded.x[:, :3], IRIS_X[:, :3])
    assert load(from_r / "matrix.rds", target="kind").data.missing == {"n": 50}
    assert load(from_r / "long.rds", target="Species").x[:2, 4].tolist() == [3, 70]


def test_an_r_file_needs_one_whole_data_frame(from_r, tmp_path):
    assert_says(refusal(from_r / "two.RData"), "'few' and 'd'", "--sheet")
    assert_iris(load(from_r / "two.RData", sheet="d", target="Species"))
    assert_says(refusal(from_r / "twice.rds"), "same name")
    assert_says(refusal(from_r / "fit.rds"), "no data frame")
    cut = gzip.decompress((from_r / "work.RData").read_bytes())[:900]
    assert_says(refusal(save(tmp_path, cut, "cut.RData")), "damaged")


def arff(kind="{virginica, setosa, versicolor}"):
    head = "".join(f"@ATTRIBUTE '{name}' INTEGER\n" for name in MEASURES)
    rows = "".join(",".join([*row, "'2026-01-05'"]) + "\n" for row in iris()[1:])
    last = f"@attribute Species {kind}\n@attribute 'seen on' date 'yyyy-MM-dd'"
    return f"% Flowers\n@relation iris\n{head}{last}\n@data\n{rows}"


def test_arff_keeps_fractions_and_the_declared_order(tmp_path):
    assert_iris(load(save(tmp_path, arff("string"), "a.arff")))
    data = load(save(tmp_path, arff().replace("5.1,3.5", "?,3.5", 1), "a.arff")).data
    assert (data.schema.classes[0], data.missing) == ("virginica", {MEASURES[0]: 1})
    assert_says(refusal(save(tmp_path, arff("{setosa}"), "a.arff")), "line 60")


@pytest.mark.parametrize(("module", "package"), [("arff", "liac-arff"), ("rdata", "rdata")])
def test_a_missing_extra_is_named(tmp_path, monkeypatch, module, package):
    monkeypatch.setitem(sys.modules, module, None)
    path = save(tmp_path, arff() if module == "arff" else b"RDX3\nX\n", "a.arff")
    assert_says(refusal(path), f"pip install {package}")


@pytest.mark.parametrize("orient", ["records", "lines", "columns", "index", "split", "table"])
def test_json_as_pandas_writes_it(tmp_path, orient):
    lines = orient == "lines"
    text = FRAME.to_json(orient="records" if lines else orient, lines=lines)
    assert_iris(load(save(tmp_path, text, "a.json")))
    assert_says(refusal(save(tmp_path, text[:-30], "a.json")), "cut off")
    assert_says(refusal(save(tmp_path, f"// Flowers\n{text}", "a.json")), "JSON", "line 1")


def test_nested_json_fields_become_columns(tmp_path):
    rows = [{"kind": row[4], "size": dict(zip("abcd", row, strict=False))} for row in typed()[1:]]
    path = save(tmp_path, json.dumps({"count": 150, "items": rows}, indent=1), "a.json")
    assert_iris(load(path), tuple(f"size.{name}" for name in "abcd"))


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "sav", "dta", "xpt"])
def test_a_binary_file_may_be_compressed(tmp_path, suffix):
    WRITERS[suffix](PLAIN, path := tmp_path / f"a.{suffix}")
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(path, path.name)
    for packed in tmp_path / "a.zip", save(tmp_path, gzip.compress(path.read_bytes()), "a.gz"):
        np.testing.assert_allclose(load(packed).x, IRIS_X, rtol=1e-14)


def test_folders_that_partition_the_rows_give_their_columns(tmp_path):
    folder = tmp_path / "parts"
    FRAME.assign(lot="a b").to_parquet(folder, partition_cols=["Species", "lot"])
    assert_iris(loaded := load(folder))
    assert loaded.dropped == [("lot", "text")]
    assert_iris(load(folder / "**" / "*.parquet", target="Species"))
    (folder / "Species=virginica").rename(folder / "Species=wild")
    assert load(folder).data.checksum != loaded.data.checksum


def turned(rows):
    return [["Sample", *(f"s{at}" for at in range(150))], *map(list, zip(*rows, strict=True))]


def test_cases_in_columns_are_pointed_out_and_read(tmp_path, from_r):
    text = save(tmp_path, "A title\n\n" + text_of(turned(iris()), ";"))
    for path in text, workbook(tmp_path, S=[["A title"], *turned(typed())]), from_r / "turned.txt":
        assert_says(refusal(path, target="Species"), "--transpose")
        assert_iris(load(path, transpose=True))
    coded = turned(with_column([row[:4] for row in iris()], "kind", CODES.astype(int)))
    assert_says(refusal(save(tmp_path, coded), target="kind"), "--transpose")
    odd = save(tmp_path, turned(with_cell(iris(), 8, 1, "<2")))
    assert_says(refusal(odd, transpose=True), "Sepal.Width", "column 8")
    assert_says(refusal(FRAME, transpose=True), "--transpose", ".T")


def test_new_cases_in_columns_are_classified(tmp_path):
    path = save(tmp_path, turned(iris()))
    model = reportgen.analyze(path, transpose=True).model
    found = model.predict(path, transpose=True)
    assert (found.predicted == found.Species).sum() == 147  # As MASS::lda finds.


def test_the_training_sheet_is_never_the_test(tmp_path):
    head, *rows = typed()
    path = workbook(tmp_path, Train=[head, *rows[::2]], Test=[head, *rows[1::6]])
    assert reportgen.analyze(path, sheet="Train", test=path, test_sheet="Test").test.rows == 25
    for wrong in {}, {"test_sheet": "Tset"}:
        with pytest.raises(InputError, match="--test-sheet"):
            reportgen.analyze(path, sheet="Train", test=path, **wrong)


def test_chunks_prepare_the_test_sheet_of_a_turned_workbook(tmp_path):
    larger = with_cells(typed(), lambda cell: cell + 0.01)
    workbook(tmp_path, A=turned(typed()), B=[row[:31] for row in turned(larger)])
    settings = "data: data.xlsx\ntest: data.xlsx\nsheet: A\ntest_sheet: B\ntranspose: true"
    chunk = "```{python}\ndf['area'] = df['Petal.Length'] * df['Petal.Width']\n```"
    path = save(tmp_path, f"---\n{settings}\n---\n{chunk}\n\n{{{{ data.p }}}}\n", "a.qmd")
    results = reportgen.build(path, target="Species", format="json", out=tmp_path / "out").results
    assert (results.data.p, results.test.rows) == (5, 30)


def test_new_rows_without_header_or_class_keep_their_columns(tmp_path):
    rows = [[row[4], *row[:4]] for row in iris()[1:]]
    new = save(tmp_path, [row[1:] for row in rows], "new.dat")
    model = reportgen.analyze(save(tmp_path, rows), target="V1").model
    assert (model.predict(new).predicted == FRAME.Species).sum() == 147
    fewer = reportgen.analyze(save(tmp_path, rows), target="V1", exclude="V5").model
    with pytest.raises(InputError, match="does not hold the classes"):
        fewer.predict(new)


def test_hidden_columns_are_left_out_and_hidden_rows_counted(tmp_path):
    rows = [[None, *row, at % 7] for at, row in enumerate(typed())]
    rows[0][-1] = "helper"
    book = openpyxl.load_workbook(path := workbook(tmp_path, S=[[], *rows]))
    book.active.column_dimensions.group("G", "J", hidden=True)
    book.active.row_dimensions.group(150, 160, hidden=True)
    book.save(path)
    for source in path, frame_of(path):
        assert_iris(loaded := load(source))
        assert (loaded.dropped, loaded.data.hidden_rows) == ([("helper", "hidden")], 3)
    assert load(path, include="helper").data.schema.predictors[-1] == "helper"


@pytest.mark.parametrize("engine", ["openpyxl", "xlsxwriter"])
def test_formulas_without_values_are_named(tmp_path, engine):
    path = tmp_path / "a.xlsx"
    FRAME.assign(area="=A2*B2").to_excel(path, index=False, engine=engine)
    assert load(path, target="Species").dropped == [("area", "unsaved_formulas")]
    assert_says(refusal(path, target="area"), "no saved value", "save it")
    FRAME.replace(7.9, "=7+0.9").to_excel(path, index=False, engine=engine)
    assert_says(refusal(path), "Sepal.Length", "row 133", "no saved value")


def test_far_stray_cells_are_never_laid_out(tmp_path):
    book = openpyxl.load_workbook(path := workbook(tmp_path, Notes=[["About"]], Data=typed()))
    book["Notes"]["XFD1048576"] = "x"
    book["Data"]["XFD1048576"].number_format = "0.0"
    book.save(path)
    assert_iris(load(path))
    book["Data"]["XFD1048576"] = 1
    book.save(path)
    assert_says(refusal(path), "'Data'", "row 1,048,576")


def test_sheets_with_stray_cells_count_together(tmp_path):
    notes = {f"Notes{at}": [["a", "b"], *[[1, 2]] * 12] for at in range(6)}
    book = openpyxl.load_workbook(path := workbook(tmp_path, Data=typed(), **notes))
    for name in notes:
        book[name]["I1048576"] = 1
    book.save(path)
    assert_says(refusal(path), "'Notes0'", "one of 6 such sheets", "--sheet")
    assert_iris(load(path, sheet="Data"))


def xls(path, sheets):
    book = xlwt.Workbook()
    for name, cells in sheets.items():
        sheet = book.add_sheet(name)
        for place, cell in cells.items():
            sheet.write(*place, cell)
    book.save(path)
    return path


def xlsb(path, sheets):
    """No free library writes it. The numbers of the records are those of [MS-XLSB]."""

    def record(kind, body=b""):
        return bytes([kind] if kind < 128 else [kind, 1]) + bytes([len(body)]) + body

    def text(value):
        return struct.pack("<I", len(value)) + value.encode("utf-16-le")

    def links(*pairs):
        kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
        tags = (f'<Relationship Id="{to}" Type="{kinds}/{it}" Target="{to}"/>' for it, to in pairs)
        return f"<Relationships>{''.join(tags)}</Relationships>"

    parts = {name: f"worksheets/{at}.bin" for at, name in enumerate(sheets)}
    with zipfile.ZipFile(path, "w") as archive:
        listed = (record(156, bytes(8) + text(part) + text(name)) for name, part in parts.items())
        archive.writestr("xl/workbook.bin", b"".join(listed) + record(144) + record(132))
        archive.writestr("_rels/.rels", links(("officeDocument", "xl/workbook.bin")))
        targets = (("worksheet", part) for part in parts.values())
        archive.writestr("xl/_rels/workbook.bin.rels", links(*targets))
        for name, cells in sheets.items():
            content = record(129) + record(148, bytes(16)) + record(145)
            for (row, column), cell in cells.items():
                kind, value = (6, text(cell)) if type(cell) is str else (5, struct.pack("<d", cell))
                content += record(0, struct.pack("<I13x", row))
                content += record(kind, struct.pack("<I4x", column) + value)
            archive.writestr(f"xl/{parts[name]}", content + record(146) + record(130))
    return path


def test_binary_workbooks_have_stray_cells_too(tmp_path):
    data = {(row, at): cell for row, cells in enumerate(typed()) for at, cell in enumerate(cells)}
    notes = {(0, 0): "About", (65_535, 255): 1}
    assert_iris(load(xls(tmp_path / "a.xls", {"Data": data, "Notes": {(0, 0): "About"}})))
    path = xls(tmp_path / "a.xls", {"Dáta": data | notes, "Ωmega": notes})
    assert_says(refusal(path), "'Dáta'", "row 65,536 and column 256", "one of 2")
    assert_says(refusal(save(tmp_path, path.read_bytes()[:3000], "a.xls")), "not a table")
    far = {(1_048_575, 16_383): 1}
    assert_iris(load(xlsb(tmp_path / "a.xlsb", {"Notes": notes | far, "Data": data})))
    assert_says(refusal(xlsb(tmp_path / "a.xlsb", {"Data": data | far})), "'Data'", "row 1,048,576")


def test_opendocument_has_hidden_columns_and_stray_cells_too(tmp_path):
    book, data, notes = OpenDocumentSpreadsheet(), Table(name="Data"), Table(name="Notes")
    data.addElement(TableColumn(numbercolumnsrepeated=5))
    data.addElement(TableColumn(visibility="collapse"))
    for cells in with_column(iris(), "helper", RATINGS)[::5]:
        data.addElement(row := TableRow())
        for cell in cells:
            row.addElement(TableCell(valuetype="string", stringvalue=cell))
    for gap in 1, 1_000_000:
        notes.addElement(TableRow(numberrowsrepeated=gap))
        notes.addElement(row := TableRow())
        row.addElement(TableCell(numbercolumnsrepeated=min(gap, 16_000)))
        row.addElement(TableCell(valuetype="float", value=1))
    book.spreadsheet.addElement(data)
    book.save(path := tmp_path / "a.ods")
    assert load(path).dropped == [("helper", "hidden")]
    book.spreadsheet.addElement(notes)
    book.save(path)
    assert_says(refusal(path), "'Notes'", "row 1,000,003")


def test_a_label_written_once_for_its_rows_is_refused(tmp_path):
    once = FRAME.assign(Species=FRAME.Species.mask(FRAME.Species.duplicated()))
    assert_says(refusal(once, target="Species"), "147 rows", "fill it down")


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_labelled_ratings_are_numbers_and_labelled_places_are_not(tmp_path, suffix):
    answers = np.where(np.arange(150) < 4, 9, RATINGS)
    frame = PLAIN.assign(q=answers, place=RANDOM.integers(1, 4, 150))
    labels = {"q": AGREEMENT | {9: "Don't know"}, "place": {1: "West", 2: "North", 3: "East"}}
    WRITERS[suffix](frame, path := tmp_path / f"a.{suffix}", variable_value_labels=labels)
    loaded = load(path, target="kind")
    assert (loaded.dropped, loaded.data.missing) == ([("place", "text")], {"q": 4})
    np.testing.assert_array_equal(loaded.x[:, 4], RATINGS[4:])
    for source in path, frame_of(path):
        levels = load(source, target="kind", include="place").data.schema.levels
        assert levels == {"place": ("West", "North", "East")}


def test_sas_ratings_stay_numbers_beside_their_catalog(tmp_path, monkeypatch):
    """No free library writes these files, so what pyreadstat returns is made up."""
    meta = SimpleNamespace(
        number_rows=150,
        number_columns=6,
        variable_value_labels={},
        variable_to_label={"q": "AGREE", "kind": "KIND"},
        variable_measure={},
        column_names_to_labels={},
        value_labels={"AGREE": AGREEMENT, "KIND": dict(enumerate("zyx", 1))},
    )
    for reader in "read_sas7bdat", "read_sas7bcat":
        frame = PLAIN.assign(q=RATINGS, kind=CODES)
        monkeypatch.setattr(pyreadstat, reader, lambda *_, found=frame, **__: (found, meta))
    save(tmp_path, "", "formats.sas7bcat")
    schema = load(save(tmp_path, "", "a.sas7bdat"), target="kind").data.schema
    assert (schema.predictors, schema.classes) == (tuple("abcdq"), tuple("zyx"))


def test_spss_codes_stay_apart_and_nominal_columns_are_no_measurements(tmp_path):
    pyreadstat.write_sav(
        PLAIN.assign(kind=CODES, area=RATINGS),
        path := tmp_path / "a.sav",
        variable_value_labels={"kind": {1: "some", 2: "all", 3: "some"}},
        variable_measure={"area": "nominal", "a": "nominal"},
    )
    assert_iris(load(path, target="kind"), tuple("abcd"), ("some (1)", "all", "some (3)"))


def test_a_battery_of_ratings_is_not_called_codes():
    items = {name: RANDOM.integers(0, 4, 150) for name in ("sleep", "mood", "energy")}
    frame = FRAME.assign(**items, arm=RANDOM.integers(1, 3, 150))
    assert load(frame, target="Species").data.code_like == ("arm",)


def test_durations_are_seconds_and_times_of_day_are_text(tmp_path):
    seconds = RANDOM.integers(100, 4000, 150)
    written = [str(datetime.timedelta(seconds=int(it))).removeprefix("0:") for it in seconds]
    clock = [f"{it % 10 + 8:02}:{it % 60:02}" for it in seconds]
    path = save(tmp_path, with_column(with_column(iris(), "time", written), "seen", clock))
    spans = FRAME.assign(time=pd.to_timedelta(seconds, unit="s"))
    spans.to_parquet(tmp_path / "a.parquet")
    cells = zip(typed(), ["time", *spans.time], strict=True)
    sheet = workbook(tmp_path, S=[[*row, cell] for row, cell in cells])
    for source in path, frame_of(path), spans, tmp_path / "a.parquet", sheet:
        np.testing.assert_array_equal(load(source, target="Species").x[:, 4:].T, [seconds])
    assert load(path, target="Species").data.durations == ("time",)
    assert_says(refusal(save(tmp_path, with_cell(iris(), 5, 0, "1:30"))), "'1:30'", "not a number")


def test_times_of_day_need_no_leading_zero_and_may_have_a_slip(tmp_path):
    clock = [f"{at % 9 + 8}:{at % 60:02}" for at in range(150)]
    for cells in clock, ["9.12", *clock[1:]]:
        loaded = load(save(tmp_path, with_column(iris(), "caught", cells)), target="Species")
        assert loaded.dropped == [("caught", "text")]


def test_codes_with_and_without_letters_are_text(tmp_path):
    tickets = [f"CA {it}" if it % 4 == 0 else it for it in RANDOM.integers(1000, 1100, 150)]
    assert_iris(load(save(tmp_path, with_column(iris(), "ticket", tickets)), target="Species"))


def test_a_top_code_is_not_offered_as_missing(tmp_path):
    children = [it if it < 4 else "4+" for it in RATINGS]
    message = refusal(save(tmp_path, with_column(iris(), "children", children)), target="Species")
    assert "--exclude children" in message and "--missing" not in message


def test_tabs_may_align_but_an_empty_cell_stays_missing(tmp_path):
    text = text_of(iris(), "\t")
    assert_iris(load(save(tmp_path, text.replace("5.0\t", "5.0\t\t"))))
    gappy = with_cells(iris(), lambda cell: "" if cell == "7.9" else cell)
    assert load(save(tmp_path, text_of(gappy, "\t"))).data.missing == {MEASURES[0]: 1}


def test_a_header_may_lack_the_name_of_the_class_column(tmp_path):
    path = save(tmp_path, [list(MEASURES), *([row[4], *row[:4]] for row in iris()[1:])])
    assert_says(refusal(path), "--target V1")
    assert_iris(load(path, target="V1"))


@pytest.mark.parametrize(
    "note",
    ["Flat 3, 12 High St, Old Town,\nLeeds, UK, LS1 4AB", "x" * 140_000],
    ids=["lines", "long"],
)
def test_a_cell_may_be_long_or_have_lines(tmp_path, note):
    rows = with_cell(with_column(iris(), "note", ["seen"] * 150), 20, 5, note)
    assert_iris(load(save(tmp_path, rows), target="Species"))
