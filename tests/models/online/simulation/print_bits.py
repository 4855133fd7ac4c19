"""Print digests of runs that pass through every branch of both simulators."""

import hashlib

import thermolearn as tl


def digests():
    found = []
    for simulate in tl.simulate, tl.simulate_gaussian:
        others = {"ramp": 0.3, "anneal": 0.7, "flip": 0.1, "field_noise": 0.5, "drift": 0.5}
        for options in {}, others | {"batch_size": [1, 7]}:
            algorithms = ["hebbian", "perceptron", "adatron"]
            result = simulate(algorithms, 0.3, 1.5, [0, 0.33, 1], [13, 2500], runs=2, seed=7, **options)
            result["error"] = result.error.astype("float32")  # the last bit of arccos is the platform's
            values = result[["Q", "R", "error", "heat"]].to_dataarray().values
            found.append(hashlib.sha256(values.tobytes()).hexdigest()[:16])
    return found


if __name__ == "__main__":
    print(*digests())
