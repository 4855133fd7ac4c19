"""The attribute `units` must mean to UDUNITS, which netCDF readers use, what it means to us."""

import pkgutil
from importlib import import_module

from thermolearn import models
from thermolearn.core.sweep import Variable


def test_every_declared_output_is_a_pure_number_or_in_bits():
    names = (module.name for module in pkgutil.walk_packages(models.__path__, f"{models.__name__}."))
    constants = (
        one for name in names if ".figures" not in name for one in vars(import_module(name)).values()
    )
    entries = (entry for one in constants if type(one) is dict for entry in one.values())
    declared = [entry for entry in entries if type(entry) is Variable]
    assert {"kT", "nat", "nats per unit time", "bit/coupling"} <= {one.units for one in declared}
    for variable in declared:
        assert variable.attrs["units"] in ("1", "bit"), variable
        assert variable.attrs["units"] == variable.units or "(in " in variable.attrs["long_name"]
