"""Time the online simulator against its baselines on one core, for docs/performance.md.

    envs/run python benchmarks/simulation.py

The JAX column needs the `benchmark` extra. The exit status is 1 if a ratio misses its target.
"""

import os

os.environ |= dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "THERMOLEARN_THREADS", "TQDM_DISABLE"), "1"
)
if hasattr(os, "sched_setaffinity"):  # JAX has no other switch for its threads
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

import importlib.util
import math
import sys
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import llvmlite.binding as llvm
import numba
import numpy as np

import thermolearn as tl
from thermolearn.core.simd import add_signed, load, store, total, zero, zeros

ROUNDS = 6
SIZES = (1_000, 10_000, 100_000)
K = NU = 1.0
NAMED = {
    "hebbian": lambda z: 1.0,
    "perceptron": lambda z: 1.0 * (z < 0),
    "adatron": lambda z: -z * (z < 0),
}
IN_Z, READS_Q = "1 / (1 + exp(z))", "exp(-z**2 / (2*Q))"
FORMULAS = {IN_Z: lambda z: 1 / (1 + math.exp(z)), READS_Q: lambda z: math.exp(-z * z / 2)}


class Work(NamedTuple):
    """All calls last about as long, since a best time favours the shorter one."""

    call: Callable[[], Any]
    steps: int
    library: bool = False  # if so, the time of an empty call is taken off


def constants(n: int) -> tuple[float, float, float]:
    return math.exp(-K / n), math.sqrt(-math.expm1(-2 * K / n) / K), -n * math.expm1(-K / n) / K


def numpy_step(F: Callable[[float], float], n: int) -> Work:
    """The plain step and its work, with care: in place, inputs from raw bits, and no update where g = 0."""
    rng, (a, s, c), steps = np.random.default_rng(0), constants(n), 10_000_000 // (n + 500)
    T, w, noise, xi = rng.standard_normal((4, n))
    unit, words = n**-0.5, -(-n // 64)

    def call(w: np.ndarray = w, noise: np.ndarray = noise, xi: np.ndarray = xi) -> float:
        work = 0.0
        for _ in range(steps):
            bits = np.unpackbits(rng.bit_generator.random_raw(words).view(np.uint8), count=n)
            np.subtract(0.5, bits, out=xi)  # ξ/2
            sigma = math.copysign(1, xi.dot(T))
            y = 2 * unit * float(xi.dot(w))
            g = NU * sigma * F(sigma * y)
            rng.standard_normal(out=noise)
            noise *= s
            w *= a
            w += noise
            if g:
                xi *= 2 * unit * c * g
                w += xi
                work += float(xi.dot(w)) / c - g * y
        return work

    return Work(call, steps)


def jax_scan(F: Callable[[Any], Any], n: int) -> Work:
    """The same step as a jitted scan, in float32 and without the work."""
    import jax
    import jax.numpy as jnp

    (a, s, c), steps = constants(n), 4_000_000 // n
    T, w = jax.random.normal(jax.random.key(0), (2, n))

    def step(w: Any, keys: Any) -> tuple[Any, None]:
        bits = jnp.unpackbits(jax.random.bits(keys[0], (-(-n // 32),), jnp.uint32).view(jnp.uint8), count=n)
        e = (1 - 2.0 * bits) * n**-0.5
        sigma = jnp.sign(e @ T)
        g = NU * sigma * F(sigma * (e @ w))
        return a * w + c * g * e + s * jax.random.normal(keys[1], (n,)), None

    scan = jax.jit(lambda w, key: jax.lax.scan(step, w, jax.random.split(key, (steps, 2)))[0])
    return Work(lambda: scan(w, jax.random.key(1)).block_until_ready(), steps)


@numba.njit
def _passes(e: np.ndarray, T: np.ndarray, w: np.ndarray, steps: int) -> None:
    g = 0.0
    for _ in range(steps):
        x = y = zero(np.float32, 32)
        for i in range(0, w.size, 32):
            ei = load(e, i, 32)
            wi = add_signed(ei, g, load(w, i, 32))
            x, y = add_signed(ei, load(T, i, 32), x), add_signed(ei, wi, y)
            store(w, i, wi)
        g = math.copysign(1e-3, total(x) - total(y))


def floor(n: int) -> Work:
    """No random numbers at all: an update and two dot products in one float32 pass, with a stored input."""
    e, T, w = (zeros(-(-n // 32) * 32, np.float32) for _ in range(3))
    e[:n], T[:n], w[:n] = np.sign(np.random.default_rng(0).standard_normal((3, n)))
    steps = 200_000_000 // n
    return Work(lambda: _passes(e, T, w, steps), steps)


def simulator(algorithm: str, n: int, **options: Any) -> Work:
    given = algorithm if algorithm in NAMED else tl.Algorithm.from_formula(algorithm)
    steps = max(2_000, 1_000_000_000 // (n + 500))
    return Work(lambda: tl.simulate(given, K, NU, steps / n, n, **options), steps, library=True)


def gaussian(n: int) -> Work:
    return Work(lambda: tl.simulate_gaussian("hebbian", K, NU, 10**6 / n, n), 10**6, library=True)


def empty_call() -> Work:
    """The checks and the dataset of a library call. The baselines have no such set-up in their times."""
    return Work(lambda: tl.simulate("hebbian", K, NU, 0, 10), 1)


def nanoseconds(works: dict[Any, Work], rounds: int = ROUNDS) -> dict[Any, float]:
    """The best processor time of a step. The calls take turns, so that a busy spell hits all alike."""
    works = works | {"empty": empty_call()}
    best = dict.fromkeys(works, math.inf)
    for _ in range(rounds):  # the first also compiles
        for name, (call, _, _) in works.items():
            start = time.process_time()
            call()
            best[name] = min(best[name], (time.process_time() - start) * 1e9)
    return {
        name: (best[name] - library * best["empty"]) / steps for name, (_, steps, library) in works.items()
    }


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def header(*titles: str) -> None:
    print()
    row(*titles)
    print("|---" * len(titles) + "|")


def speed() -> list[str]:
    """Print the ratios, and return the targets that were missed."""
    missed, has_jax = [], importlib.util.find_spec("jax") is not None
    header("N", "F", "ns per weight", "NumPy, ns", "× NumPy", "× JAX", "time ÷ floor")
    for n in SIZES:
        algorithms = NAMED | (FORMULAS if n == 10_000 else {})
        works: dict[Any, Work] = {"floor": floor(n)}
        for name, F in algorithms.items():
            works |= {name: simulator(name, n), (name, "numpy"): numpy_step(F, n)}
            if has_jax and name in NAMED:
                works[name, "jax"] = jax_scan(F, n)
        ns = nanoseconds(works)
        for name in algorithms:
            over_numpy, over_jax = ns[name, "numpy"] / ns[name], ns.get((name, "jax"), math.nan) / ns[name]
            times = f"{ns[name] / n:.3f}", f"{ns[name, 'numpy'] / n:.1f}"
            ratios = (
                f"{over_numpy:.0f}",
                f"{over_jax:.0f}".replace("nan", "–"),
                f"{ns[name] / ns['floor']:.1f}",
            )
            row(f"{n:,}", name if name in NAMED else f"`{name}`", *times, *ratios)
            if over_numpy < (target := 15 if name == READS_Q else 100 if n == 1_000 else 50):
                missed.append(f"{name} at N = {n:,}: {target} × NumPy")
            if n > 1_000 and over_jax < 50:
                missed.append(f"{name} at N = {n:,}: 50 × JAX")
        if IN_Z in ns and ns[IN_Z] > 1.5 * min(ns[name] for name in NAMED):
            missed.append("a formula in z: within 1.5 × the time of each named algorithm")
    return missed


def scaling() -> None:
    header("N", "ns per weight", "with drift", "peak memory, MB", "Gaussian inputs, ns per step")
    for n in (*SIZES, 1_000_000):
        works = {"plain": simulator("hebbian", n), "drift": simulator("hebbian", n, drift=0.5)}
        ns = nanoseconds(works | {"gaussian": gaussian(n)}, rounds=3)
        tracemalloc.start()
        works["plain"].call()
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        row(
            f"{n:,}",
            f"{ns['plain'] / n:.3f}",
            f"{ns['drift'] / n:.3f}",
            f"{peak:.2f}",
            f"{ns['gaussian']:.0f}",
        )
    row(
        f"{10**7:,}", "–", "–", "–", f"{nanoseconds({'gaussian': gaussian(10**7)}, rounds=3)['gaussian']:.0f}"
    )


def batches(n: int = 1_000) -> None:
    """A sample costs most where batches leave a block half empty, and least in batches of many blocks."""
    header("batch size", "ns per weight and sample")
    samples = 500_000_000 // n
    for B in 1, 3, 9, 16, 17, 100:
        call = partial(tl.simulate, "hebbian", K, NU, samples / (B * n), n, batch_size=B)
        row(str(B), f"{nanoseconds({B: Work(call, samples, library=True)}, rounds=3)[B] / n:.2f}")


if __name__ == "__main__":
    features = llvm.get_host_cpu_features()
    vectors = ", ".join(name for name in ("avx2", "avx512f", "neon") if features.get(name))
    print(
        f"{llvm.get_host_cpu_name()} ({vectors}), one core; NumPy {np.__version__}, Numba {numba.__version__}"
    )
    missed = speed()
    scaling()
    batches()
    print(f"\nAn empty call takes {nanoseconds({})['empty'] / 1e6:.0f} ms, which the tables leave out.")
    print("\n" + ("\n".join(f"Missed: {target}" for target in missed) or "Every measured target is met."))
    sys.exit(bool(missed))
