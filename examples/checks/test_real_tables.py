"""Tables as they were published, beside a scikit-learn pipeline on columns that a script has cleaned."""

import random
from pathlib import Path

import pytest
from smo_tools import cli

from checks.datasets import FOLDER
from checks.support import mended, needs_data, score

MOST_ROWS = 1500  # Longer files are thinned to this many, to keep the test quick.

# For each file: its target, how pandas must read it, and what the script must do to which columns.
FILES = {
    "AirQualityUCI.csv": ("C6H6(GT)", {"na_values": [-200]}, {"drop": ["Date"], "hour": ["Time"]}),
    "Bengaluru_House_Data.csv": ("price", {}, {"number": ["total_sqft"]}),
    "Cancer_Data.csv": ("diagnosis", {}, {"drop": ["id"]}),
    "Consumo_cerveja.csv": ("Consumo de cerveja (litros)", {}, {"drop": ["Data"], "comma": [1, 2, 3, 4]}),
    "FinancialSample.csv": ("Profit", {}, {"drop": ["Date"], "amount": [5, 6, 7, 8, 9, 10, 11]}),
    "Iris.csv": ("Species", {}, {"drop": ["Id"]}),
    "SeoulBikeData.csv": ("Rented Bike Count", {"encoding": "cp1252"}, {"drop": ["Date"]}),
    "auto-mpg.data": ("mpg", {"sep": r"\s+", "na_values": "?"}, {"drop": ["carname"]}),
    "horse-colic.data": (
        "24",
        {"sep": r"\s+", "na_values": "?", "names": list(map(str, range(1, 29)))},
        {"drop": ["3"]},
    ),
    "houseprices.csv": ("SalePrice", {}, {"drop": ["Id"]}),
    "kidney.csv": ("classification", {}, {"drop": ["id"], "number": ["pcv", "wc", "rc"]}),
    "loansData.csv": ("Interest.Rate", {}, {"amount": [2, 3, 5]}),
    "parkinsons_updrs.data": ("total_UPDRS", {"sep": "\t"}, {"drop": ["subject#"]}),
    "quikr_car.csv": ("Price", {"skipinitialspace": True}, {"drop": ["name"], "number": ["year"], "amount": [3, 4]}),
    "telco.csv": ("Churn", {}, {"drop": ["customerID"], "number": ["TotalCharges"]}),
    "thai-shopping.csv": ("2", {"sep": "\t", "names": ["1", "2"]}, {}),
    "../titanic.csv": ("Survived", {}, {"drop": ["PassengerId", "Name", "Ticket"]}),
}


def split(name, has_header):
    """Write every fourth row to "test", and the others to "train"."""
    lines = [line for line in (FOLDER / "tables" / name).read_bytes().splitlines() if line.strip(b", ")]
    heading = [lines.pop(0)] if has_header else []
    lines = [lines[i] for i in sorted(random.Random(0).sample(range(len(lines)), min(len(lines), MOST_ROWS)))]
    Path("test").write_bytes(b"\n".join(heading + lines[3::4]))
    Path("train").write_bytes(b"\n".join(heading + [line for i, line in enumerate(lines) if i % 4 != 3]))


def cleaned(pd, path, target, reading, steps):
    frame = pd.read_csv(path, **reading).rename(columns=str.strip)
    frame = frame.map(lambda cell: cell.strip() if isinstance(cell, str) else cell)
    cleaners = {
        "number": lambda text: text,
        "comma": lambda text: text.str.replace(",", "."),
        "hour": lambda text: text.str[:2],
        "amount": lambda text: text.str.replace("-", "0").str.replace("(", "-").str.replace(r"[^-\d.]", "", regex=True),
    }
    for step, clean in cleaners.items():
        for column in steps.get(step, []):
            column = column if isinstance(column, str) else frame.columns[column]
            frame[column] = pd.to_numeric(clean(frame[column].astype(str)), errors="coerce")
    unused = steps.get("drop", []) + [column for column in frame if column.startswith("Unnamed")]
    frame = frame.drop(columns=unused).dropna(subset=[target])
    return frame.drop(columns=target), frame[target]


def peers_score(sk, name, regresses):
    pd = pytest.importorskip("pandas")
    from sklearn import compose, feature_extraction, impute

    (X, y), test = (cleaned(pd, path, *FILES[name]) for path in ("train", "test"))
    if name.startswith("thai"):
        pairs = feature_extraction.text.TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 2))
        return sk.pipeline.make_pipeline(pairs, sk.svm.SVC(kernel="linear")).fit(X["1"], y).score(test[0]["1"], test[1])
    numbers = list(X.select_dtypes("number"))
    scaled = sk.pipeline.make_pipeline(impute.SimpleImputer(strategy="median"), sk.preprocessing.StandardScaler())
    categories = sk.preprocessing.OneHotEncoder(handle_unknown="ignore")
    columns = compose.make_column_transformer((scaled, numbers), (categories, [c for c in X if c not in numbers]))
    model = sk.svm.SVC()
    if regresses:
        model = compose.TransformedTargetRegressor(sk.svm.SVR(), transformer=sk.preprocessing.StandardScaler())
    return sk.pipeline.make_pipeline(columns, model).fit(X, y).score(*test)


@needs_data
@pytest.mark.parametrize("name", FILES)
def test_a_table_gives_a_model_within_two_attempts_and_scores_as_in_scikit_learn(sk, capsys, run, name):
    target, reading, _ = FILES[name]
    split(name, has_header="names" not in reading)
    encoding = ["--encoding", reading["encoding"]] if "encoding" in reading else []
    command = ["train", "train", "m", "--target", target]
    attempts = 1
    if cli.main(command):
        err = capsys.readouterr().err
        assert not encoding or encoding[1] in err  # It is named, but never guessed.
        run(*(command + encoding if encoding else mended(err)))
        attempts = 2
    capsys.readouterr()
    err = run("predict", "m", "test", *encoding)[1]
    regresses = "R^2" in err
    ours = score(err) if regresses else score(err) / 100
    theirs = peers_score(sk, name, regresses)
    print(f"{name}: {attempts} attempts, {ours:.3f} against {theirs:.3f}")
    assert ours >= theirs - (0.03 if regresses else 0.02)


@needs_data
def test_the_beer_of_sao_paulo_keeps_its_columns_of_decimal_commas(run):
    err = run("train", FOLDER / "tables/Consumo_cerveja.csv", "m", "--folds", "5", "--shuffle")[1]
    assert err.count("as amounts") == 4 and score(err) > 0.63
