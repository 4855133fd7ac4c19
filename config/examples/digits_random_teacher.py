"""A random teacher on handwritten digits, beside the theory for their spectrum.

    envs/run python config/examples/digits_random_teacher.py

The 1,797 images of 8 × 8 pixels are from E. Alpaydin and C. Kaynak, "Optical Recognition of Handwritten
Digits", UCI Machine Learning Repository (1998), doi:10.24432/C50P49, CC BY 4.0, as scikit-learn ships them.
They are the inputs only: the labels come from a random teacher, a new one in each run.
To learn the digits' own labels, run digits.py.
"""

import numpy as np
from sklearn.datasets import load_digits

import thermolearn as tl

np.save("digits.npy", load_digits().data)
study = {
    "description": "Digits labelled by a random teacher (Alpaydin & Kaynak 1998, through scikit-learn).",
    "k": 1,
    "nu": 1,
    "t": {"from": 0, "to": 8, "points": 81},
    "simulate": {"inputs": "digits.npy", "centre": True, "scale": True, "runs": 300, "t": [0.5, 1, 2, 4, 8]},
    "exact_heat": False,  # only the error is wanted
    "figures": ["error_course"],
}
runs = tl.run({"studies": {"random_teacher": study}})["random_teacher"]["ensemble"].squeeze()
print(runs[["error", "error_se", "error_theory"]].reset_coords(drop=True).to_dataframe().round(3))
