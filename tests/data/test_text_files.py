"""Text files as programs and people save them."""

import bz2
import csv
import gzip
import lzma
import zipfile

import numpy as np
import pytest
from samples import (
    IRIS_X,
    MEASURES,
    assert_iris,
    assert_says,
    iris,
    load,
    refusal,
    rows_of,
    save,
    text_of,
    with_cell,
    with_cells,
    with_column,
    with_labels,
)

PLAIN = text_of(iris())
HEADER, BODY = PLAIN.split("\n", 1)
COMMAS = with_cells(iris(), lambda cell: cell.replace(".", ","))
NUMBERED = [[str(number), *row] for number, row in enumerate(iris())][1:]


def aligned(rows, justify, width=14):
    return "".join("".join(justify(cell, width) for cell in row) + "\n" for row in rows)


SAVED = {
    "tabs": text_of(iris(), "\t"),
    "bars": text_of(iris(), "|"),
    "semicolons and points": text_of(iris(), ";"),
    "semicolons and commas": text_of(COMMAS, ";"),
    "tabs and commas": text_of(COMMAS, "\t"),
    "spaces and commas": text_of(COMMAS, " "),
    "quoted commas": text_of(COMMAS),
    "one column with commas": text_of(with_cells(iris(), lambda c: c.replace(".", ","), [1]), ";"),
    "all quoted": text_of(iris(), quoting=csv.QUOTE_ALL),
    "quoted after a space": text_of(iris(), quoting=csv.QUOTE_ALL).replace(",", ", "),
    "single spaces": text_of(iris(), " "),
    "left-aligned": aligned(iris(), str.ljust),
    "right-aligned": aligned(iris(), str.rjust),
    "barely aligned": aligned(iris(), str.rjust, 13),
    "padded cells": PLAIN.replace(",", " , "),
    "Windows line ends": PLAIN.replace("\n", "\r\n"),
    "doubled Windows line ends": PLAIN.replace("\n", "\r\r\n"),
    "old Mac line ends": PLAIN.replace("\n", "\r"),
    "no last line end": PLAIN.strip(),
    "DOS end mark": PLAIN + "\x1a",
    "sep line": "sep=;\n" + text_of(COMMAS, ";"),
    "sep line and mark": "\ufeffsep=,\r\n" + PLAIN,
    "title": "Field survey, spring 2026\n\n" + PLAIN,
    "padded title": "Field survey,,,,\n,,,,\n" + PLAIN + ",,,,\n,,,,\n",
    "title that is the target": "Species,,,,\n" + PLAIN,
    "export details": "Instrument,XR-2,,,\nSamples,150,,,\nOperator,Your name,,,\n" + PLAIN,
    "long preamble": "".join(f"Setting {n}: {n * 3}\n" for n in range(180)) + PLAIN,
    "remarks": "# made by a script\n" + PLAIN.replace("\n7,", "\n# second site\n7,") + "# end\n",
    "header as a remark": "# " + PLAIN,
    "footnotes": PLAIN + ",,,,\nMeasured in 1935,,,,\n* in cm\n",
    "note below spaces": text_of(COMMAS, " ") + "\nAll five were measured twice\n",
    "source below": PLAIN + "Source: Anderson, 1935",
    "a database's row count": PLAIN + "(150 rows)\n",
    "a Markdown table": "".join(
        f"| {' | '.join(row)} |\n" for row in [iris()[0], [":---", *["---:"] * 4], *iris()[1:]]
    ),
    "code fence": f"```csv\n{PLAIN}```\n",
    "group names above": "Sepal,Sepal,Petal,Petal,\n" + PLAIN,
    "units below": f"{HEADER}\ncm,cm,cm,cm,\n{BODY}",
    "bracketed units below": f"{HEADER}\n[cm],[mm],[in],[m],[name]\n{BODY}",
    "dashes below": f"{HEADER}\n-,-,-,-,\n{BODY}",
    "empty line below": f"{HEADER}\n\n{BODY}",
    "empty lines within": PLAIN.replace("\n7,", "\n\n   \n,,,,\n7,"),
    "empty columns": "".join(f",{line},,\n" for line in PLAIN.splitlines()),
    "separator after each row": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "separator after the header": f"{HEADER},\n{BODY}",
    "separator after some rows": PLAIN.replace("setosa\n", "setosa,\n"),
    "R's write.table": text_of([iris()[0], *NUMBERED], " ", quoting=csv.QUOTE_ALL),
    "R's write.table with tabs": text_of([iris()[0], *NUMBERED], "\t"),
    "R's print": aligned([["", *iris()[0]], *NUMBERED], str.rjust, 13),
    "R's write.csv": text_of([["", *iris()[0]], *NUMBERED]),
    "UTF-8 with a mark": PLAIN.encode("utf-8-sig"),
    "UTF-16": text_of(iris(), "\t").replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 without a mark": PLAIN.encode("utf-16-le"),
    "UTF-16 big-endian": ("\ufeff" + PLAIN).encode("utf-16-be"),
    "gzip": gzip.compress(text_of(COMMAS, ";").encode()),
    "bzip2": bz2.compress(PLAIN.encode()),
    "fast bzip2": bz2.compress(PLAIN.encode(), 1),
    "xz": lzma.compress(PLAIN.encode()),
}


@pytest.mark.parametrize("form", SAVED)
def test_every_way_of_saving_gives_the_same_table(tmp_path, form):
    path = save(tmp_path, SAVED[form])
    assert_iris(load(path, target="Species"))
    assert_iris(load(path))


@pytest.mark.parametrize(
    ("header", "row", "names"),
    [
        ("a, cm;b, cm;kind", "{0},5;{1},25;{2}", ("a, cm", "b, cm")),
        ("a, cm\tb, cm\tkind", "{0},5\t{1},25\t{2}", ("a, cm", "b, cm")),
        ("a,b,kind;site", "{0}.5,{1}.25,{2};north", ("a", "b")),
        ("a,b,kind|site", "{0}.5,{1}.25,{2}|north", ("a", "b")),
    ],
)
def test_two_marks_that_cut_every_line_alike(tmp_path, header, row, names):
    rows = [row.format(n % 7, n % 5, "xy"[n % 2]) for n in range(20)]
    path = save(tmp_path, "\n".join([header, *rows, ""]))
    assert load(path).data.schema.predictors == names


def test_a_zip_archive_of_one_file_is_read(tmp_path):
    with zipfile.ZipFile(tmp_path / "data.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("iris.csv", PLAIN)
    assert_iris(load(tmp_path / "data.zip"))


@pytest.mark.parametrize(
    ("encoding", "labels"),
    [
        ("cp1252", ("Grøn", "Pequeño", "Sévère")),
        ("cp1252", ("léger", "modéré", "sévère")),
        ("cp1252", ("25°C", "30°C", "£10")),
        ("cp1252", ("café", "milk", "tea")),
        ("cp1252", ("adulto", "niña", "niño")),
        ("cp1250", ("Gdańsk", "Kraków", "Łódź")),
        ("cp1251", ("белый", "красный", "синий")),
        ("gbk", ("变色鸢尾", "山鸢尾", "维吉尼亚")),
        ("utf-16", ("a", "é", "日本")),
    ],
)
def test_code_pages_keep_their_letters(tmp_path, encoding, labels):
    assert_iris(
        load(save(tmp_path, text_of(with_labels(*labels)).encode(encoding))), classes=labels
    )


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_far_into_the_file_decides_the_encoding(tmp_path, encoding):
    text = PLAIN + BODY * 100 + "5,3,1,1,Pequeño\n" * 3
    assert "Pequeño" in load(save(tmp_path, text.encode(encoding))).data.schema.classes


def test_options_override_what_would_be_detected(tmp_path):
    text = text_of(with_labels("a", "b", "é"), ":").encode("cp850")
    assert_iris(load(save(tmp_path, text), sep=":", encoding="cp850"), classes=("a", "b", "é"))
    assert_says(refusal(tmp_path / "data.csv", encoding="utf-8"), "--encoding")
    assert_says(refusal(tmp_path / "data.csv", encoding="klingon"), "klingon")
    assert_says(refusal(tmp_path / "data.csv", sep="::"), "--sep")


def test_aligned_columns_may_hold_single_spaces(tmp_path):
    names = tuple(name.replace(".", " ") for name in MEASURES)
    labels = ("Iris setosa", "Iris versicolor", "Iris virginica")
    rows = [[*names, "Species"], *with_labels(*labels)[1:]]
    assert_iris(load(save(tmp_path, aligned(rows, str.ljust, 18))), names, labels)


@pytest.mark.parametrize("above", ["", "Fisher's irises\n\n"])
def test_without_a_header_the_first_row_is_data(tmp_path, above):
    assert_iris(load(save(tmp_path, above + BODY), target="V5"), ("V1", "V2", "V3", "V4"))


def test_a_first_row_with_gaps_is_data(tmp_path):
    assert load(save(tmp_path, ",,,0.2,setosa\n" + BODY)).data.incomplete == (1, 0, 0, 0)
    assert load(save(tmp_path, f"{HEADER}\nNA,NA,NA,NA,setosa\n{BODY}")).data.rows_read == 151
    assert_says(refusal(save(tmp_path, f"{HEADER}\nlost,lost,lost,lost,setosa\n{BODY}")), "line 2")
    assert_says(refusal(save(tmp_path, "5,3,1,<0.1,setosa\n" + BODY)), "line 1", "<0.1")


@pytest.mark.parametrize("names", [("400", "402", "404", "406", "class"), tuple("01234")])
def test_numbers_may_be_column_names(tmp_path, names):
    assert_iris(load(save(tmp_path, ",".join(names) + "\n" + BODY)), names[:4])


def test_numbers_as_names_above_numeric_classes(tmp_path):
    rows = rows_of("wine")
    rows[0] = ["cultivar", *map(str, range(900, 913))]
    assert load(save(tmp_path, rows)).data.counts == (59, 71, 48)


def test_a_lone_quote_and_a_note_of_two_lines_are_cells(tmp_path):
    notes = ["fine"] * 150
    notes[3] = "torn, and\nmended"
    text = text_of(with_column(iris(), "note", notes)).replace(",fine", ',5" pot', 1)
    assert_iris(load(save(tmp_path, text), target="Species"))
    odd = text.replace("6.9,3.1,5.4", "6.9,x,5.4")
    assert_says(refusal(save(tmp_path, odd), target="Species"), "line 142")


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (PLAIN[:-15], ["Line 151", "cut off"]),
        (PLAIN[:-5], ["line 151", "'virgi'", "'virginica'"]),
        (text_of(with_labels("あ", "いろは", "うみ")).encode()[:-2], ["cut off"]),
        (PLAIN[:-10], ["line 151", "cut off"]),
        (text_of(iris(), quoting=csv.QUOTE_ALL)[:-6], ["Line 151", "virgi"]),
        (text_of([row[::-1] for row in iris()])[:-4], ["line 151", "Sepal.Length"]),
        (PLAIN.replace("7,3.2,4.7,1.4,", "7,3.2,"), ["Line 52", "3 cells"]),
        (PLAIN.replace("7,3.2,4.7", "7,3,2,4.7"), ["Line 52", "6 cells"]),
        (PLAIN.replace("1.4,versicolor", '1.4,"versicolor', 1), ["Line 52", "quote"]),
        (PLAIN + PLAIN, ["header is repeated", "line 152"]),
        (PLAIN + "876.5,458.6,563.7,179.9,Total\n", ["'Total'", "line 152"]),
        (
            text_of([["", *iris()[0]], *NUMBERED, ["Mean", "5.8", "3", "3.7", "1.2", "setosa"]]),
            ["'Mean'", "line 152"],
        ),
        ("Title\n\n" + text_of(with_cell(iris(), 9, 1, "x")), ["line 11"]),
        (gzip.compress(PLAIN.encode())[:-200], ["cut off"]),
        ("", ["empty"]),
        ("\n \n,,\n", ["empty"]),
        (HEADER, ["no rows"]),
        ("Title\n" + HEADER + "\n\n", ["no rows"]),
        ('{"Species": "setosa", "x": 1}', ["not a table"]),
        ("<table><tr><td>Species</td></tr>", ["not a table"]),
        ("<!DOCTYPE html><p>Please sign in", ["not a table"]),
        (np.random.default_rng(0).bytes(50_000), ["not a table"]),
        (b"PK\x03\x04 cut short", ["damaged"]),
        ("x" * 5_000_000, ["not a table"]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_a_spoilt_file_is_refused_with_its_cause(tmp_path, text, parts):
    assert_says(refusal(save(tmp_path, text), target="Species"), *parts)


def test_rows_that_start_with_a_hash_are_no_remarks(tmp_path):
    text = text_of([["order", *iris()[0]], *([f"#{row[0]}", *row[1:]] for row in NUMBERED)])
    assert_iris(load(save(tmp_path, text)))
    assert_says(refusal(save(tmp_path, text.replace("#70,5.6", "#70,5,6"))), "Line 71", "7 cells")


def test_a_file_of_many_blocks_keeps_its_rows_and_line_numbers(tmp_path):
    text = PLAIN + BODY * 1999
    loaded = load(save(tmp_path, text), target="Species", copies="keep")
    np.testing.assert_array_equal(loaded.x, np.tile(IRIS_X, (2000, 1)))
    np.testing.assert_array_equal(loaded.row, np.arange(300_000))
    late = save(tmp_path, text + "\n5,3,oops,1,setosa\n")
    assert_says(refusal(late, target="Species"), "Petal.Length", "'oops'", "line 300003")


def test_the_spaces_of_a_column_of_notes_are_not_separators(tmp_path):
    rows = with_column([row[3:] for row in COMMAS], "note", ["seen by the old mill race"] * 150)
    loaded = load(save(tmp_path, text_of(rows, ";")), target="Species")
    np.testing.assert_array_equal(loaded.x, IRIS_X[:, 3:])
