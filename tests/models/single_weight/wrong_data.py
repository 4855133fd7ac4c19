"""For each claim, a change to its first table that must change its verdict."""

from claim_checks import rotated, scaled

WRONG = {
    "single_weight_errors": rotated,
    "single_weight_heat": lambda table: table.assign(heat=table.heat / table.nu),
    "single_weight_efficiency": rotated,
    "bound_is_sharp": scaled("efficiency", 0.9),
    "single_weight_chain": scaled("weight_information", 0.1),
}
