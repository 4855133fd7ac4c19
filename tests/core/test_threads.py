import os
import threading

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from thermolearn import duality
from thermolearn.core.threads import serial_blas, thread_count
from thermolearn.models.dual_perceptron.science import analysis

PATTERNS = np.random.default_rng(0).normal(size=(200, 20))


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


@pytest.mark.parametrize(("asked", "cores", "used"), [("2", 8, 2), ("64", 3, 3), (None, 5, 5)])
def test_no_more_threads_than_were_given_or_can_run(asked, cores, used, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: set(range(cores)), raising=False)
    monkeypatch.delenv("THERMOLEARN_THREADS", raising=False)
    if asked:
        monkeypatch.setenv("THERMOLEARN_THREADS", asked)
    assert thread_count() == used


def test_a_call_holds_blas_to_one_thread_and_gives_the_setting_back(monkeypatch):
    seen = []
    monkeypatch.setattr(analysis, "surprisal", lambda rows, rng: seen.append(blas_threads()) or 1.0)
    with threadpool_limits(2):
        before = blas_threads()
        duality.analyse(PATTERNS, list_domains=False, draws=2)
        assert (seen, blas_threads()) == ([{1}, {1}], before)


def test_calls_that_overlap_give_the_setting_back_once():
    with threadpool_limits(2):
        before, first, second = blas_threads(), serial_blas(), serial_blas()
        first.__enter__()
        other = threading.Thread(target=second.__enter__)
        other.start()
        other.join()
        first.__exit__(None, None, None)
        assert blas_threads() == {1}
        second.__exit__(None, None, None)
        assert blas_threads() == before
