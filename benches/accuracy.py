"""`auto` beside tuned scikit-learn models and JAX networks."""

import numpy as np
import pandas as pd
from harness import DATA, SCRATCH, have, heading, peer, row, scenario, steep
from scipy.io import arff
from sklearn import datasets

TABLES = DATA / "tabular"
PEERS = ["rff", "nystroem", "network", "boosting"]


def published_sets() -> dict[str, pd.DataFrame]:
    """The target is last."""
    california = pd.read_csv(TABLES / "california_housing.csv")
    california["median_house_value"] = california.pop("median_house_value")
    return {
        "california_housing": california,
        **{name: pd.DataFrame(arff.loadarff(TABLES / f"{name}.arff")[0]) for name in ["cpu_act", "kin8nm", "pol"]},
        "airfoil": pd.read_csv(TABLES / "airfoil_self_noise.dat", sep="\t", names=list("abcdey")),
        "concrete": pd.read_csv(TABLES / "Concrete_Data.csv").set_axis(list("abcdefghy"), axis=1),
        "winequality-red": pd.read_csv(TABLES / "winequality-red.csv", sep=";"),
    }


def other_sets() -> dict[str, pd.DataFrame]:
    """Sets that played no part in choosing `auto`'s constants."""
    rng = np.random.default_rng(1)
    steps = rng.uniform(size=(6000, 6))
    cancer = datasets.load_breast_cancer().data
    pairs = {
        "friedman2": datasets.make_friedman2(2000, noise=30, random_state=1),
        "friedman3": datasets.make_friedman3(5000, noise=0.05, random_state=1),
        "tumour-texture": (np.delete(cancer, 1, axis=1), cancer[:, 1]),
        "boxes": (
            steps,
            (steps[:, :3] > 0.4).prod(1) + (steps[:, 3] > steps[:, 4].round()) + 0.1 * rng.normal(size=6000),
        ),
    }
    return {name: pd.DataFrame(np.c_[x, y]).add_prefix("c") for name, (x, y) in pairs.items()}


def compare(sets: dict[str, pd.DataFrame]) -> None:
    heading("relative MSE", "RBFSampler", "Nystroem", "MLP", "boosting", "rflab")
    results = []
    for name, table in sets.items():
        is_test = np.arange(len(table)) % 5 == 4
        table[~is_test].to_csv(SCRATCH / "train.csv", index=False)
        table[is_test].to_csv(SCRATCH / "test.csv", index=False)
        theirs = peer("tabular", SCRATCH / "train.csv", SCRATCH / "test.csv")
        ours = scenario({"path": "train.csv", "test_path": "test.csv"}, {"method": "auto"}).trial
        results.append([theirs[key] for key in PEERS] + [[ours["test_relative_mse"], ours["seconds"]]])
        row(name, *[error for error, _ in results[-1]])
    errors, seconds = np.moveaxis(np.array(results), 2, 0)
    row("**geometric mean**", *np.exp(np.log(errors).mean(0)))
    row("seconds in all", *seconds.sum(0))


def tabular() -> None:
    if have(TABLES):
        compare(published_sets())


def unseen() -> None:
    compare(other_sets())


def targets() -> None:
    heading("`auto` on", "result", "seconds", "for scale")
    thousand_epochs = f"1,000 JAX epochs take {1000 * peer('network', 'thesis', 512)['epoch']:.1f} s"
    irrelevant = steep(10_000, 4) | {"generator": "anisotropic-sine-integral"}
    for name, data in {"the standard case": steep(10_000, 3), "a jump with three idle inputs": irrelevant}.items():
        trial = scenario(data, {"method": "auto"}).trial
        row(name, f"relative MSE {trial['test_relative_mse']:.2g}", trial["seconds"], thousand_epochs)

    def classify(name: str, data: dict[str, object], scale: str = "") -> None:
        trial = scenario(data, {"method": "auto"}).trial
        row(name, f"accuracy {trial['test_accuracy']:.2%}", trial["seconds"], scale)

    def split(train: list[str], test: list[str]) -> dict[str, object]:
        (SCRATCH / "train.csv").write_text("\n".join(train))
        (SCRATCH / "test.csv").write_text("\n".join(test))
        return {"path": "train.csv", "test_path": "test.csv"}

    if have(TABLES):
        letters = (TABLES / "letter-recognition.data").read_text().splitlines()
        classify("letter recognition", split(letters[:16_000], letters[16_000:]) | {"target": 1})
        train, test = [(TABLES / name).read_text().splitlines() for name in ["adult.data", "adult.test"]]
        classify("Adult", split(train, [line.rstrip(".") for line in test]))
    if have(DATA / "mnist"):
        epochs = 40 * peer("network", DATA / "mnist", 1024)["epoch"]
        classify("MNIST", {"path": str(DATA / "mnist")}, f"40 JAX epochs at width 1024 take {epochs:.1f} s")
