"""Every word that a table's `status` can hold, with its meaning, and the exception of a solver that fails.

Stored tables hold these words, so their spelling never changes.
"""

STEADY = "steady"
OK = "ok"
SOLVED = "solved"
TUNED = "tuned"
BEST_FOUND = "best_found"
PLAIN = (STEADY, OK, SOLVED, TUNED, BEST_FOUND)  # the cell is in order

MULTISTABLE = "multistable"
SADDLE = "saddle"
MARGINAL = "marginal"
RUNAWAY = "runaway"
VANISHED = "vanished"
LEARNT = "learnt"
UNCONFINED = "unconfined"
SINGULAR = "singular"
UNDEFINED = "undefined"
REPLICA_UNSTABLE = "replica_unstable"

CROSSES_CRITICAL = "crosses_critical"
NO_POTENTIAL = "no_potential"
ZERO_TEMPERATURE = "zero_temperature"
NO_COST = "no_cost"
NO_GAIN = "no_gain"
COUNTED_THE_START = "counted_the_start"
CLOSURE_FAILS = "closure_fails"
BOUND_FAILS = "bound_fails"

UNCONVERGED = "unconverged"
UNRESOLVED = "unresolved"
COARSE = "coarse"
APPROXIMATE = "approximate"
UNDERSAMPLED = "undersampled"
PATHS_DISAGREE = "paths_disagree"
NOT_BUILT_FOR_DRIFT = "not_built: drift"
NOT_BUILT_FOR_HIDDEN_UNITS = "not_built: hidden units"
NOT_BUILT_FOR_JUMP = "not_built: jump in Q"
NOT_BUILT_FOR_WINDOW = "not_built: narrow window in Q"

UNREACHABLE = "unreachable"
ON_EDGE = "on_edge"
GAVE_UP = "gave_up"
SEVERAL_RATES = "several_rates"
UNSETTLED = "unsettled"

MEANINGS = {
    STEADY: "The weights reach a stable steady state.",
    OK: "The run or the solution is in order.",
    SOLVED: "The true heat was found.",
    TUNED: "Exactly one rate gives the required error.",
    BEST_FOUND: "The search ended on a best candidate inside its ranges.",
    MULTISTABLE: "There are several stable states. The one reached from the start is given. There is no "
    "true heat then, nor for a schedule that passes such rates.",
    SADDLE: "The path ends on an unstable state, such as a plateau. A finite network would leave it.",
    MARGINAL: "The final state relaxes too slowly to tell whether it is stable.",
    RUNAWAY: "The weights grow without bound, so they have no steady state. A simulation shows this only "
    "once its numbers overflow.",
    VANISHED: "Without noise the weights shrank out of the range of floating point.",
    LEARNT: "The error has fallen below 10⁻⁹ on its way to 0. The values are those of the limit.",
    UNCONFINED: "The learning force overcomes the potential, so a single weight has no equilibrium.",
    SINGULAR: "The algorithm's F cannot be integrated to a potential for a single weight.",
    UNDEFINED: "The algorithm's F was not a number.",
    REPLICA_UNSTABLE: "The theory assumes replica symmetry, which fails here. So its values are approximate.",
    CROSSES_CRITICAL: "The schedule passes rates with no steady state, and so has no excess heat.",
    NO_POTENTIAL: "At k = 0 there is no equilibrium, and so no excess heat and no efficiency.",
    ZERO_TEMPERATURE: "At temperature 0 there is no heat in kT, and no efficiency. The error is valid.",
    NO_COST: "After a start with some overlap the cost is not positive, so there is no efficiency.",
    NO_GAIN: "The student knows no more than at its start, so there is no efficiency.",
    COUNTED_THE_START: "The efficiency in this table of format 1 counted what the student knew at its start, "
    "and the table holds too little to convert it.",
    CLOSURE_FAILS: "The Gaussian closure breaks the second law: in this cell, or in a search for every "
    "candidate that reached the required error.",
    BOUND_FAILS: "The information I exceeds the weights' information I_G. Structured inputs allow that, "
    "since they lie outside the paper's assumptions.",
    UNCONVERGED: "A solver failed, or rounding would spoil the value. Do not use the cell.",
    UNRESOLVED: "A value cannot be told from its own error: the noise of the runs, or the solver's grid "
    "and rounding. In a simulation, use more runs.",
    COARSE: "The time step is long enough to bias the cell.",
    APPROXIMATE: "A volume or an information comes from an approximation, expectation propagation. No "
    "standard error covers its bias.",
    UNDERSAMPLED: "The average depends on trajectories that are too rare to be among those simulated.",
    PATHS_DISAGREE: "Different starting paths led to different least actions, so no true heat is given.",
    NOT_BUILT_FOR_DRIFT: "The true heat is not available for a drifting teacher and a spectrum at once.",
    NOT_BUILT_FOR_HIDDEN_UNITS: "Of all committees, only linear regression has the true heat.",
    NOT_BUILT_FOR_JUMP: "The true heat needs a formula without steep steps in Q.",
    NOT_BUILT_FOR_WINDOW: "The true heat needs a formula whose switches in Q lie far apart.",
    UNREACHABLE: "No rate, and nothing within a search's ranges, reaches the required error.",
    ON_EDGE: "The best found lies at an end of a searched range, or at the highest rate allowed. A wider "
    "range may hold a better one.",
    GAVE_UP: "The search stopped before it had converged. The values are right for its best candidate, but a "
    "better one may lie close by.",
    SEVERAL_RATES: "More than one rate gives this error. The most efficient is nu, the next other_nu.",
    UNSETTLED: "At some recorded time the theory has not yet reached its steady state.",
}


class SolverError(ArithmeticError):
    """A solver cannot give a cell's value. Its caller catches this, and stores `status` with NaN."""

    def __init__(self, status: str = UNCONVERGED) -> None:
        super().__init__(status)
        self.status = status
