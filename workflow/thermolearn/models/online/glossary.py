"""The symbols of Goldt & Seifert, for the report."""

from thermolearn.study.glossary import Glossary

GLOSSARY = Glossary(
    source="S. Goldt and U. Seifert, Thermodynamic efficiency of learning a rule in neural networks (2017)",
    is_paper=True,
    also_for=("single_weight", "batch", "optimal", "bridge"),
    symbols={
        "N": "the number of weights",
        "w": "the student's weights",
        "T, T_n": "the teacher's weights, and one of them",
        "σ, σ_T": "the student's label, and the true one",
        "x": "the teacher's field, whose sign is the true label",
        "k": "the stiffness of the potential that holds a weight",
        "ν, ν̃": "the learning rate, and that rate normalised for a large network",
        "ν̃_c, ν_c": "the rate above which AdaTron's weights run away",
        "τ": "the length of a ramp of the rate, or the time allowed for learning",
        "t": "time; a large network has seen Nt samples by then",
        "α": "samples per weight",
        "θ": "the temperature",
        "λ": "an eigenvalue of the inputs' covariance",
        "I_m": "I_G for the weights along one eigenvalue",
        "L": "the mean eigenvalue ⟨λ⟩",
        "F": "the algorithm: how strongly a sample pushes the weights, as a function of z",
        "z": "the student's field times the true label, which is negative where the student is wrong",
        "Q, R": "the mean square weight, and the mean product of student's and teacher's weights",
        "ρ": "their overlap, R/√Q",
        "ε": "the generalisation error",
        "I": "the information that the student's label has about the true one, in nats",
        "I_G": "the information between a weight and its teacher's, if they are jointly Gaussian",
        "ΔS": "the change in a weight's entropy",
        "ΔQ": "the total heat per weight, in kT",
        "Q_ex": "the excess heat per weight: the total, less what it costs to stay in the steady state",
        "true": "with the excess heat of the true steady state. It is this "
        "project's own result, is not peer reviewed, and assumes one sample every 1/N",
        "closure": "with the paper's excess heat (108), which takes the steady state to be Gaussian",
        "path": "with the least cost of moving a Gaussian weight along the same path in the same time",
        "Φ": "the potential of the true steady state: Q and R have the density exp(−N·Φ)",
        "Σ": "the cost, ΔS + Q_ex",
        "η, η̃": "the efficiencies I/(ΔS + ΔQ) and I/Σ",
        "η*": "the highest efficiency that the closure allows after a quench that ends at this error",
    },
)
