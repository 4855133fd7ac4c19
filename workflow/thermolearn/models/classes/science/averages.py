"""The averages over the inputs that close the equations of motion of C classes.

The n = C − 1 modes that learn share one Q and one R. With V = Q − R² and the force δ = onehot(label) − p,

    Ṙ = νh/n − κR,      V̇ = 2D − 2κV,      κ = k + νG/n,      D = θ + ν²⟨|δ|²⟩/(2n).

These are the binary equations of `online/theory/motion.py`, with m = h/n, d = −G/n and c = ⟨|δ|²⟩/n. Here

    G = ⟨Σ_c ∂p_c/∂y_c⟩,      ⟨|δ|²⟩ = 2·[λ(1 − A) + flip] − (1 − B),      λ = 1 − flip·C/n,

where A is the mean p of the clean label and B = ⟨|p|²⟩. The drive h is λ times the mean maximum of C normal
numbers for a teacher, and √snr·(1 − A − flip) for clusters.
"""

import math

from thermolearn.models.classes.parameters import Task
from thermolearn.models.classes.science import argmax, errors, maximum


def averages(task: Task, Q: float, u: float) -> tuple[float, float, float]:
    """(m, d, c) at the size Q and the overlap u = R/√V."""
    C, n = task.classes, task.modes
    missed, G, spread = of_prediction(task, Q, u)
    lam = 1 - task.flip * C / n
    h = lam * maximum.mean(C) if task.snr is None else math.sqrt(task.snr) * (missed - task.flip)
    return h / n, -G / n, (2 * (lam * missed + task.flip) - spread) / n


def of_prediction(task: Task, Q: float, u: float) -> tuple[float, float, float]:
    """1 − A, G and 1 − B. A student's field has the width √Q, and the part √V = √Q·sine of it is noise."""
    C, width, sine = task.classes, math.sqrt(Q), 1 / math.hypot(1, u)
    if task.algorithm == "hebbian":
        return 1 - 1 / C, 0.0, 1 - 1 / C
    if task.algorithm == "perceptron":  # by Stein's lemma, G·√Q is the winner's mean noise
        if task.snr is None:
            return errors.of_teacher(C, u)[0], maximum.mean(C) / width, 0.0
        error, winner = errors.of_clusters(C, math.sqrt(task.snr) * u * sine)
        return error, winner / width, 0.0
    R = width * u * sine
    if task.snr is None:
        missed = argmax.teacher_missed(C, R, argmax.Noise(width * sine, C, gumbel=True))
        G = argmax.ties(C, width)
    else:
        lead = math.sqrt(task.snr) * R
        missed, G = argmax.cluster_missed_and_ties(C, lead, argmax.Noise(width, C, gumbel=True))
    return missed, G, G  # softmax has ∂p_c/∂y_c = p_c·(1 − p_c)
