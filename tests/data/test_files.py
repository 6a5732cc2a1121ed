"""Files as people save them give the clean file's table, or a message that names the cause."""

import bz2
import gzip
import io
import lzma
import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
import xlwt

from fsbench.errors import InputError

ROWS = [
    f"{30 + i},{1.5 + i * 37 % 11 / 4},{['Zürich', 'NA', 'Genève'][i % 3]},{'yes' if i % 5 < 2 else 'no'}"
    for i in range(14)
]
ROWS[3] = ROWS[3].replace("33,", ",")
CLEAN = "\n".join(["age,dose,région,label", *ROWS, ""])
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def frame():
    return pd.read_csv(io.StringIO(CLEAN), keep_default_na=False, na_values=[""])


def zipped(content):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("inner.csv", content)
    return buffer.getvalue()


def workbook(**sheets):
    with pd.ExcelWriter(buffer := io.BytesIO()) as writer:
        for name, sheet in sheets.items():
            sheet.to_excel(writer, sheet_name=name, index=False, startrow=2, startcol=1)
            writer.sheets[name]["A1"] = "A title"
    return buffer.getvalue()


def test_the_clean_file(load):
    data = load(CLEAN)
    assert (data.feature_names, data.classes, data.target) == (
        ("age", "dose", "région"),
        ("no", "yes"),
        "label",
    )
    assert data.levels == (None, None, ("Genève", "NA", "Zürich"))
    np.testing.assert_array_equal(data.columns[:2].T, frame()[["age", "dose"]])


FORMS = {
    "european": EUROPEAN,
    "european cp1252 crlf": EUROPEAN.replace("\n", "\r\n").encode("cp1252"),
    "tabs utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "bom": CLEAN.encode("utf-8-sig"),
    "old mac": CLEAN.replace("\n", "\r"),
    "bars": CLEAN.replace(",", "|"),
    "title": "Trial of 2024, by site\n\n" + CLEAN,
    "padded title": "Trial,,,\nSource:,lab,,\n,,,\n" + CLEAN,
    "sep line": "sep=;\n" + EUROPEAN,
    "empty rows and columns": CLEAN.replace("\n", ",,\n") + ",,,,,\n\n",
    "padded cells": CLEAN.replace(",", " , "),
    "quoted": re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN),
    "pandas index": frame().to_csv(),
    "question mark": CLEAN.replace("\n,", "\n?,"),
    "R's row names": "age dose région label\n"
    + "".join(
        f'"{i}" {row.replace(",", " ") if i != 4 else "NA" + row.replace(",", " ")}\n'
        for i, row in enumerate(ROWS, 1)
    ),
    "R's row names, with tabs": "\n".join(
        ["age,dose,région,label", *(f"s{i},{row}" for i, row in enumerate(ROWS))]
    ).replace(",", "\t"),
    "NA": CLEAN.replace("\n,", "\nNA,"),
}


@pytest.mark.parametrize("form", FORMS)
def test_other_spellings_give_the_same_table(load, form):
    assert load(FORMS[form], target="LABEL ").checksum == load(CLEAN).checksum


def test_other_containers_give_the_same_table(load):
    raw = CLEAN.encode()
    files = {"t.csv.gz": gzip.compress(raw), "t.CSV.bz2": bz2.compress(raw), "t.csv.xz": lzma.compress(raw)}
    files |= {"t.zip": zipped(raw), "t.parquet": frame().to_parquet(), "t.xlsx": workbook(data=frame())}
    assert {load(content, name).checksum for name, content in files.items()} == {load(CLEAN).checksum}


def test_sheets(load):
    book = workbook(first=frame().head(6), Second=frame())
    assert len((first := load(book, "t.xlsx")).y) == 6 and "`sheet`" in first.warnings[0]
    assert (
        len(load(book, "t.xlsx", {"sheet": "second"}).y) == len(load(book, "t.xlsx", {"sheet": "2"}).y) == 14
    )
    with pytest.raises(InputError, match=r'no sheet "secnd".*"Second"'):
        load(book, "t.xlsx", {"sheet": "secnd"})


@pytest.mark.parametrize("name", ["t.data", "t.csv"])
def test_a_file_without_a_header_loses_no_row(load, name):
    data = load(CLEAN.partition("\n")[2], name)
    np.testing.assert_array_equal(data.columns, load(CLEAN).columns)
    assert data.target == "column4"


def test_numbers_with_signs_and_separators(load):
    data = load('a,b,c,y\n"1,234.5",12%,$3,p\n−2,7.5%,$4.25,q\n')
    np.testing.assert_allclose(data.columns, [[1234.5, -2], [0.12, 0.075], [3, 4.25]])
    assert load("a;y\n1.234,5;p\n2.000;q\n").columns.tolist() == [[1234.5, 2000]]
    assert load("a;y\n1,234;p\n2,500;q\n", read={"decimal": ","}).columns.tolist() == [[1.234, 2.5]]


@pytest.mark.parametrize(
    "content, expected",
    [
        (CLEAN.replace("35,", "3S,"), r'Row 7, column "age": "3S" is not a number'),
        ("Title\n\n" + CLEAN.replace("35,", "35,1,"), "Row 9 has 5 cell"),
        (CLEAN.replace("35,", ""), "Row 7 has 3 cell"),
        (CLEAN.replace("dose", "label"), 'The target has the duplicate name "label"'),
        (CLEAN + "478,38.25,Total,\n", "Row 16 looks like a totals row"),
        (CLEAN + f"478,{frame()['dose'].sum()},,\n", "Row 16 looks like a totals row"),
        (CLEAN.replace("Genève,no", 'Genève,"no', 1), "Row 4 opens a quotation mark"),
        ("a;y\n1,234;p\n2,500;q\n", "decimal comma or a thousands"),
        (CLEAN.replace("yes", "no"), "one class only"),
        (CLEAN.replace("35,", "1e200,"), '"age" holds infinity, or a number past'),
        ("", "empty"),
        ("a,b\n", "no rows"),
        (bytes(range(256)) * 4, "not text"),
    ],
)
def test_a_flaw_is_named_with_its_place(load, content, expected):
    with pytest.raises(InputError, match=expected):
        load(content)


def test_options_settle_a_stray_cell(load):
    stray = CLEAN.replace("35,", "n.d.,")
    assert np.isnan(load(stray, read={"missing": ("n.d.",)}).columns[0, 5])
    assert "n.d." in load(stray, categorical=("Age",)).levels[0]
    assert load(stray, drop=("age,dose",)).feature_names == ("région",)


def test_labels_keep_their_spelling(load):
    data = load("a,y\n1,hid\n2,hId\n3,hid\n")
    assert data.classes == ("hId", "hid") and "differ only by case" in data.warnings[0]
    assert load("a,y\n1,10\n2,02\n3,10.0\n").classes == ("02", "10")


def test_one_label_in_two_unicode_forms(load):
    data = load("a,y\n1,gu\u00e9ri\n2,malade\n3,gue\u0301ri\n4,malade\n")
    assert data.classes == ("guéri", "malade") and list(data.y) == [0, 1, 0, 1]
    wide = load("a,y\n1,ok\n2,\uff4f\uff4b\n3,ok\n")
    assert len(wide.classes) == 2 and "the form of their letters" in wide.warnings[0]


def test_ids_dates_and_free_text_are_named(load):
    table = pd.DataFrame({"x": np.random.default_rng(0).normal(size=40), "row": range(40)})
    table["code"], table["patient_id"] = [f"A{i}" for i in range(40)], np.arange(40) // 4
    table["seen"], table["remark"] = (
        [f"{i % 28 + 1:02}.03.2024" for i in range(40)],
        [f"came in on day {i // 2}" for i in range(40)],
    )
    text = table.assign(y=["p", "q"] * 20).to_csv(index=False)
    data = load(text)
    assert data.feature_names == ("x", "row", "patient_id")
    for words in (
        ('"code"', "`drop`"),
        ('"row"', "`drop`"),
        ('"patient_id"', "`group`"),
        ('"seen"', "dates"),
        ('"remark"', "free text"),
    ):
        assert any(all(word in warning for word in words) for warning in data.warnings), words
    grouped = load(text, group="Patient ID")
    assert "patient_id" not in grouped.feature_names and grouped.groups.max() == 9


def test_arff_with_comments_dates_quotes_and_sparse_rows(load):
    text = """% a comment
@RELATION 'odd one'
@attribute\t'it\\'s a' INTEGER [0,9] % why not
@attribute when date "yyyy-MM-dd"
@attribute "b c"{'x y',z}
@attribute class {no,yes}
@DATA
1.7,'2020-01-01',z,yes
% between rows
{1 '2020-01-02'}
{0 ?, 1 '2020-01-03', 3 yes}
"""
    data = load(text.encode("utf-8-sig"), "t.arff")
    assert data.feature_names == ("it's a", "b c") and data.y.tolist() == [1, 0, 1]
    np.testing.assert_array_equal(data.columns, [[1.7, 0, np.nan], [1, 0, 0]])
    with pytest.raises(InputError, match=r"Line 8 .*maybe"):
        load(text.replace("z,yes", "z,maybe"), "t.arff")


@pytest.mark.parametrize("form", [np.array, scipy.sparse.csc_matrix])
def test_matlab_and_libsvm(load, form):
    scipy.io.savemat(buffer := io.BytesIO(), {"X": form([[0, 2.5], [1, 0]]), "Y": np.uint8([[2], [1]])})
    for data in load(buffer.getvalue(), "t.mat"), load("2 2:2.5\n1 1:1\n", "t.libsvm"):
        assert (data.columns.tolist(), data.y.tolist(), data.feature_names) == (
            [[0, 1], [2.5, 0]],
            [1, 0],
            ("x1", "x2"),
        )


ARFF = "@relation r\n@attribute a real\n@attribute c {lo, hi} % a comment\n@attribute y {p,q}\n@data\n"


@pytest.mark.parametrize(
    "rows",
    [
        "1,lo,p % it's a comment\n?,hi,q%another\n",
        "1\tlo\tp\n?\thi\tq\n",
        "1 'lo' p\n? \"hi\" q\n",
        "1,lo,p,\n , hi, q\n",
        "1,lo,p,{2}\n{0 ?, 1 hi, 2 q} {2}\n",
    ],
)
def test_arff_as_weka_reads_it(load, rows):
    assert load(ARFF + rows, "t.arff").checksum == load(ARFF + "1,lo,p\n?,hi,q\n", "t.arff").checksum


def test_arff_row_weights_are_honoured_unless_dropped(load):
    text = ARFF + "1,lo,p,{5}\n2,hi,q\n{0 3}, {0.5}\n"
    data, plain = load(text, "t.arff"), load(text, "t.arff", drop=("row_weight",))
    assert (data.weights.tolist(), data.feature_names, data.target) == ([10, 2, 1], ("a", "c"), "y")
    assert plain.weights is None and plain.feature_names == data.feature_names


def test_an_arff_level_may_end_in_a_percent_sign(load):
    data = load(ARFF.replace("lo, hi", "5%,10%") + "1,10%,p % so\n2,5%,q\n", "t.arff")
    assert data.levels[1] == ("5%", "10%") and data.columns[1].tolist() == [1, 0]


@pytest.mark.parametrize("name", ["heart_scale", "a1a.txt"])
def test_a_format_can_be_named_and_the_message_says_so(load, name):
    text = "+1 1:0.5 3:1 \n-1 2:1 3:-1 \n+1 1:1 2:1 \n"
    with pytest.raises(InputError, match="--format libsvm"):
        load(text, name)
    assert load(text, name, {"format": "libsvm"}).checksum == load(text, "t.libsvm").checksum
    with pytest.raises(InputError, match='Did you mean "libsvm"'):
        load(text, name, {"format": "libsmv"})


def test_repeated_names_are_numbered(load):
    data = load("a,a,a.1,a,y\n1,2,3,4,p\n5,6,7,8,q\n")
    assert data.feature_names == ("a", "a.2", "a.1", "a.3") and '"a.2", "a.3"' in data.warnings[0]
    assert load("a,y,y\n1,p,u\n2,q,v\n", target="y", drop=("y.1",)).classes == ("p", "q")


def test_parquet_keeps_a_named_index_and_reads_text_as_a_csv_does(load):
    for other in (frame().set_index("age"), frame().astype(str)):
        assert load(other.to_parquet(), "t.parquet").checksum == load(CLEAN).checksum


def edited(change, **sheets):
    book = openpyxl.load_workbook(io.BytesIO(workbook(**sheets)))
    change(book)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def test_a_hidden_sheet_is_read_only_if_named(load):
    def hide(book):
        book["old"].sheet_state, book.active = "hidden", 1

    book = edited(hide, old=frame().head(6), data=frame())
    assert load(book, "t.xlsx").checksum == load(CLEAN).checksum
    assert load(book, "t.xlsx", {"sheet": "old"}).n_rows == 6


def test_error_cells_are_counted(load):
    def spoil(book):
        book["data"]["C5"], book["data"]["C6"], book["other"]["C5"] = "#DIV/0!", "#REF!", "#N/A"

    data = load(edited(spoil, data=frame(), other=frame()), "t.xlsx", {"sheet": "data"})
    assert np.flatnonzero(np.isnan(data.columns[1])).tolist() == [1, 2]
    assert any(
        f"{np.isnan(data.columns).sum()} cell(s) are read as missing" in notice.text
        for notice in data.notices
    )


def test_an_old_xls_file_hides_sheets_and_reads_errors_as_missing_too(load):
    book = xlwt.Workbook()
    hidden, sheet = book.add_sheet("old"), book.add_sheet("data")
    hidden.visibility = 1
    for i, row in enumerate([("a", "y"), (1, "p"), (None, "q"), (2, "q")]):
        for j, cell in enumerate(row):
            hidden.write(i, j, "stale")
            sheet.write(i, j, cell)
    sheet.write(0, 2, "ratio")
    for i in (1, 2, 3):
        sheet.row(i).set_cell_error(2, "#DIV/0!")
    book.save(buffer := io.BytesIO())
    data = load(buffer.getvalue(), "t.xls", target="y")
    np.testing.assert_array_equal(data.columns[0], [1, np.nan, 2])
    assert data.warnings == ['No value in "ratio".']


def test_a_formatted_empty_cell_far_away_is_no_data(load):
    def embolden(book):
        book["data"]["XFD1048576"].font = openpyxl.styles.Font(bold=True)

    assert load(edited(embolden, data=frame()), "t.xlsx").checksum == load(CLEAN).checksum


def test_error_cells_of_an_ods_file_are_missing(load):
    def text(word):
        return f'<table:table-cell office:value-type="string"><text:p>{word}</text:p></table:table-cell>'

    error = (
        '<table:table-cell office:value-type="string" office:string-value="" calcext:value-type="error">'
        "<text:p>#DIV/0!</text:p></table:table-cell>"
    )
    rows = [text("a") + text("y"), text(1) + text("p"), error + text("q"), text(2) + text("q")]
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="data">{body}</table:table>')
    data = load(buffer.getvalue(), "t.ods")
    assert np.isnan(data.columns[0]).tolist() == [False, True, False]


def test_negative_amounts_as_accountants_write_them(load):
    cells = ["($2,325.00)", "$640.42", "$ (12.50)", "-$3.00", "7.25-", "(5%)"]
    text = "amount,y\n" + "".join(f'"{cell}",{"pq"[i % 2]}\n' for i, cell in enumerate(cells))
    assert load(text).columns.tolist() == [[-2325, 640.42, -12.5, -3, -7.25, -0.05]]
    assert load("amount;n;y\n(2.325,50 €);1;p\n640,42 €;2;q\n").columns[0].tolist() == [-2325.5, 640.42]


@pytest.mark.parametrize(
    "relation, labels", [("'scene: -C 2'", ("a", "b")), ("'scene: -C -2 -split 5'", ("c", "d"))]
)
def test_a_multi_label_arff_file_is_refused_unless_a_target_is_named(load, relation, labels):
    body = "".join(f"@attribute {name} {{0,1}}\n" for name in "abcd") + "@data\n0,1,0,1\n1,0,1,0\n"
    with pytest.raises(InputError, match="Multi-label"):
        load(f"@relation {relation}\n{body}", "t.arff")
    data = load(f"@relation {relation}\n{body}", "t.arff", target=labels[0])
    assert set(data.feature_names) == set("abcd") - set(labels)
    assert load(f"@relation 'scene-weka.filters.Filter -C 2'\n{body}", "t.arff").target == "d"


def test_a_numeric_code_for_missing_values_is_matched_by_its_value(load):
    data = load("a,y\n-999,p\n-999.0,q\n-99,p\n", read={"missing": ("-999",)})
    np.testing.assert_array_equal(data.columns[0], [np.nan, np.nan, -99])
