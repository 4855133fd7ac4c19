import pytest

from thermolearn.core.text import decode

WESTERN = ["", "1", "é", "°C: 2", "größe,y\r\n1,2\r\n", "µm;€", "“a”"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_byte_order_mark_decides(encoding):
    for text in [*WESTERN[1:], "−1", "ν: 2"]:
        assert decode(f"\ufeff{text}".encode(encoding)) == text


def test_the_shortest_files_without_a_mark():
    for text in [*WESTERN, "−1", "ν: 2"]:
        assert decode(text.encode()) == text
    for text in WESTERN:
        assert decode(text.encode("cp1252")) == text
