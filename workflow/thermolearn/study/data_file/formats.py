"""Tell a file's format from its first bytes, and hand the file to that format's reader.

Only a file that announces no format is taken for a plain table. The header of another format would pass for
titles there, and its indices or its further arrays for patterns.
"""

import re
import zipfile
from typing import IO

from thermolearn.core.errors import InputError, shown
from thermolearn.core.text import decode
from thermolearn.study.data_file import arrays, libraries, table
from thermolearn.study.data_file.hints import Contents, Hints
from thermolearn.study.data_file.libraries import ARFF, MATLAB, MATRIX_MARKET, WORKBOOK

_START_BYTES = 200_000  # a format may announce itself below long comments
_TABLE, _ARRAY, _NPZ, _ZIP = "a text table", "a .npy or IDX file", "a .npz archive", "a zip archive"
_READERS = {
    _TABLE: table.read,
    _ARRAY: arrays.read,
    _NPZ: arrays.read_npz,
    MATLAB: libraries.read_matlab,
    MATRIX_MARKET: libraries.read_matrix_market,
    ARFF: libraries.read_arff,
    WORKBOOK: libraries.read_workbook,
}
_BINARY_STARTS = {
    _ARRAY: rb"\x93NUMPY|" + arrays.IDX_START,
    _ZIP: rb"PK\x03\x04",
    "a MATLAB file of version 7.3": rb"MATLAB 7\.3 MAT-file",
    MATLAB: rb"MATLAB 5\.0 MAT-file",
    "an HDF5 or netCDF file": rb"\x89HDF|CDF[\x01\x02\x05]",
    "a Parquet or Arrow file": rb"PAR1\x15|ARROW1\0|FEA1\0",
    "an .xls or encrypted Office file": rb"\xd0\xcf\x11\xe0",
    "a Python pickle": rb"\x80[\x02-\x05]",
    "an R data file": rb"RD[AX][23]\n|X\n\0\0\0|A\n[23]\n\d{6}\n\d{6}\n",
    "an SQLite database": rb"SQLite format 3",
    "a FITS file": rb"SIMPLE  = ",
    "a picture": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*",
    "a PDF or PostScript document": rb"%PDF-|%!PS",
    "a bzip2, xz, Zstandard or 7z archive": rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf",
    "a tar archive": rb"(?s:.{257})ustar[\0 ]",
}
_ZIP_MEMBERS = {WORKBOOK: r"xl/workbook\.xml", _NPZ: r".*\.npy", "an OpenDocument file": r"content\.xml"}
_COMMENTS = r"(?:[#%].*\n\s*)*?"
_ANY_LINES = r"(?:.*\n)*?[ \t]*"  # a title above a banner does not make the file a plain table
_TEXT_STARTS = {
    MATRIX_MARKET: rf"(?i){_ANY_LINES}%%? ?MatrixMarket",
    ARFF: rf"(?i){_ANY_LINES}@relation\s",
    "a file in Octave's text format": rf"{_COMMENTS}# name: .*\n# type: ",
    "a Grace (.xvg) or .ts file": rf"{_COMMENTS}@ *(title|version|xaxis|with|problemName)\s",
    "a LIBSVM file": rf"{_COMMENTS}[-+.\d]+( qid:\d+)?( +\d+:[-+.\deE]+){{2,}}\s",
    "JSON, or another list in brackets": r"""[\[{]\s*[-\[{"'\d]""",
    "an XML or HTML document": r"(?i)<(\?xml|!doctype|html|table|stata_dta)\b",
    "a YAML or ECSV file": r"(# )?%(YAML|ECSV)",
    "a Netpbm picture": rf"P[1-6]\s*\n{_COMMENTS}\d+\s+\d+\s",
    "a mesh or a point cloud": r"ply\s+format |C?N?OFF\s+\d+ \d+ \d+\s|\$MeshFormat|# (vtk DataFile|\.PCD )",
    "an Esri grid": r"(?i)ncols\s+\d+\s+nrows\s",
    "an NRRD file": r"NRRD000\d",
    "a JCAMP-DX file": r"##TITLE=",
    "a LAMMPS dump": r"ITEM: (TIME|UNITS)",
    "a Tecplot file": rf"(?i){_COMMENTS}(TITLE *=.*\n\s*)?VARIABLES *=",
    "a Pajek network": rf"(?i){_COMMENTS}\*(vertices|network)\s",
}
_OTHER_BANNER = re.compile(r"%%[A-Za-z]\S*")


def read(file: IO[bytes], hints: Hints) -> Contents:
    name = _format_of(file)
    if name not in _READERS:
        raise InputError(f"it is {name}, which is not read. Save the patterns as CSV or .npy.")
    if hints.array and name not in (_NPZ, MATLAB, WORKBOOK):
        raise InputError(f"it is {name}, so array = {shown(hints.array)} names nothing. Remove that key.")
    return _READERS[name](file, hints)


def read_labels(file: IO[bytes]) -> tuple[list, list[str]]:
    """The labels in a file of their own, and remarks on how they were read."""
    name = _format_of(file)
    if name == _TABLE:
        return table.read_labels(file)
    if name != _ARRAY:
        raise InputError(f"it is {name}. Save the labels as .npy, or as text with one a line.")
    return arrays.as_labels(arrays.load(file)), []


def _format_of(file: IO[bytes]) -> str:
    start = file.read(_START_BYTES)
    name = next((name for name, pattern in _BINARY_STARTS.items() if re.match(pattern, start)), None)
    if name == _ZIP:
        members = zipfile.ZipFile(file).namelist()
        held = (name for name, own in _ZIP_MEMBERS.items() if any(re.fullmatch(own, m) for m in members))
        name = next(held, _ZIP)
    file.seek(0)
    return name or _text_format(re.sub(r"\r\n?", "\n", decode(start)).lstrip())


def _text_format(start: str) -> str:
    for name, pattern in _TEXT_STARTS.items():
        if re.match(pattern, start):
            return name
    banner = _OTHER_BANNER.match(start)
    return f"in the format {shown(banner[0])}" if banner else _TABLE
