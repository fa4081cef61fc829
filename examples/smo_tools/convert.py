"""Turn models that scikit-learn or LIBSVM trained into smo's, to predict where neither is installed.

    model = from_sklearn(fitted)
    model.save("model.json")

Both routes write the JSON that smo.loads documents. The scores are the source's, and so are the labels, but
for tied votes among three classes or more: smo gives those to the class with the higher scores.
"""

from __future__ import annotations

import json
import math
from itertools import accumulate, combinations
from typing import Any, Dict

import smo

from .core import Machine, Model, fitted_of, remade, with_parameters
from .readers import libsvm
from .readers.libsvm import IntervalMap
from .readers.questions import listing

Fields = Dict[str, Any]  # of a model's JSON

SKLEARN_TYPES = ["SVC", "NuSVC", "LinearSVC", "SVR", "NuSVR", "LinearSVR", "OneClassSVM"]
SCALERS = ["StandardScaler", "MinMaxScaler"]
OUR_KERNELS = {"linear": "linear", "polynomial": "poly", "rbf": "rbf", "sigmoid": "sigmoid"}  # by LIBSVM's names
UNSHARED = {"verbose", "probability", "random_state"}  # Both libraries have these, but they are not carried over.


# What both routes share


def build(origin: Fields, **fields: Any) -> Model:
    """Return the model with these fields. `origin` goes in its metadata, and `origin_of` gives it back."""
    unknown: Fields = {"steps": 0, "gap": None, "converged": True, "cv_results": []}
    document = {"format": "smo-svm", "version": 1, **unknown, **fields, "metadata": {"converted": origin}}
    return smo.loads(json.dumps(document, default=lambda array: array.tolist()))


def origin_of(model: Model) -> Fields:
    """Return what is known of a converted model's source, or {} for any other model.

    library    "LIBSVM" or "scikit-learn"
    tie_order  the labels, if the source gives a tied vote to the earliest of them
    sigmoids   each machine's [A, B], if LIBSVM trained it with -b 1
    ranges     true if svm-scale's range file is inside
    """
    origin = model.metadata.get("converted")  # The user may have put something else under this key.
    return origin if isinstance(origin, dict) and origin.get("library") in ("LIBSVM", "scikit-learn") else {}


def machine(terms: list[tuple[int, float]], bias: float) -> Fields:
    return {"terms": [(vector, beta) for vector, beta in terms if beta], "bias": bias, "sigmoid": None}


def class_pairs(labels: list[Any]) -> list[tuple[int, int, int, int]]:
    """Return (k, i, j, sign) for each pair of classes, in smo's order.

    It is LIBSVM's pair number k, of its classes i < j. There a positive score is a vote for i, and in
    smo for the greater label, so smo's score is LIBSVM's times the sign.
    """
    found = {}
    for k, (i, j) in enumerate(combinations(range(len(labels)), 2)):
        sign = 1 if labels[i] > labels[j] else -1
        found[tuple(sorted([labels[i], labels[j]]))] = (k, i, j, sign)
    return [found[pair] for pair in sorted(found)]


def machines(
    coefficients: list[list[float]], biases: list[float], labels: list[Any], counts: list[int]
) -> list[Fields]:
    """Rearrange LIBSVM's coefficients into smo's machines. Without labels there is just one.

    LIBSVM keeps each class's vectors together. In the pair i < j, class i's vectors use row j - 1
    of the coefficients, and class j's use row i.
    """
    if not labels:
        return [machine(list(enumerate(coefficients[0])), biases[0])]
    starts = [0, *accumulate(counts)]

    def terms(owner: int, row: int, sign: int) -> list[tuple[int, float]]:
        return [(vector, sign * coefficients[row][vector]) for vector in range(starts[owner], starts[owner + 1])]

    pairs = class_pairs(labels)
    return [machine(terms(i, j - 1, sign) + terms(j, i, sign), sign * biases[k]) for k, i, j, sign in pairs]


def checked_gamma(kernel: str, gamma: float) -> float:
    if gamma == 0 and kernel != "linear":
        raise ValueError("cannot convert a model with gamma=0, which gives every row the same score")
    return gamma or 1.0  # The linear kernel does not use it.


# scikit-learn


def from_sklearn(fitted: Any) -> Model:
    """Return a model like a fitted SVC, NuSVC, LinearSVC, SVR, NuSVR, LinearSVR or OneClassSVM.

    It may follow a StandardScaler or MinMaxScaler in a Pipeline, or be a search's best estimator.
    Labels are those of break_ties=True, and probabilities are left behind. A linear model without
    column names, and any model fitted on a sparse matrix, takes lists and also dict rows, from
    column number to value. A LinearSVC of many classes keeps its labels, but its scores become votes.
    """
    *scalers, svm = steps(fitted) or [fitted]
    name = class_name(svm)
    if name == "CalibratedClassifierCV":
        raise ValueError(
            "cannot convert a CalibratedClassifierCV, whose labels come from a calibration that smo does not have;"
            " fit it with ensemble=False, and convert the estimator inside, calibrated_classifiers_[0].estimator"
            + (", in a Pipeline after the same scalers" if scalers else "")
        )
    if name not in SKLEARN_TYPES:
        raise ValueError(f"cannot convert {name}; it must be one of {', '.join(SKLEARN_TYPES)}")
    if not hasattr(svm, "intercept_"):
        raise ValueError(f"cannot convert a {name} that is not fitted")
    kind = name.replace("Nu", "").replace("Linear", "")  # Those are other ways to fit an SVC or an SVR.
    labels = svm.classes_.tolist() if kind == "SVC" else []
    if not all(type(label) in (str, int, bool, float) for label in labels):
        raise ValueError(f"cannot convert labels such as {labels[0]!r}")
    shift, divisor = scaling(scalers, svm.n_features_in_)
    names = getattr([*scalers, svm][0], "feature_names_in_", None)

    origin: Fields = {"library": "scikit-learn"}
    if name.startswith("Linear"):
        fields = from_weights(svm, labels)
        sparse = names is None  # It does not record how it was fitted, and may be very wide.
    else:
        fields = from_support_vectors(svm, kind, labels)
        sparse = hasattr(svm.support_vectors_, "toarray")
        if len(labels) > 2 and not svm.break_ties:
            origin["tie_order"] = labels
    fields["parameters"]["scale"] = bool(scalers)
    # The vectors go back into the caller's units one at a time, since a sparse matrix may be huge when dense.
    vectors = (dense(vector).ravel() * divisor + shift for vector in fields["vectors"])
    if sparse:
        pairs = [[(k, vector[k]) for k in vector.nonzero()[0].tolist()] for vector in vectors]
        fields.update(form="dict", names=list(range(len(shift))), vectors=pairs)
    else:
        fields.update(form="list", names=names, vectors=list(vectors))
    return build(origin, type=kind, classes=labels, shift=shift, divisor=divisor, **fields)


def dense(matrix: Any) -> Any:
    return matrix.toarray() if hasattr(matrix, "toarray") else matrix


def from_support_vectors(svm: Any, kind: str, labels: list[Any]) -> Fields:
    if svm.kernel not in OUR_KERNELS.values():
        raise ValueError(f"cannot convert a {class_name(svm)} with the kernel {svm.kernel!r}")
    coefficients = dense(svm.dual_coef_)
    if labels and len(labels) != len(coefficients) + 1:
        raise ValueError("cannot convert a model with a class of zero weight, whose labels scikit-learn mixes up")
    sign = -1 if len(labels) == 2 else 1  # With two classes, scikit-learn flips LIBSVM's signs.
    return {
        "parameters": shared_parameters(svm, kind, coefficients),
        "gamma": checked_gamma(svm.kernel, svm._gamma),
        "vectors": svm.support_vectors_,
        "support": svm.support_,
        "machines": machines((sign * coefficients).tolist(), (sign * svm.intercept_).tolist(), labels, svm.n_support_),
        "converged": svm.fit_status_ == 0,
    }


def shared_parameters(svm: Any, kind: str, coefficients: Any) -> Fields:
    shared = getattr(smo, kind)().get_params().keys() - UNSHARED
    parameters = {name: value for name, value in svm.get_params().items() if name in shared}
    if isinstance(parameters.get("class_weight"), dict):
        parameters["class_weight"] = list(parameters["class_weight"].items())
    if parameters.get("C") == math.inf:  # JSON has no infinity. A bound that no multiplier passes does the same.
        parameters["C"] = float(abs(coefficients).max(initial=1.0))
    if parameters["gamma"] == 0:
        del parameters["gamma"]
    return parameters


def from_weights(svm: Any, labels: list[Any]) -> Fields:
    """Make each of LIBLINEAR's weight vectors a support vector.

    With many classes it has one for each, and the highest score wins. Here a pair's machine scores the
    difference between its two classes' scores. The same class then wins all its pairs, and has the most votes.
    """
    import numpy

    weights = numpy.atleast_2d(dense(svm.coef_))
    biases = numpy.broadcast_to(svm.intercept_, len(weights)).tolist()  # Without fit_intercept it is a lone 0.
    if len(weights) == 1:
        found = [machine([(0, 1.0)], biases[0])]
    else:
        pairs = combinations(range(len(labels)), 2)
        found = [machine([(a, -1.0), (b, 1.0)], biases[b] - biases[a]) for a, b in pairs]
    return {"parameters": {"kernel": "linear"}, "gamma": 1.0, "vectors": weights, "support": None, "machines": found}


def class_name(step: Any) -> str:
    """Return the name of scikit-learn's own class. A subclass may do anything, so it gets its full name."""
    kind = type(step)
    return kind.__name__ if kind.__module__.startswith("sklearn.") else f"{kind.__module__}.{kind.__name__}"


def steps(fitted: Any) -> list[Any]:
    """Return what a row passes through, with searches and pipelines unwrapped."""
    if hasattr(fitted, "best_estimator_"):
        return steps(fitted.best_estimator_)
    if class_name(fitted).endswith("SearchCV"):
        raise ValueError(f"cannot convert a {class_name(fitted)} that is not fitted, or has refit=False")
    if class_name(fitted) == "Pipeline":
        return [inner for _, step in fitted.steps if step not in (None, "passthrough") for inner in steps(step)]
    return [fitted]


def scaling(scalers: list[Any], width: int) -> tuple[Any, Any]:
    """Return the one shift and divisor that do what the scalers do in turn."""
    import numpy

    shift = numpy.zeros(width)
    divisor = numpy.ones(width)
    for scaler in scalers:
        name = class_name(scaler)
        if name in SCALERS and not hasattr(scaler, "scale_"):
            raise ValueError(f"cannot convert a {name} that is not fitted")
        if name == "StandardScaler":
            centre = scaler.mean_ if scaler.with_mean else 0.0
            unit = scaler.scale_ if scaler.with_std else 1.0
        elif name == "MinMaxScaler" and not scaler.clip:
            centre = -scaler.min_.astype(float) / scaler.scale_
            unit = 1 / scaler.scale_.astype(float)
        else:
            raise ValueError(f"cannot convert the step {scaler!r}; only a StandardScaler or MinMaxScaler without clip")
        shift = shift + divisor * centre
        divisor = divisor * unit
    return shift, divisor


# LIBSVM


def from_libsvm(text: str, ranges: str | None = None) -> Model:
    """Return the model in the text of a LIBSVM model file. It takes dict rows, from index to value.

    It predicts as plain svm-predict does; see with_probabilities for -b 1. Given the text of
    svm-scale's range file, it takes unscaled rows, and a regression answers in the target's own units.
    """
    source = libsvm.read_model(text)
    parameters: Fields = {"kernel": OUR_KERNELS[source.kernel_type], **source.parameters}
    fields: Fields = {
        "type": source.kind,
        "parameters": parameters,
        "gamma": checked_gamma(parameters["kernel"], parameters.get("gamma", 1.0)),
        "classes": sorted(source.labels),
        "support": list(range(len(source.vectors))),
        "machines": machines(source.coefficients, [-rho for rho in source.rho], source.labels, source.counts),
    }
    origin: Fields = {"library": "LIBSVM"}
    if len(source.labels) > 2:
        origin["tie_order"] = source.labels
    if source.sigmoids:
        pairs = class_pairs(source.labels)
        origin["sigmoids"] = [[-source.sigmoids[k][0], -sign * source.sigmoids[k][1]] for k, _, _, sign in pairs]

    indexes = {index for vector in source.vectors for index in vector}
    if ranges is None:
        scalings = dict.fromkeys(sorted(indexes) or [1], IntervalMap(0.0, 1.0))
    else:
        scalings = apply_ranges(fields, ranges, indexes)
        origin["ranges"] = True
    return build(origin, **fields, **indexed(source.vectors, scalings))


def apply_ranges(fields: Fields, ranges: str, indexes: set[int]) -> dict[int, IntervalMap]:
    """Change a model's fields to suit its range file, and return each feature's scaling."""
    features, target = libsvm.read_ranges(ranges)
    strange = sorted(indexes.difference(features))
    if strange == [0]:
        raise ValueError(
            "the model has the index 0, which svm-scale scales but never writes to a range file; add the line"
            ' "0 LEAST GREATEST" at the end of that file, with that feature\'s least and greatest in the training data'
        )
    if strange:
        raise ValueError(f"the range file is not this model's: it lacks the index {listing(strange)}")
    fields["parameters"]["scale"] = True
    fields["required"] = []  # svm-scale would drop an unknown index, which must not add distance here.
    if target and fields["type"] != "SVR":
        raise ValueError("the range file scales the labels (svm-scale -y), which only a regression can undo")
    if target:
        [scaled] = fields["machines"]
        terms = [(vector, beta * target.divisor) for vector, beta in scaled["terms"]]
        fields["machines"] = [machine(terms, scaled["bias"] * target.divisor + target.shift)]
    return features


def indexed(vectors: list[dict[int, float]], scalings: dict[int, IntervalMap]) -> Fields:
    """Return the fields for the vectors and their scaling. LIBSVM saves its vectors scaled, and smo unscaled."""
    columns = {index: k for k, index in enumerate(scalings)}
    shifted = {index: 0.0 for index, each in scalings.items() if each.shift}  # Their 0 is not 0 when unscaled.

    def pairs(vector: dict[int, float]) -> list[tuple[int, float]]:
        entries = sorted({**shifted, **vector}.items())
        return [(columns[index], value * scalings[index].divisor + scalings[index].shift) for index, value in entries]

    return {
        "form": "dict",
        "names": list(scalings),
        "shift": [each.shift for each in scalings.values()],
        "divisor": [each.divisor for each in scalings.values()],
        "vectors": [pairs(vector) for vector in vectors],
    }


def with_probabilities(model: Model) -> Model:
    """Return a converted LIBSVM classifier as svm-predict -b 1 runs it: its label is the most probable class."""
    fitted = fitted_of(model, "give probabilities to")
    origin = origin_of(model)
    if not isinstance(model, smo.SVC):
        raise ValueError(
            f"only a classifier gives probabilities, and this is of the type {type(model).__name__};"
            " what LIBSVM's -b 1 adds to a regression or a one-class model is not converted"
        )
    if all(machine.sigmoid for machine in fitted.machines):
        return remade(model)
    if origin.get("library") == "scikit-learn":
        raise ValueError("the model came from scikit-learn, whose probabilities are not converted")
    if "sigmoids" not in origin:
        raise ValueError("the model was not trained with --probability, or with LIBSVM's -b 1")
    pairs = zip(fitted.machines, origin["sigmoids"])
    calibrated = [Machine(old.terms, old.bias, list(sigmoid), old.w) for old, sigmoid in pairs]
    return with_parameters(remade(model, machines=calibrated), probability=True)
