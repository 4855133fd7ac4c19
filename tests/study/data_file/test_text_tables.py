import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from thermolearn import InputError
from thermolearn.study.data_file import MAX_NUMBERS

CLEAN = "x,y,class\n0.5,-1,1\n-2.25,3,0\n1e-3,4.5,1\n"
BODY = CLEAN.partition("\n")[2]
PATTERNS, LABELS = [[0.5, -1], [-2.25, 3], [1e-3, 4.5]], [1, -1, 1]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


def idx_header(*shape):
    return bytes([0, 0, 8, len(shape)]) + b"".join(length.to_bytes(4) for length in shape)


SAME = {
    "clean": CLEAN,
    "no header": BODY,
    "mark": CLEAN.encode("utf-8-sig"),
    "mark without header": BODY.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows": CLEAN.replace("x", "größe").replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "spaces": CLEAN.replace(",", "   "),
    "padded": CLEAN.replace(",", " , "),
    "decimal commas": GERMAN,
    "decimal commas, tabs": GERMAN.replace(";", "\t"),
    "decimal commas, spaces": GERMAN.replace(";", " "),
    "decimal commas, quoted": "".join('"' + '","'.join(row.split(";")) + '"\n' for row in GERMAN.split()),
    "titles": "My patterns\nExported,2024\n,,\n" + CLEAN,
    "title without header": "My patterns\n\n" + BODY,
    "long title, spaces": "# these are my three patterns\n" + BODY.replace(",", " "),
    "empty rows": CLEAN.replace("\n", "\n\n,,\n"),
    "trailing commas": CLEAN.replace("\n", ",,\n"),
    "savetxt": "# " + CLEAN + "# the end, 1\n",
    "minus sign": CLEAN.replace("-", "−"),
    "signs": CLEAN.replace(",0\n", ",-1\n").replace(",1\n", ",+1\n"),
    "switches": CLEAN.replace(",0\n", ",FALSE\n").replace(",1\n", ",TRUE\n"),
    "remarks": "x,y,class,note\n0.5,-1,1,checked\n-2.25,3,0\n1e-3,4.5,1,\n",
    "npy": npy(np.column_stack([PATTERNS, LABELS])),
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_files_as_people_write_them(reading, content):
    patterns, labels = reading(content, label="3")
    assert (patterns.tolist(), labels.tolist()) == (PATTERNS, LABELS)


def test_columns_by_name(reading):
    indexed = ",x,y,Class\n" + "".join(f"{i},{row}\n" for i, row in enumerate(BODY.split()))
    assert reading(indexed, label="class")[0].tolist() == PATTERNS
    assert reading(CLEAN, columns=["y", "1"])[0].tolist() == [row[::-1] for row in PATTERNS]
    assert reading("# " + CLEAN, label="class")[1].tolist() == LABELS


def test_options_settle_what_is_ambiguous(reading):
    assert len(reading("0,1,2\n" + BODY, header=True)[0]) == 3
    assert len(reading("0,1,2\n" + BODY, header=False)[0]) == 4
    assert reading("1,250;2\n3;4\n", decimal="comma")[0].tolist() == [[1.25, 2], [3, 4]]


@given(
    arrays(float, st.tuples(st.integers(1, 4), st.integers(2, 4)), elements=st.floats(-1e6, 1e6)),
    st.sampled_from([",", ";", "\t", " "]),
    st.booleans(),
)
def test_savetxt_round_trip(reading, array, delimiter, header):
    text = io.StringIO()
    np.savetxt(text, array, delimiter=delimiter, header=delimiter.join("abcd"[: array.shape[1]]) * header)
    try:
        patterns = reading(text.getvalue())[0]
    except InputError as question:
        assert "may only number the rows" in str(question)
        patterns = reading(text.getvalue(), columns=f"1-{array.shape[1]}")[0]
    assert np.array_equal(patterns, array)


@pytest.mark.parametrize(
    ("content", "layout", "words"),
    [
        ("", {}, "no numbers"),
        (BODY.replace("0.5", "O.5"), {}, "line 1, column 1: 'O.5'"),
        (BODY.replace("0.5", "#DIV/0!"), {}, "line 1, column 1: '#DIV/0!'"),
        (CLEAN.replace("-2.25", "NaN"), {}, "line 3, column 'x': 'NaN'"),
        (CLEAN.replace("3,0", "3"), {}, "line 3, column 'class' is empty"),
        (CLEAN.replace(".", ","), {}, "line 1 has 3 names, but the patterns have 4"),
        (CLEAN.replace("3,0", "3,0,7"), {}, "line 3 has 4 values, not 3"),
        (CLEAN + "Total,6.5,2\n", {}, "line 5, column 'x': 'Total'"),
        ("0,1,2\n" + BODY, {}, "header: true"),
        ("id,x\n1,5\n2,3\n3,1\n4,0\n5,2\n", {}, "number the rows"),
        ("1,250;2\n3;4\n", {}, "decimals or thousands"),
        ("1,5;2\n3.5;4\n", {}, "one decimal mark"),
        (CLEAN, {"label": "clas"}, "Did you mean 'class'"),
        (BODY, {"label": "class"}, "no header"),
        (CLEAN, {"label": "x"}, "Use 0 and 1"),
        (CLEAN, {"label": "x", "columns": ["x"]}, "twice"),
        (b"\x01\0\x02rest", {}, "Save it as CSV"),
        (npy(np.ones(3)), {}, r"shape \(3,\)"),
        (npy(np.array([[{}]])), {}, "Python objects"),
        (npy(np.ones((3, 3)))[:-8], {}, "cut short"),
        (idx_header(MAX_NUMBERS // 800, 801), {}, "80,100,000 numbers"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_message_names_the_cause(reading, content, layout, words):
    with pytest.raises(InputError, match=f"mine.csv.*{words}"):
        reading(content, **layout)
