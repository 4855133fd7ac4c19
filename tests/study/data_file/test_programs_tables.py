"""Tables as R, pandas, spreadsheets, C and Fortran write them: no row or column comes or goes in silence."""

import pandas as pd
import pytest

from thermolearn import InputError
from thermolearn.study.data_file import cells

PATTERNS = [[0.4, -1], [-2, 0.7], [1.5, 3]]
NAMED = "north,0.4,-1\nsouth,-2,0.7\neast,1.5,3\n"
R_ROWS = '"4" 0.4 -1\n"9" -2 0.7\n"12" 1.5 3\n'
FRAME = pd.DataFrame(PATTERNS, columns=["x", "y"])

SAME = {
    "write.table": '"x" "y"\n' + R_ROWS,
    "write.table, commas": ('"x" "y"\n' + R_ROWS).replace(" ", ","),
    "write.table, tabs": ('"x" "y"\n' + R_ROWS).replace(" ", "\t"),
    "write.table, years": '"2001" "2002"\n' + R_ROWS,
    "write.table, no names": R_ROWS,
    "write.table, no quotes": "x y\n1 0.4 -1\n2 -2 0.7\n3 1.5 3\n",
    "write.csv": ('"" "x" "y"\n' + R_ROWS).replace(" ", ","),
    "write.csv, years": ('"" "2001" "2002"\n' + R_ROWS).replace(" ", ","),
    "write.csv2": ('"" "x" "y"\n' + R_ROWS).replace(" ", ";").replace(".", ","),
    "pandas": FRAME.to_csv(),
    "pandas, no names": pd.DataFrame(PATTERNS).to_csv(),
    "pandas, no names, spaces": pd.DataFrame(PATTERNS).to_csv(sep=" "),
    "pandas, filtered": FRAME.set_axis([4, 9, 12]).to_csv(),
    "pandas, dates": FRAME.set_axis(pd.date_range("2001-01-01", periods=3)).to_csv(),
    "pandas, saved twice": FRAME.reset_index(names="Unnamed: 0").to_csv(),
    "pandas, printed": FRAME.to_string(),
    "Fortran": "  4.0D-01 -1.0D+00\n -2.0d0  0.7000+000\n  0.15E+01  3.\n",
    "C": "4.000000e-01 -1.000000e+00 \n-2.000000e+00 7.000000e-01 \n1.500000e+00 3.000000e+00 \n",
    "names": NAMED,
    "units": "name,x,y\n,m,\n" + NAMED,
    "a full row of units": "name,x,y\ntext,mm,kg\n" + NAMED,
    "an empty column": "name,x,y,notes\n" + NAMED.replace("\n", ",\n"),
    "an empty column from R": FRAME.assign(notes="NA").to_csv(),
    "a line break in a name": NAMED.replace("south", '"far\nsouth"'),
    "a title with a number": "Exported 2024\n\n" + NAMED.replace(",", " "),
    "more words than numbers": NAMED.replace("\n", ",a,b,c,d\n"),
    "sodium": "name,Na,Na\n" + NAMED,
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_three_patterns_of_two_entries(reading, content):
    assert reading(content)[0].tolist() == PATTERNS


@pytest.mark.parametrize(
    "top", ["site,2001,2002", ",2001,2002", "site,2002,2001", "site,10,20", "site,400.5,401.2"]
)
def test_numbers_that_may_name_the_columns_get_a_question(reading, top):
    with pytest.raises(InputError, match=r"line 1, .* may be a header or a pattern\. Set header: true"):
        reading(f"{top}\n{NAMED}")
    assert reading(f"{top}\n{NAMED}", header=True)[0].tolist() == PATTERNS
    assert len(reading(f"{top}\n{NAMED}", header=False)[0]) == 4


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("name,x,y\nwest,0.4,\n" + NAMED, "line 2, column 'y' is empty"),
        ("name,x,y\nwest,0.4\n" + NAMED, "line 2, column 'y' is empty"),
        ("name,x,y\nwest,,\n" + NAMED, "line 2, column 'x' is empty"),
        ("name,x,y\nwest,NA,NA\n" + NAMED, "line 2, column 'x': 'NA'"),
        ("west,NA,NA\n" + NAMED, "line 1, column 2: 'NA'"),
        ("west,0.4,\n" + NAMED, "line 1, column 3 is empty"),
        ("west,,,rock\n" + NAMED.replace("\n", ",mine\n"), "line 1, column 2 is empty"),
        ("***** *****\n0.4 -1\n-2 0.7\n", "line 1, column 1"),
        ("-nan -nan\n0.4 -1\n-2 0.7\n", "line 1, column 1: '-nan'"),
        ("-nan(ind) 1.#INF00\n0.4 -1\n-2 0.7\n", "line 1, column 1: '-nan.ind.'"),
        (" 0.400-1.000\n-2.000 0.700\n 1.500 3.000\n", "line 1, column 1: '0.400-1.000'"),
        ("x,y\n<0.1,<0.1\n0.4,-1\n-2,0.7\n", "line 2, column 'x': '<0.1'"),
        ("2 3\n1 -1\n-1 -1\n1 1\n", "header: true"),
        (",0,1\n4,3,-4\n9,2,5\n", "header: true"),
        (",,x,y\na,0,0.4,-1\na,1,-2,0.7\nb,0,1.5,3\n", "may only name the rows"),
        ("id,x,y\n842302,0.4,-1\n842517,-2,0.7\n", "may only number the rows"),
        (FRAME.reset_index().to_csv(index=False), "may only number the rows"),
        ("1e999 1\n0.4 -1\n", "entry 1 of pattern 1 is missing or infinite"),
        ("2001,2002\n0.4,-1\n-2,0.7\n", "header: true"),
        ("10,20,30,40\n3,1,4,1\n5,9,2,6\n", "header: true"),
        ("3 2\n0.4 -1\n-2 0.7\n1.5 3\n", "header: true"),
        ("x y\n4 0.4 -1\n9 -2 0.7\n12 1.5 3\n", "the first column would name the rows"),
        ("n,x,y\n,m,s\n4,0.4,-1\n9,-2,0.7\n5,1.5,3\n", "may only number the rows"),
        ("#1,0.4,1\n#2,-2,0.7\neast,1.5,3\n", "line 1 may be a comment or a pattern"),
        ("mass\n0,1\n1,25\n", "line 3, '1,25', may be one number or two"),
        ("mass\n1,5\n2,5\n1,5\n", "line 2, '1,5', may be one number or two"),
        ("3 2\n5 1\n-2 -1\n-2 4\n", "header: true"),
        ("x,y,notes\n0.4,-1,\n-2,0.7,2nd try\n", "line 2, column 'notes' is empty.*leave the column out"),
        (NAMED + "Total,-0.1,2.7\n", "line 4, 'Total', may sum up the others"),
        ('1,2,"\n3,4,"\n5,6,ditto\n', "line 1 cannot be read .a quote swallows the next row"),
    ],
)
def test_what_would_be_lost_or_added_is_named(reading, content, words):
    with pytest.raises(InputError, match=words):
        reading(content)


@pytest.mark.parametrize("delimiter", ", ")
def test_the_names_are_found_above_a_row_of_units(study, delimiter):
    content = "u,v,kind\nmm,kg,text\n0.4,-1,rock\n-2,0.7,mine\n".replace(",", delimiter)
    remark = study(content, label="kind").remarks[0]
    assert "2 patterns of 2 entries; header on line 1; entries from columns 'u', 'v'" in remark
    assert "skipped: line 2" in remark


@pytest.mark.parametrize("top", ["3,2,low,high", "3,2,low", "3,2", "3", "3,3\nx,y,kind"])
def test_a_first_line_that_gives_the_size(reading, top):
    content = f"{top}\n0.4,-1,1\n-2,0.7,0\n1.5,3,1\n"
    with pytest.raises(InputError, match=r"line 1, .* Set header: true"):
        reading(content, label=3)
    assert [own.tolist() for own in reading(content, label=3, header=True)] == [PATTERNS, [1, -1, 1]]


def test_the_remark_accounts_for_every_row_and_column(study):
    assert study("#a,0.4,1\n#b,-2,0.7\neast,1.5,3\n").remarks == [
        "mine.csv: 1 pattern of 2 entries; no header; entries from columns 2, 3; left out: column 1; "
        "skipped: line 1 ('#a,0.4,1'), line 2 ('#b,-2,0.7')."
    ]
    assert study(FRAME.mask(FRAME.x == -2).to_csv(index=False)).remarks[0].endswith("skipped: line 3 (',').")
    assert study("Sonar\nid;x;y;class\na;0,4;-1;rock\nb;-2;0,7;mine\n", label="class").remarks == [
        "mine.csv: 2 patterns of 2 entries; header on line 2; entries from columns 'x', 'y'; labels from "
        "column 'class'; left out: column 'id'; decimal commas; skipped: line 1 ('Sonar'); "
        "the label is +1 for 'rock' (1) and −1 for 'mine' (1)."
    ]


@pytest.mark.parametrize(
    ("classes", "keys", "labels"),
    [
        ("rock mine Rock", {}, [1, -1, 1]),
        ("rock mine rock", {"positive": "Mine"}, [-1, 1, -1]),
        ("T F T", {}, [1, -1, 1]),
        ("+ - +", {}, [1, -1, 1]),
        ("2 1 2.0", {}, [1, -1, 1]),
        ("0 0 0", {}, [-1, -1, -1]),
        ("3 8 5", {"positive": 8}, [-1, 1, -1]),
        ("rock mine sand", {"positive": ["sand", "mine"]}, [-1, 1, 1]),
    ],
)
def test_classes(reading, classes, keys, labels):
    content = "0.4,-1,{}\n-2,0.7,{}\n1.5,3,{}\n".format(*classes.split())
    assert [own.tolist() for own in reading(content, label=3, **keys)] == [PATTERNS, labels]


@pytest.mark.parametrize(
    ("classes", "keys", "words"),
    [
        ("rock mine sand", {}, "classes 'mine', 'rock', 'sand'.*positive: 'sand'"),
        ("rock mine rock", {"positive": "rok"}, "'rok' is no class. Choose from: 'mine', 'rock'"),
        ("1 O 1", {}, "classes 1, 'o'"),
        ("rock NA rock", {}, "line 2, column 3: 'NA' is no label"),
    ],
)
def test_classes_that_need_a_word(reading, classes, keys, words):
    with pytest.raises(InputError, match=words):
        reading("0.4,-1,{}\n-2,0.7,{}\n1.5,3,{}\n".format(*classes.split()), label=3, **keys)


def test_rows_past_the_head_and_the_first_block_are_read_as_strictly(reading, monkeypatch):
    monkeypatch.setattr(cells, "_HEAD_CHARACTERS", 40)
    monkeypatch.setattr(cells, "_BLOCK_BYTES", 25)
    long = "name,x,y\r\n" + NAMED.replace("\n", "\r\n") * 10
    assert reading((long + "größe,1,2").encode("cp1252"))[0].tolist() == [*PATTERNS * 10, [1, 2]]
    for slip, words in {"west,1": "is empty", "west,1,2,3": "4 values", 'west,"1,5",2': "decimal"}.items():
        with pytest.raises(InputError, match=f"line 32.*{words}"):
            reading(long + slip)
