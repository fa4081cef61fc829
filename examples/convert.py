"""Turn models that scikit-learn or LIBSVM trained into smo's, to predict where neither is installed.

    model = from_sklearn(fitted)
    model.save("model.json")

Both routes write the JSON that smo.loads documents, and use nothing else of smo.
"""

from __future__ import annotations

import json
import sys
from itertools import accumulate, combinations
from pathlib import Path
from typing import Any, Union

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from readers import datafile

import smo

Model = Union[smo.SVC, smo.SVR, smo.OneClassSVM]
SKLEARN_TYPES = {"SVC": "SVC", "NuSVC": "SVC", "SVR": "SVR", "NuSVR": "SVR", "OneClassSVM": "OneClassSVM"}
LIBSVM_TYPES = {"c_svc": "SVC", "nu_svc": "SVC", "epsilon_svr": "SVR", "nu_svr": "SVR", "one_class": "OneClassSVM"}
LIBSVM_KERNELS = {"linear": "linear", "polynomial": "poly", "rbf": "rbf", "sigmoid": "sigmoid"}


def machines(
    coefficients: list[list[float]],
    biases: list[float],
    labels: list[Any],
    counts: list[int],
    sigmoids: list[tuple[float, float]],
) -> list[dict[str, Any]]:
    """Rearrange LIBSVM's coefficients into smo's machines. Without labels there is just one.

    LIBSVM keeps each class's vectors together. In the pair i < j, class i's vectors use row j - 1
    of the coefficients and class j's use row i, and a positive score is a vote for i.
    """
    if not labels:
        return [{"terms": list(enumerate(coefficients[0])), "bias": biases[0], "sigmoid": None}]
    starts, found = [0, *accumulate(counts)], {}
    for k, (i, j) in enumerate(combinations(range(len(labels)), 2)):
        sign = 1 if labels[i] > labels[j] else -1  # In smo it is a vote for the greater label.
        terms = [(v, coefficients[row][v]) for c, row in [(i, j - 1), (j, i)] for v in range(starts[c], starts[c + 1])]
        found[tuple(sorted([labels[i], labels[j]]))] = {
            "terms": [(v, sign * beta) for v, beta in terms if beta],
            "bias": sign * biases[k],
            "sigmoid": [-sigmoids[k][0], -sign * sigmoids[k][1]] if sigmoids else None,
        }
    return [found[pair] for pair in sorted(found)]


def build(**fields: Any) -> Model:
    defaults = {"format": "smo-svm", "version": 1, "steps": 0, "gap": None, "converged": True, "cv_results": []}
    return smo.loads(json.dumps({**defaults, **fields}, default=lambda value: value.tolist()))


def from_sklearn(fitted: Any) -> Model:
    """Return a model with the scores of a fitted SVC, NuSVC, SVR, NuSVR or OneClassSVM.

    It may follow a StandardScaler or MinMaxScaler in a Pipeline, or be a search's best estimator.
    Labels are those of break_ties=True, and probabilities are left behind. A model fitted on a
    sparse matrix takes dict rows, from column number to value, as well as lists.
    """
    *scalers, svm = steps(fitted) or [fitted]
    name = class_name(svm)
    if name not in SKLEARN_TYPES:
        raise ValueError(f"cannot convert {name}; it must be one of {', '.join(SKLEARN_TYPES)}")
    if not hasattr(svm, "support_"):
        raise ValueError(f"cannot convert a {name} that is not fitted")
    if svm.kernel not in LIBSVM_KERNELS.values():
        raise ValueError(f"cannot convert a {name} with the kernel {svm.kernel!r}")
    shift, divisor = scaling(scalers, svm.n_features_in_)
    vectors, coefficients = svm.support_vectors_, svm.dual_coef_
    names: Any
    if hasattr(vectors, "toarray"):
        form, names, coefficients = "dict", list(range(len(shift))), coefficients.toarray()
        rows = ((row.toarray().ravel() * divisor + shift) for row in vectors)
        vectors = [[(k, row[k]) for k in row.nonzero()[0].tolist()] for row in rows]
    else:
        form, names = "list", getattr([*scalers, svm][0], "feature_names_in_", None)
        vectors = vectors * divisor + shift

    labels = svm.classes_.tolist() if SKLEARN_TYPES[name] == "SVC" else []
    if not all(type(label) in (str, int, bool, float) for label in labels):
        raise ValueError(f"cannot convert labels such as {labels[0]!r}")
    if labels and len(labels) != svm.dual_coef_.shape[0] + 1:
        raise ValueError(f"cannot convert a {name} with a class of zero weight, whose labels scikit-learn mixes up")
    sign = -1 if len(labels) == 2 else 1  # With two classes, scikit-learn flips LIBSVM's signs.
    shared = set(getattr(smo, SKLEARN_TYPES[name])().get_params()) - {"verbose", "probability"}
    parameters = {key: value for key, value in svm.get_params().items() if key in shared}
    if isinstance(parameters.get("class_weight"), dict):
        parameters["class_weight"] = list(parameters["class_weight"].items())
    return build(
        type=SKLEARN_TYPES[name],
        parameters={**parameters, "scale": bool(scalers)},
        gamma=svm._gamma,
        form=form,
        names=names,
        shift=shift,
        divisor=divisor,
        classes=labels,
        vectors=vectors,
        support=svm.support_,
        machines=machines((sign * coefficients).tolist(), (sign * svm.intercept_).tolist(), labels, svm.n_support_, []),
        converged=svm.fit_status_ == 0,
    )


def class_name(step: Any) -> str:
    """Return the name of scikit-learn's own class. A subclass may do anything, so it gets its full name."""
    kind = type(step)
    return kind.__name__ if kind.__module__.startswith("sklearn.") else f"{kind.__module__}.{kind.__name__}"


def steps(fitted: Any) -> list[Any]:
    """Return what a row passes through, with searches and pipelines unwrapped."""
    if hasattr(fitted, "best_estimator_"):
        return steps(fitted.best_estimator_)
    if class_name(fitted) == "Pipeline":
        return [inner for _, step in fitted.steps if step not in (None, "passthrough") for inner in steps(step)]
    return [fitted]


def scaling(scalers: list[Any], width: int) -> tuple[list[float], list[float]]:
    """Return the one shift and divisor that do what the scalers do in turn."""
    import numpy

    shift, divisor = numpy.zeros(width), numpy.ones(width)
    for scaler in scalers:
        name = class_name(scaler)
        if name == "StandardScaler":
            centre, unit = scaler.mean_ if scaler.with_mean else 0.0, scaler.scale_ if scaler.with_std else 1.0
        elif name == "MinMaxScaler" and not scaler.clip:
            centre, unit = -scaler.min_.astype(float) / scaler.scale_, 1 / scaler.scale_.astype(float)
        else:
            raise ValueError(f"cannot convert the step {scaler!r}; only a StandardScaler or MinMaxScaler without clip")
        shift, divisor = shift + divisor * centre, divisor * unit
    return shift.tolist(), divisor.tolist()


def from_libsvm(text: str) -> Model:
    """Return the model in the text of a LIBSVM model file. It takes dict rows, from index to value."""
    lines = [(n, line.split()) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
    end = next((k for k, (_, words) in enumerate(lines) if words == ["SV"]), 0)
    header = {words[0]: words[1:] for _, words in lines[:end]}

    def numbers(key: str, count: int) -> list[float]:
        values = [value for value in map(datafile.number, header.get(key, [])) if value is not None]
        if len(values) != count:
            raise ValueError(f"the LIBSVM model needs a line {key!r} with {count} number{'s' * (count != 1)}")
        return values

    def choice(key: str, options: dict[str, str]) -> str:
        word = " ".join(header.get(key, []))
        if word not in options:
            raise ValueError(f"the LIBSVM model's {key} is {word!r}; it must be one of {', '.join(options)}")
        return options[word]

    if not end or not text.endswith("\n") or len(lines) - end - 1 != numbers("total_sv", 1)[0]:
        raise ValueError("the LIBSVM model is cut short, or does not have total_sv support vectors")
    kind, kernel = choice("svm_type", LIBSVM_TYPES), choice("kernel_type", LIBSVM_KERNELS)
    needed = {"linear": [], "poly": ["gamma", "coef0", "degree"], "rbf": ["gamma"], "sigmoid": ["gamma", "coef0"]}
    parameters: dict[str, Any] = {"kernel": kernel, **{key: numbers(key, 1)[0] for key in needed[kernel]}}
    classes = int(numbers("nr_class", 1)[0]) if kind == "SVC" else 2
    if classes < 2:
        raise ValueError("the LIBSVM model has only one class")
    pairs, labels, counts, sigmoids = classes * (classes - 1) // 2, [], [], []
    if kind == "SVC":
        labels, counts = ([int(value) for value in numbers(key, classes)] for key in ("label", "nr_sv"))
        if min(counts) < 0 or sum(counts) != len(lines) - end - 1:
            raise ValueError("the LIBSVM model's nr_sv does not add up to its total_sv")
        if "probA" in header:
            sigmoids, parameters["probability"] = list(zip(numbers("probA", pairs), numbers("probB", pairs))), True

    coefficients: list[list[float]] = [[] for _ in range(classes - 1)]
    vectors = []
    for n, words in lines[end + 1 :]:
        for k, row in enumerate(coefficients):
            value = datafile.number(words[k]) if k < len(words) else None
            if value is None:
                raise ValueError(f"line {n}: a support vector must begin with its {classes - 1} coefficients")
            row.append(value)
        vectors.append(datafile.read_pairs(words[classes - 1 :], f"line {n}"))
    names = sorted({index for vector in vectors for index in vector}) or [1]
    column = {index: k for k, index in enumerate(names)}
    return build(
        type=kind,
        parameters=parameters,
        gamma=parameters.get("gamma", 1.0),
        form="dict",
        names=names,
        shift=[0.0] * len(names),
        divisor=[1.0] * len(names),
        classes=sorted(labels),
        vectors=[[(column[index], value) for index, value in vector.items()] for vector in vectors],
        support=list(range(len(vectors))),
        machines=machines(coefficients, [-rho for rho in numbers("rho", pairs)], labels, counts, sigmoids),
    )
