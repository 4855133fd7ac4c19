"""For each claim, a change to its first table that must change its verdict."""

from claim_checks import scaled, shifted

WRONG = {
    "domain_count": shifted("recounted", 1),
    "vc_dimension": scaled("recounted", 0.5),
    "degenerate_patterns": shifted("enumerated_max", 1),
    "storage_capacity": scaled("alpha_c", 0.9),
    "capacity_limit": scaled("finite_capacity", 0.9),
    "stored_information": scaled("stored", 0.95),
    "translation_invariant_capacity": shifted("most", 1),
    "information_below_capacity": scaled("information", 1.5),
    "volume_limit": scaled("random_label_entropy", 1.5),
    "information_limit": scaled("information", 1.5),
    "inverse_correlations": lambda table: table.assign(information=table.information + table.exponent),
    "decoding_converges": shifted("failed", 1),
    "source_bound": shifted("least_source_gap", -0.01),
    "resource_bound": shifted("least_capacity_gap", -0.01),
    "binary_capacity": shifted("alpha_binary_capacity", 0.02),
    "sauer_bound": shifted("growth", 1),
    "perceptron_saturates": scaled("recounted", 0.99),
    "capacity_per_pattern": shifted("capacity_per_pattern", 0.5),
    "universal_curve": scaled("typical_capacity", 1.1),
}
