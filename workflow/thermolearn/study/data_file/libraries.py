"""Read the formats that a library knows: MATLAB, Matrix Market and ARFF by SciPy, and .xlsx by pandas.

The libraries are imported late, since every start of the program loads this module.
"""

import io
import math
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import numpy as np

from thermolearn.core.errors import InputError, shown, suggestion
from thermolearn.core.text import decode
from thermolearn.study.data_file import arrays, table
from thermolearn.study.data_file.cells import is_number, number
from thermolearn.study.data_file.hints import Columns, Contents, Hints, check_size, listed
from thermolearn.study.data_file.identifiers import ask_about, check_identifiers

MATLAB, MATRIX_MARKET = "a MATLAB file", "a Matrix Market file"
ARFF, WORKBOOK = "an ARFF file", "an Excel workbook"
MAX_TEXT_BYTES = 50_000_000  # these libraries need up to 30 times the text's size in memory
_REASON_CHARACTERS = 150  # of a library's own message
_QUOTED = re.compile(r"""'(\\.|[^'])*'|"(\\.|[^"])*\"""")


def read_matlab(file: IO[bytes], hints: Hints) -> Contents:
    from scipy.io import loadmat, whosmat

    with _reading(MATLAB):
        shapes = {name: shape for name, shape, _ in whosmat(file) if not name.startswith("__")}

    def load(name: str) -> np.ndarray:
        shape = shapes[name]
        if len(shape) > 2:  # MATLAB's users mostly number their images by the last index
            raise InputError(f"{shown(name)} has the shape {shape}. Reshape it to one pattern a row.")
        check_size(min(shape), math.prod(shape))
        with _reading(MATLAB):
            # Squeezing turns a cell array of words into an array of words.
            return _dense(loadmat(file, variable_names=[name], squeeze_me=name == hints.label)[name])

    # MATLAB has no array of one dimension: its vectors and scalars have sides of length 1.
    tables = [name for name, shape in shapes.items() if sum(side > 1 for side in shape) > 1]
    return arrays.from_archive(shapes, tables, load, hints)


def read_matrix_market(file: IO[bytes], hints: Hints) -> Contents:
    from scipy.io import mminfo, mmread

    text = _text(file, MATRIX_MARKET)
    with _reading(MATRIX_MARKET):
        rows, columns, _, layout, field, _ = mminfo(io.BytesIO(text.encode()))
    check_size(rows, rows * columns)
    # SciPy passes over the rest of a line, and so would read 1,5 and 1.0D+03 as 1.
    value = r"[-+]?\d+" if field == "integer" else r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
    entry = [r"\d+"] * 2 * (layout == "coordinate") + [value] * {"pattern": 0, "complex": 2}.get(field, 1)
    plain = re.compile(r"\s+".join(entry))
    for line, content in _content_lines(text)[1:]:
        if not plain.fullmatch(content):
            raise InputError(f"line {line}, {shown(content)}, is no entry of its {field} matrix. Mend it.")
    with _reading(MATRIX_MARKET):
        matrix = _dense(mmread(io.BytesIO(text.encode()), spmatrix=False))
    return arrays.from_array(matrix, hints)


def read_arff(file: IO[bytes], hints: Hints) -> Contents:
    from scipy.io.arff import loadarff

    lines = _content_lines(_text(file, ARFF))
    with _reading(ARFF):
        data, attributes = loadarff(io.StringIO("".join(f"{content}\n" for _, content in lines)))
    names, kinds = attributes.names(), attributes.types()
    if not len(data):
        raise InputError("it has a header but no patterns.")
    check_size(len(data), len(data) * len(names))
    lines = lines[-len(data) :]
    for line, content in lines:  # SciPy drops the values beyond the last attribute
        if _QUOTED.sub("", content).count(",") >= len(names):
            raise InputError(f"line {line} has more than {len(names)} values. Remove the others.")

    def values(position: int) -> list[Any]:
        column = data[names[position]]
        return (column if kinds[position] == "numeric" else column.astype(str)).tolist()

    columns = Columns(names, range(len(names)))
    others = [i for i, kind in enumerate(kinds) if kind != "numeric"]
    coded = [i for i in others if kinds[i] == "nominal" and all(map(is_number, attributes[names[i]][1]))]
    entries, label = columns.entries(hints, sorted(set(others) - set(coded))), columns.label(hints)
    if hints.columns is None and (unclear := [i for i in coded if i in entries]):
        raise ask_about(columns, entries, unclear, "name classes")
    if words := [i for i in entries if i in others and i not in coded]:
        raise InputError(f"column {columns.title(words[0])} holds no numbers. Remove it from `columns`.")
    patterns = np.column_stack(
        [np.array([*map(number, values(i))], float) if i in coded else data[names[i]] for i in entries]
    )
    check_identifiers(patterns, columns, entries, hints)
    labels = None if label is None else values(label)
    if labels and "?" in labels:
        raise InputError(f"line {lines[labels.index('?')][0]} has no label. Fill it in, or remove the row.")
    return Contents(patterns, labels, columns.remarks_on(entries, label), columns.names_of(entries))


def read_workbook(file: IO[bytes], hints: Hints) -> Contents:
    """A sheet has titles, headers and notes like a text table, and is read as one. Its rows are the lines."""
    import pandas as pd

    _check_length(sum(member.file_size for member in zipfile.ZipFile(file).infolist()), WORKBOOK)
    with _reading(WORKBOOK):
        book = pd.read_excel(file, None, header=None, dtype=object, na_filter=False, engine="openpyxl")
    sheets = [name for name, sheet in book.items() if not sheet.empty] or list(book)[:1]
    if hints.array is None and len(sheets) > 1:
        raise InputError(f"it holds the sheets {listed([*map(shown, sheets)])}. Name one with `array`.")
    if (chosen := hints.array or sheets[0]) not in sheets:
        raise InputError(f"array = {shown(chosen)} is no sheet with cells. {suggestion(chosen, sheets)}")
    cells = book[chosen].map(lambda cell: " ".join(str(cell).split()))
    text = cells.to_csv(sep=";", header=False, index=False)
    contents = table.read(io.BytesIO(text.encode()), hints, delimiter=";")
    return contents._replace(remarks=[f"sheet {shown(chosen)}", *contents.remarks])


@contextmanager
def _reading(name: str) -> Iterator[None]:
    """The libraries raise errors of any class on a file that they cannot read."""
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # on styles and charts that it leaves out
            yield
    except Exception as error:
        reason = " ".join(str(error).split())[:_REASON_CHARACTERS] or "it is cut short"
        raise InputError(
            f"it is {name} that cannot be read ({reason}). Mend it, or save it as CSV."
        ) from None


def _check_length(length: int, name: str) -> None:
    if length > MAX_TEXT_BYTES:
        raise InputError(f"it is {name} of over {MAX_TEXT_BYTES:,} bytes unpacked. Save it as CSV or .npy.")


def _text(file: IO[bytes], name: str) -> str:
    data = file.read(MAX_TEXT_BYTES + 1)
    _check_length(len(data), name)
    return io.StringIO(decode(data).rstrip() + "\n", newline=None).read()


def _content_lines(text: str) -> list[tuple[int, str]]:
    """The lines that are neither blank nor % comments, each with its number."""
    lines = enumerate(map(str.strip, io.StringIO(text)), 1)
    return [(line, content) for line, content in lines if content and not content.startswith("%")]


def _dense(matrix: Any) -> np.ndarray:
    return matrix.toarray() if hasattr(matrix, "toarray") else np.asarray(matrix)
