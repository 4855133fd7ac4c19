"""Share a job's pieces among the cores that it was given."""

import os
from collections.abc import Callable, Sequence
from typing import TypeVar

Piece = TypeVar("Piece")
_MOST_PIECES = 256  # a piece's number is one byte


def attempt_in_parallel(do: Callable[[Piece], object], pieces: Sequence[Piece], processes: int) -> None:
    """Call `do` on each piece, here and in copies of this process. It must leave its result on disk.

    A copy that fails just ends, so the caller looks for the results and does again what is missing.
    """
    queue, entrance = os.pipe()
    os.write(entrance, bytes(range(min(len(pieces), _MOST_PIECES))))
    os.close(entrance)

    def work() -> None:
        while number := os.read(queue, 1):
            do(pieces[number[0]])

    copies = []
    try:
        for _ in range(min(processes, len(pieces)) - 1):
            if copy := os.fork():
                copies.append(copy)
                continue
            try:
                work()
            finally:
                os._exit(0)
        work()
    finally:
        os.read(queue, _MOST_PIECES)  # after an error here, the copies start nothing new
        os.close(queue)
        for copy in copies:
            os.waitpid(copy, 0)
