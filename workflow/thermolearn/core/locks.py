"""Locks that the system frees when their process dies, on the file systems that have them."""

import errno
from pathlib import Path

from filelock import BaseFileLock, FileLock

# How NFS, Lustre and the like say that they have no locks. 524 is Linux's own ENOTSUPP, from Cray's DVS.
_NO_LOCKS = {errno.ENOLCK, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP, 524}


def take(path: Path, seconds: float) -> BaseFileLock:
    """Wait this long for the lock, then raise `filelock.Timeout`. Without locks, `is_locked` is false."""
    # The fallback would be a lock file, which outlives a process that is killed on another host.
    lock = FileLock(path, thread_local=False, fallback_to_soft=False)
    try:
        lock.acquire(timeout=seconds)
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            raise
    return lock
