"""The symbols of Goldt & Seifert, and the statuses of online learning, for the report."""

from thermolearn.study.glossary import Glossary

GLOSSARY = Glossary(
    source="S. Goldt and U. Seifert, Thermodynamic efficiency of learning a rule in neural networks (2017)",
    symbols={
        "N": "the number of weights",
        "w": "the student's weights",
        "T, T_n": "the teacher's weights, and one of them",
        "σ, σ_T": "the student's label, and the true one",
        "x": "the teacher's field, whose sign is the true label",
        "k": "the stiffness of the potential that holds a weight",
        "ν, ν̃": "the learning rate, and that rate normalised for a large network",
        "ν̃_c, ν_c": "the rate above which AdaTron's weights run away",
        "τ": "the length of a ramp of the rate",
        "t": "time; a large network has seen Nt samples by then",
        "α": "samples per weight",
        "θ": "the temperature",
        "λ": "an eigenvalue of the inputs' covariance",
        "I_m": "I_G for the weights along one eigenvalue",
        "L": "the mean eigenvalue ⟨λ⟩",
        "F": "the algorithm: how strongly a sample pushes the weights",
        "Q, R": "the mean square weight, and the mean product of student's and teacher's weights",
        "ρ": "their overlap, R/√Q",
        "ε": "the generalisation error",
        "I": "the information that the student's label has about the true one, in nats",
        "I_G": "the information between a weight and its teacher's, if they are jointly Gaussian",
        "ΔS": "the change in a weight's entropy",
        "ΔQ": "the total heat per weight, in kT",
        "Q_ex": "the excess heat per weight: the total, less what it costs to stay in the steady state",
        "Φ": "the potential of the true steady state: Q and R have the density exp(−N·Φ)",
        "Σ": "the cost, ΔS + Q_ex",
        "η, η̃": "the efficiencies I/(ΔS + ΔQ) and I/Σ",
    },
    flags={
        "runaway": "The weights have no steady state, or left the range of floating point.",
        "multistable": "There are several stable states. The one reached from the start is given.",
        "crosses_critical": "The schedule passes rates with no steady state, and so has no excess heat.",
        "unconverged": "A solver failed, or the value would not keep its digits. Do not use the cell.",
        "undefined": "The algorithm's F was not a number.",
        "closure fails": "The Gaussian closure behind the excess heat breaks the second law.",
        "exact: unconverged": "The least action behind the exact heat was not found to full precision, so "
        "none is given. The paper's variables are valid.",
        "exact: paths_disagree": "Different starting paths led to different least actions, so no exact heat "
        "is given. The paper's variables are valid.",
        "exact: not_built: drift": "The exact heat is not available for a teacher that drifts.",
        "exact: not_built: jump in Q": "The exact heat needs a formula without steep steps in Q.",
        "exact: not_built: narrow window in Q": "The exact heat needs a formula whose switches in Q lie far "
        "apart.",
        "exact: no_cost": "The exact cost passes through 0, so there is no exact efficiency.",
        "exact: multistable": "The schedule passes rates with several stable states, which the exact heat "
        "does not cover.",
        "exact: crosses_critical": "The schedule passes rates with no steady state.",
        "bound fails": "I > I_G. Structured inputs allow it, since they lie outside the paper's assumptions.",
        "zero_temperature": "At temperature 0 there is no heat in kT, and no efficiency. The error is valid.",
        "no_potential": "At k = 0 there is no equilibrium, and so no excess heat and no efficiency.",
        "no_cost": "From a start with some overlap the cost passes through 0, so there is no efficiency.",
        "vanished": "Without noise the weights shrank out of the range of floating point.",
    },
)
