"""The symbols of Nadal & Parga, for the report."""

from thermolearn.study.glossary import Glossary

GLOSSARY = Glossary(
    source="J.-P. Nadal and N. Parga, Duality between learning machines, Neural Computation 6 (1994)",
    is_paper=True,
    symbols={
        "N, p": "the numbers of couplings and of patterns",
        "α, α_c": "the load p/N, and the load up to which random labels can be stored",
        "Δ(N, p)": "the number of domains: regions of the couplings that give the patterns the same labels",
        "Σ C(p, k)": "a sum of binomial coefficients",
        "Δ_m": "the most domains that a machine can have",
        "d_VC": "the Vapnik–Chervonenkis dimension",
        "C, c(α)": "the capacity, the logarithm of the number of domains; and its limit per coupling",
        "C_K": "the capacity of couplings with K bits",
        "I, i(α)": "the information that the dual perceptron transmits; and its limit per input",
        "I₀": "the entropy of the source",
        "l(α)": "the log-volume per coupling of the domain of random labels",
        "S": "the binary entropy",
        "G, Γ": "the covariances of the inputs and of the couplings",
        "β": "the exponent in Γ = G^(−β)",
    },
)
