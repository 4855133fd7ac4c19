"""Formats that a library reads, and formats that are refused by name."""

import bz2
import gzip
import io
import pickle
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import mmwrite, savemat

from thermolearn import InputError
from thermolearn.study.data_file import libraries

PATTERNS, KINDS = np.array([[0.1, -1], [0, 1 / 3], [1.5, 3]]), ["rock", "ice", "rock"]
FRAME = pd.DataFrame(PATTERNS, columns=["x", "y"]).assign(kind=KINDS)
ARFF = (
    "% Rocks, ice, and more\n@RELATION sonar\n@attribute x numeric\n@attribute 'y 2' real\n"
    "@attribute kind {rock, ice}\n\n@data\n"
    "0.1,-1,rock\n % a, b, c\n0,0.3333333333333333,ice\n1.5,3,rock\n%\n%"
)
MARKET = "%%MatrixMarket matrix coordinate real general\n% a remark\n3 2 2\n1 1 0.5\n3 2 4\n"


def saved(save, *given, **named):
    buffer = io.BytesIO()
    save(buffer, *given, **named)
    return buffer.getvalue()


def workbook(**sheets):
    def save(buffer):
        with pd.ExcelWriter(buffer, engine="openpyxl") as writer:
            for name, frame in sheets.items():
                frame.to_excel(writer, sheet_name=name, startrow=2, startcol=1, index=False)

    return saved(save)


def zipped(member):
    def save(buffer):
        with zipfile.ZipFile(buffer, "w") as archive:
            archive.writestr(member, "0.5,1\n")

    return saved(save)


LABELLED = {
    "arff": lambda: ARFF.encode(),
    "arff from Windows": lambda: ARFF.replace("\n", "\r\n").encode("utf-8-sig"),
    "xlsx": lambda: workbook(mine=FRAME.assign(notes=None), unused=pd.DataFrame()),
    "mat, numbers": lambda: saved(savemat, {"X": PATTERNS, "kind": [2, 1, 2], "n": 3}),
    "mat, characters": lambda: saved(savemat, {"X": PATTERNS, "kind": KINDS}, do_compression=True),
    "mat, sparse and cells": lambda: saved(
        savemat, {"X": sparse.csc_array(PATTERNS), "kind": np.array(KINDS, object)}
    ),
}


@pytest.mark.core
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("content", LABELLED.values(), ids=LABELLED)
def test_rows_and_classes(reading, content, pack):
    patterns, labels = reading(pack(content()), label="kind")
    assert (patterns.tolist(), labels.tolist()) == (PATTERNS.tolist(), [1, -1, 1])


@pytest.mark.core
@pytest.mark.parametrize("form", [np.array, sparse.coo_array])
@pytest.mark.parametrize("matrix", [PATTERNS, np.array([[1, -2], [-2, 0]])], ids=["general", "symmetric"])
def test_matrix_market(reading, matrix, form):
    assert reading(saved(mmwrite, form(matrix)))[0].tolist() == matrix.tolist()


def test_several_arrays_or_sheets_need_a_name(study, reading):
    for content in (workbook(a=FRAME[:2], b=FRAME), saved(savemat, {"a": PATTERNS[:2], "b": PATTERNS})):
        with pytest.raises(InputError, match=r"'a'.*'b'.*`array`"):
            study(content)
        with pytest.raises(InputError, match="array = 'c'"):
            study(content, array="c")
        assert reading(content, array="b")[0].tolist() == PATTERNS.tolist()


def test_a_faulty_cell_is_named_by_its_row_in_the_sheet(study):
    with pytest.raises(InputError, match="line 5, column 'x' is empty"):
        study(workbook(mine=FRAME.assign(x=[0.1, None, 1.5])))


def test_classes_that_arff_codes_as_numbers_are_no_entry_unasked(reading):
    coded = ARFF.replace("rock", "1").replace("ice", "0")
    with pytest.raises(InputError, match=r"'kind' may only name classes. Set columns: \[1-3\] .* \[1-2\]"):
        reading(coded)
    assert reading(coded, columns="1-3")[0][:, 2].tolist() == [1, 0, 1]
    assert reading(coded, label="kind")[1].tolist() == [1, -1, 1]


@pytest.mark.parametrize(
    ("content", "keys", "words"),
    [
        (MARKET.replace("0.5", "0,5"), {}, "line 4, '1 1 0,5', is no entry"),
        (MARKET.replace("0.5", "0.5D+03"), {}, "line 4"),
        (MARKET.replace("real", "integer"), {}, "line 4"),
        ("% saved by hand\n" + MARKET, {}, "Matrix Market file that cannot be read"),
        ("A title\n" + MARKET, {}, "Matrix Market file"),
        (MARKET * 2, {}, "Matrix Market file that cannot be read"),
        (MARKET.replace("3 2 2", "3 2 3"), {}, "Matrix Market file that cannot be read"),
        (MARKET.replace("3 2 2", "300000 2000 2"), {}, "600,000,000 numbers"),
        (MARKET, {"array": "X"}, "names nothing"),
        (ARFF.replace("0.1,", "?,"), {}, "entry 1 of pattern 1 is missing"),
        (ARFF.replace("3,ice", "3,?"), {"label": "kind"}, "line 10 has no label"),
        (ARFF.replace("3,ice", "3,ice,7"), {}, "line 10 has more than 3 values"),
        (ARFF.replace("{rock, ice}", "string"), {}, "ARFF file that cannot be read .String"),
        (ARFF.partition("@data")[0], {}, "ARFF file that cannot be read"),
        (ARFF, {"columns": ["kind"]}, "holds no numbers"),
        (saved(savemat, {"X": np.ones((2, 2, 5))}), {}, "Reshape it"),
        (saved(savemat, {"X": PATTERNS})[:-8], {}, "MATLAB file that cannot be read"),
        (saved(savemat, {"s": {"X": PATTERNS}}), {"array": "s"}, "Save real numbers"),
        (zipped("xl/workbook.xml"), {}, "Excel workbook that cannot be read"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_a_fault_in_a_known_format_is_named(study, content, keys, words):
    with pytest.raises(InputError, match=words):
        study(content, **keys)


def test_what_a_library_would_hold_in_memory_is_limited(study, monkeypatch):
    monkeypatch.setattr(libraries, "MAX_TEXT_BYTES", 5)
    for content in (MARKET, ARFF, zipped("xl/workbook.xml")):
        with pytest.raises(InputError, match="over 5 bytes unpacked"):
            study(content)


REFUSED = {
    "Octave": "# Created by Octave 8\n# name: a\n# type: matrix\n1 2\n\n\n# name: b\n# type: matrix\n3 4\n",
    "Netpbm": "P2\n# by hand\n2 2\n1 0\n0 1\n",
    "mesh": "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n",
    "Esri": "ncols 2\nnrows 1\n0.5 1\n",
    "Grace": '# made by gmx\n@    title "Energy"\n0.5 1\n',
    "LIBSVM": "+1 1:0.5 3:1\n-1 2:4\n",
    "JSON": "[\n[0.5, 1],\n[2, 3]\n]",
    "XML": "<?xml version='1.0'?>\n<a>\n0.5 1\n</a>",
    "'%%Other'": "%%Other matrix\n2 2\n0.5 1\n",
    "version 7.3": b"MATLAB 7.3 MAT-file, Platform: GLNXA64",
    "HDF5": b"\x89HDF\r\n\x1a\n",
    "pickle": pickle.dumps(PATTERNS),
    "bzip2": bz2.compress(b"0.5,1\n"),
    "zip archive": zipped("mine.csv"),
    "OpenDocument": zipped("content.xml"),
    "sparse matrix": saved(sparse.save_npz, sparse.coo_array(PATTERNS)),
    "second table": "# x y\n0.5 1\n# u v\n2.5 3\n",
}


@pytest.mark.parametrize("name", REFUSED)
def test_any_other_format_is_refused_by_name(study, name):
    with pytest.raises(InputError, match=f"mine.csv: .*{name}"):
        study(REFUSED[name])


def test_a_label_file_in_another_format_is_no_list_of_labels(study, tmp_path):
    (path := tmp_path / "labels").write_text("%%MatrixMarket matrix array real general\n3 1\n1\n0\n1\n")
    with pytest.raises(InputError, match="labels: it is a Matrix Market file"):
        study(FRAME.to_csv(), label_file=str(path))


@pytest.mark.parametrize("top", ["PAR1,PAR2", "P1 P2", "[Data]\nx,y", "% a remark", "<b>", "OFF ON"])
def test_a_plain_table_is_not_taken_for_a_format(reading, top):
    body = "0.5,1\n2.5,3\n"
    assert reading(f"{top}\n{body if ',' in top else body.replace(',', ' ')}")[0].shape == (2, 2)
