"""Readers and `predict`, beside pandas, NumPy, SciPy and scikit-learn."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from harness import SCRATCH, heading, least_seconds, rflab, row
from scipy.io import arff
from sklearn import datasets
from sklearn.kernel_approximation import RBFSampler
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def table(rows: int) -> pd.DataFrame:
    return pd.DataFrame(np.random.default_rng(0).standard_normal((rows, 20)).round(6)).add_prefix("x")


def write_arff(frame: pd.DataFrame, path: Path) -> None:
    attributes = "".join(f"@attribute {name} numeric\n" for name in frame)
    path.write_text(f"@relation r\n{attributes}@data\n{frame.to_csv(index=False, header=False)}")


def write_libsvm(frame: pd.DataFrame, path: Path) -> None:
    values = frame.to_numpy()
    datasets.dump_svmlight_file(values[:, :-1], values[:, -1], str(path), zero_based=False)


# File name: the most rows, the writer, and the peer's reader.
FORMATS: dict[str, tuple[int, Callable[[pd.DataFrame, Path], Any], Callable[[Path], Any]]] = {
    "t.csv": (1_000_000, lambda frame, path: frame.to_csv(path, index=False), pd.read_csv),
    "t.csv.gz": (100_000, lambda frame, path: frame.to_csv(path, index=False), pd.read_csv),
    "t.arff": (100_000, write_arff, arff.loadarff),
    "t.libsvm": (100_000, write_libsvm, lambda path: datasets.load_svmlight_file(str(path))),
    "t.xlsx": (10_000, lambda frame, path: frame.to_excel(path, index=False), pd.read_excel),
    "t.npy": (1_000_000, lambda frame, path: np.save(path, frame.to_numpy()), np.load),
}


def readers() -> None:
    """rflab's time is the whole of `rflab check`: start-up, reading, and working out the columns."""
    heading("file of 20 columns", "rows", "peer, ms", "rflab, ms", "ratio")
    for name, (most, write, read) in FORMATS.items():
        for rows in [1000, most]:
            write(table(rows), SCRATCH / name)
            (SCRATCH / "read.toml").write_text(f'[data]\npath = "{name}"\n[[model]]\nmethod = "fixed"\n')
            ours = min(rflab("check", "read.toml").seconds for _ in range(3))
            theirs = least_seconds(partial(read, SCRATCH / name))
            row(name[2:], rows, 1e3 * theirs, 1e3 * ours, theirs / ours)


def predict() -> None:
    """From a CSV file to CSV predictions, with 1,024 cosine features."""
    heading("`predict`, rows", "scikit-learn, ms", "its model alone, ms", "rflab, ms", "ratio", "rflab's peak, MB")
    train = table(5000)
    train.to_csv(SCRATCH / "train.csv", index=False)
    settings = ["model.method=fixed", "model.features=cosine", "model.width=1024"]
    rflab("fit", "train.csv", "--output", "model", *[word for setting in settings for word in ["--set", setting]])
    model = make_pipeline(StandardScaler(), RBFSampler(gamma=0.03, n_components=1024), Ridge())
    model.fit(train.iloc[:, :-1].astype(np.float32), train.iloc[:, -1])

    def whole() -> None:
        for chunk in pd.read_csv(SCRATCH / "new.csv", dtype=np.float32, chunksize=20_000):
            pd.Series(model.predict(chunk)).to_csv(SCRATCH / "theirs.csv", index=False, mode="a")

    def alone(frame: pd.DataFrame) -> None:
        for start in range(0, len(frame), 20_000):
            model.predict(frame[start : start + 20_000])

    for rows in [1000, 1_000_000]:
        new = table(rows).iloc[:, :-1]
        new.to_csv(SCRATCH / "new.csv", index=False)
        ours = min((rflab("predict", "model", "new.csv") for _ in range(3)), key=lambda done: done.seconds)
        theirs, inner = least_seconds(whole, 2), least_seconds(partial(alone, new.astype(np.float32)), 2)
        row(rows, 1e3 * theirs, 1e3 * inner, 1e3 * ours.seconds, theirs / ours.seconds, ours.peak_megabytes)
