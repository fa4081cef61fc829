"""Read LIBSVM's files: its data, the models that svm-train writes, and the ranges that svm-scale writes.

A line of data is a label and then index:value pairs. A model's vectors are written in the same way.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from .cells import is_number, number
from .questions import counted

SAMPLE = 100  # This many lines are plenty to tell the format by.
INDEX = re.compile(r"\d{1,10}")  # LIBSVM keeps an index in a C int.
SEVERAL_LABELS = re.compile(r"[-+]?\d+(,[-+]?\d+)+")
TYPES = {"c_svc": "SVC", "nu_svc": "SVC", "epsilon_svr": "SVR", "nu_svr": "SVR", "one_class": "OneClassSVM"}
KERNEL_PARAMETERS = {
    "linear": [],
    "polynomial": ["gamma", "coef0", "degree"],
    "rbf": ["gamma"],
    "sigmoid": ["gamma", "coef0"],
}


class SparseData(NamedTuple):
    """A row without a label has the label ""."""

    path: str
    lines: list[int]  # each row's line in the file
    rows: list[dict[int, float]]
    labels: list[str]


def split(text: str) -> Iterator[tuple[int, str, list[str]]]:
    """Yield the number, the label and the pairs of each line that holds more than a comment."""
    for line, content in enumerate(text.split("\n"), 1):
        words = re.sub(r":\s+", ":", content.partition("#")[0]).split()
        if words:
            label = "" if ":" in words[0] else words.pop(0)
            yield line, label, [word for word in words if not word.startswith("qid:")]


def pair(word: str) -> tuple[int, float] | None:
    index, _, text = word.partition(":")
    value = number(text)
    if value is None or not INDEX.fullmatch(index):
        return None
    return int(index), value


def is_row(label: str, words: list[str]) -> bool:
    """Say whether a line is LIBSVM's, even if damaged, and not a table's with a time of day in it."""
    if re.search("[,;|]", label) and not SEVERAL_LABELS.fullmatch(label):
        return False
    return all(":" in word for word in words) and any(map(pair, words))


def is_data(text: str) -> bool:
    # A line with only a number could be LIBSVM's or a table's, so it is not counted.
    verdicts = (is_row(label, words) for _, label, words in split(text) if words or not is_number(label))
    sample = list(islice(verdicts, SAMPLE))
    return 2 * sample.count(True) > len(sample)


def read_pairs(words: list[str], place: str) -> dict[int, float]:
    row: dict[int, float] = {}
    for word in words:
        found = pair(word)
        if found is None:
            raise ValueError(f"{place}: {word!r} is not index:value, such as 3:0.5")
        index, value = found
        if index in row:
            raise ValueError(f"{place}: the index {index} comes twice")
        row[index] = value
    return row


def read_data(path: str, text: str) -> SparseData:
    data = SparseData(path, [], [], [])
    for line, label, words in split(text):
        place = f"{path}, line {line}"
        if SEVERAL_LABELS.fullmatch(label):
            raise ValueError(f"{place}: {label!r} is multi-label data; a model takes one label a row")
        is_title = not data.rows and not is_number(label) and not any(map(pair, words))
        if not is_title:
            data.lines.append(line)
            data.labels.append(label)
            data.rows.append(read_pairs(words, place))
    if len(data.rows) > 1 and all(row.get(0) == count for count, row in enumerate(data.rows, 1)):
        raise ValueError(f"{path} is a precomputed kernel, since index 0 counts its rows; give the features instead")
    return data


@dataclass
class LibsvmModel:
    """A model in LIBSVM's own layout. Only a classifier has labels, counts and sigmoids."""

    kind: str  # the name of smo's class
    kernel_type: str
    parameters: dict[str, float]  # of the kernel
    labels: list[int] = field(default_factory=list)
    counts: list[int] = field(default_factory=list)  # of each class's vectors
    sigmoids: list[tuple[float, float]] = field(default_factory=list)
    rho: list[float] = field(default_factory=list)
    coefficients: list[list[float]] = field(default_factory=list)  # one list fewer than there are classes
    vectors: list[dict[int, float]] = field(default_factory=list)


@dataclass
class IntervalMap:
    """What svm-scale does to one feature: it writes (value - shift) / divisor."""

    shift: float
    divisor: float


def read_numbers(words: list[str], count: int, place: str) -> list[float]:
    values = [value for value in map(number, words) if value is not None]
    if not len(words) == len(values) == count:
        raise ValueError(f"{place} must have {counted(count, 'number')}")
    return values


def words_by_line(text: str) -> dict[int, list[str]]:
    return {line: content.split() for line, content in enumerate(text.split("\n"), 1) if content.strip()}


def is_model(text: str) -> bool:
    return text.lstrip().startswith("svm_type")


def read_model(text: str) -> LibsvmModel:
    if not is_model(text):
        raise ValueError('this is not the text of a LIBSVM model, which begins with "svm_type"')
    lines = words_by_line(text)
    divide = next((line for line, words in lines.items() if words == ["SV"]), None)
    if divide is None or not text.endswith("\n"):
        raise ValueError("the LIBSVM model is cut short")
    header = {words[0]: words[1:] for line, words in lines.items() if line < divide}
    below = {line: words for line, words in lines.items() if line > divide}
    model = read_header(header, len(below))
    count = max(len(model.labels) - 1, 1)  # Each vector's line has this many coefficients, and then its pairs.
    model.coefficients = [[] for _ in range(count)]
    for line, words in below.items():
        values = read_numbers(words[:count], count, f"line {line}: the start of a support vector")
        for coefficients, value in zip(model.coefficients, values):
            coefficients.append(value)
        model.vectors.append(read_pairs(words[count:], f"line {line}"))
    return model


def read_header(header: dict[str, list[str]], vectors: int) -> LibsvmModel:
    """Read the lines above the vectors, each of which is a key and its values."""

    def numbers(key: str, count: int) -> list[float]:
        return read_numbers(header.get(key, []), count, f"the LIBSVM model's line {key!r}")

    def choice(key: str, choices: Collection[str]) -> str:
        word = " ".join(header.get(key, []))
        if word not in choices:
            raise ValueError(f"the LIBSVM model's {key} is {word!r}; it must be one of {', '.join(choices)}")
        return word

    if numbers("total_sv", 1) != [vectors]:
        raise ValueError("the LIBSVM model is cut short, or does not have total_sv support vectors")
    kernel_type = choice("kernel_type", KERNEL_PARAMETERS)
    parameters = {key: numbers(key, 1)[0] for key in KERNEL_PARAMETERS[kernel_type]}
    model = LibsvmModel(TYPES[choice("svm_type", TYPES)], kernel_type, parameters)
    if model.kind != "SVC":
        model.rho = numbers("rho", 1)
        return model

    [classes] = map(int, numbers("nr_class", 1))
    if classes < 2:
        raise ValueError("the LIBSVM model has only one class")
    model.labels = list(map(int, numbers("label", classes)))
    model.counts = list(map(int, numbers("nr_sv", classes)))
    if min(model.counts) < 0 or sum(model.counts) != vectors:
        raise ValueError("the LIBSVM model's nr_sv does not add up to its total_sv")
    pairs = classes * (classes - 1) // 2
    model.rho = numbers("rho", pairs)
    if "probA" in header:
        model.sigmoids = list(zip(numbers("probA", pairs), numbers("probB", pairs)))
    return model


def read_ranges(text: str) -> tuple[dict[int, IntervalMap], IntervalMap | None]:
    """Return the maps in a range file: each feature's, and the target's if it has one.

    It has "x", the interval to scale to, and a line "index least greatest" for each feature. Before
    these may come "y", the target's interval, and the target's least and greatest.
    """
    lines = [(f"line {line} of the range file", words) for line, words in words_by_line(text).items()]
    sections = [words for _, words in lines]
    start = 3 if sections[:1] == [["y"]] else 0  # The target takes three lines.
    if sections[start : start + 1] != [["x"]] or len(lines) <= start + 2 or not text.endswith("\n"):
        raise ValueError("the range file is cut short, or is not one that svm-scale -s wrote")

    target = map_between(read_interval(*lines[2]), read_interval(*lines[1])) if start else None
    features = {}
    goal = read_interval(*lines[start + 1])
    for place, (index, *ends) in lines[start + 2 :]:
        if not INDEX.fullmatch(index):
            raise ValueError(f"{place} must begin with an index")
        features[int(index)] = map_between(read_interval(place, ends), goal)
    return features, target


def read_interval(place: str, words: list[str]) -> tuple[float, float]:
    low, high = read_numbers(words, 2, f"the interval on {place}")
    if low >= high:
        raise ValueError(f"the interval on {place} is empty")
    return low, high


def map_between(source: tuple[float, float], goal: tuple[float, float]) -> IntervalMap:
    """Return the map that takes one interval onto the other."""
    least, greatest = source
    lower, upper = goal
    divisor = (greatest - least) / (upper - lower)
    return IntervalMap(least - lower * divisor, divisor)
