"""What does it cost to learn to read handwritten digits?

    envs/run python config/examples/digits.py

It writes digits.npz and results/ into the current folder. Without envs/run, install scikit-learn first.
The 1,797 images of 8 × 8 pixels and their labels are from E. Alpaydin and C. Kaynak, "Optical Recognition of
Handwritten Digits", UCI Machine Learning Repository (1998), doi:10.24432/C50P49, CC BY 4.0, as scikit-learn
ships them.
"""

import numpy as np
from sklearn.datasets import load_digits

import thermolearn as tl

images, digits = load_digits(return_X_y=True)
np.savez("digits.npz", images=images, digits=digits)
study = {
    "kind": "training",
    "description": "Learning to read handwritten digits (Alpaydin & Kaynak 1998, through scikit-learn).",
    "file": "digits.npz",
    "label": "digits",
    "k": 1,
    "nu": [0.3, 1, 3, 10, 30],
    "t": {"from": 0.003, "to": 3, "points": 13, "scale": "log"},
    "runs": 16,
}
end = tl.run({"studies": {"digits": study}})["digits"]["summary"].isel(t=-1)
shown = ["test_error", "training_error", "information", "cost", "cost_se", "efficiency", "status"]
print(end[shown].reset_coords(drop=True).to_dataframe().round(3).to_string())
