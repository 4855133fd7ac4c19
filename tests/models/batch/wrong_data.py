"""For each claim, a change to its first table that must change its verdict."""

import numpy as np

from claim_checks import scaled

WRONG = {
    "force_scaling": scaled("exponent", 2),
    "force_follows_sign": lambda table: table.assign(profile=np.sign(table.teacher_weight)),
    "batch_bound": scaled("efficiency", 20),
}
