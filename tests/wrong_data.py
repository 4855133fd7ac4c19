"""For each claim, a change to its first table that must change its verdict."""

import numpy as np
import xarray as xr


def scaled(name, factor):
    return lambda table: table.assign({name: table[name] * factor})


def shifted(name, amount):
    return lambda table: table.assign({name: table[name] + amount})


def reversed_along(dim):
    return lambda table: table.isel({dim: slice(None, None, -1)}).assign_coords({dim: table[dim]})


def rotated(table):
    """Each algorithm gets the next one's results."""
    return table.roll(algorithm=-1)


def steady_at_chance(table):
    return table.assign(error=table.error * 0 + 0.5, status=xr.full_like(table.status, "steady"))


WRONG = {
    "single_weight_errors": rotated,
    "single_weight_heat": lambda table: table.assign(heat=table.heat / table.nu),
    "single_weight_efficiency": rotated,
    "bound_is_sharp": scaled("efficiency", 0.9),
    "single_weight_chain": scaled("weight_information", 0.1),
    "force_scaling": scaled("exponent", 2),
    "force_follows_sign": lambda table: table.assign(profile=np.sign(table.teacher_weight)),
    "batch_bound": scaled("efficiency", 20),
    "theory_matches_simulation": shifted("error", 0.02),
    "hebbian_average": scaled("R", np.sqrt(2 / np.pi)),
    "self_averaging": scaled("error_exponent", 2),
    "hebbian_is_slowest": rotated,
    "hebbian_error_is_lowest": rotated,
    "errors_fall": reversed_along("nu"),
    "critical_rate": scaled("nu_critical", 1.1),
    "sign_of_expansion": lambda table: table.assign(aligned_is_stable=~table.aligned_is_stable),
    "fixed_point_at_chance": steady_at_chance,
    "highest_efficiency": scaled("efficiency", 1.2),
    "hebbian_symmetry": rotated,
    "others_asymmetry": rotated,
    "information_ratio": scaled("information", 1.01),
    "information_ratio_range": scaled("information", 0.9),
    "half_the_cost": scaled("weight_information", 0.8),
    "efficiency_collapses": shifted("efficiency", 0.1),
    "stiffness_smooths": reversed_along("k"),
    "second_bound": scaled("efficiency", 6),
    "second_bound_at_all_times": shifted("excess_heat", 30),
    "first_bound": shifted("total_efficiency", 1),
    "heat_diverges": lambda table: table.assign(heat=table.heat / table.n),
    "domain_count": shifted("enumerated_max", 1),
    "vc_dimension": scaled("enumerated_max", 0.5),
    "degenerate_patterns": shifted("enumerated_max", 1),
    "storage_capacity": scaled("alpha_c", 0.9),
    "capacity_limit": scaled("finite_capacity", 0.9),
    "information_below_capacity": scaled("information", 1.01),
    "volume_limit": scaled("random_label_entropy", 1.5),
    "information_limit": scaled("information", 1.5),
    "inverse_correlations": lambda table: table.assign(information=table.information + table.exponent),
    "decoding_converges": shifted("failed", 1),
    "source_bound": shifted("least_source_gap", -0.01),
    "resource_bound": shifted("least_capacity_gap", -0.01),
    "binary_capacity": shifted("alpha_binary_capacity", 0.02),
    "sauer_bound": shifted("growth", 1),
    "perceptron_saturates": scaled("enumerated_max", 0.99),
    "capacity_per_pattern": shifted("capacity_per_pattern", 0.5),
    "universal_curve": scaled("typical_capacity", 1.1),
}
