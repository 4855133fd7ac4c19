"""For each claim, a change to its first table that must change its verdict."""

import numpy as np
import xarray as xr

from claim_checks import reversed_along, rotated, scaled, shifted


def steady_at_chance(table):
    return table.assign(error=table.error * 0 + 0.5, status=xr.full_like(table.status, "steady"))


WRONG = {
    "theory_matches_simulation": shifted("error", 0.02),
    "hebbian_average": scaled("R", np.sqrt(2 / np.pi)),
    "self_averaging": scaled("error_exponent", 2),
    "hebbian_is_slowest": rotated,
    "hebbian_error_is_lowest": rotated,
    "errors_fall": reversed_along("nu"),
    "noise_free_decay": rotated,
    "annealed_perceptron": reversed_along("anneal"),
    "critical_rate": scaled("nu_critical", 1.1),
    "sign_of_expansion": lambda table: table.assign(aligned_is_stable=~table.aligned_is_stable),
    "fixed_point_at_chance": steady_at_chance,
    "non_uniform_inputs": scaled("error", 0.9),
    "highest_efficiency": scaled("efficiency_closure", 1.2),
    "hebbian_symmetry": rotated,
    "others_asymmetry": rotated,
    "information_ratio": scaled("information", 1.01),
    "information_ratio_range": scaled("information", 0.9),
    "half_the_cost": scaled("weight_information", 0.8),
    "efficiency_collapses": scaled("efficiency_closure", 0.01),
    "stiffness_smooths": reversed_along("k"),
    "second_bound": scaled("efficiency_closure", 6),
    "second_bound_at_all_times": shifted("excess_heat_closure", 30),
    "highest_efficiency_exact": scaled("efficiency", 1.2),
    "hebbian_symmetry_exact": lambda table: table.assign(efficiency=table.efficiency * table.k),
    "others_asymmetry_exact": rotated,
    "half_the_cost_exact": scaled("excess_heat", 2),
    "second_bound_exact": scaled("efficiency", 6),
    "second_bound_at_all_times_exact": lambda table: table.assign(excess_heat=table.excess_heat_closure),
    "ranking_exact": lambda table: table.assign(efficiency=table.efficiency_closure),
    "first_bound": shifted("total_efficiency", 1),
    "heat_diverges": lambda table: table.assign(heat=table.heat / table.n),
}
