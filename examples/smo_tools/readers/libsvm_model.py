"""Read the model files that LIBSVM's svm-train writes, and the range files that its svm-scale writes."""

from __future__ import annotations

from dataclasses import dataclass, field

from .cells import number
from .libsvm_data import INDEX, read_pairs
from .problems import counted

TYPES = {"c_svc": "SVC", "nu_svc": "SVC", "epsilon_svr": "SVR", "nu_svr": "SVR", "one_class": "OneClassSVM"}
KERNEL_PARAMETERS = {
    "linear": [],
    "polynomial": ["gamma", "coef0", "degree"],
    "rbf": ["gamma"],
    "sigmoid": ["gamma", "coef0"],
}


@dataclass
class LibsvmModel:
    """A model in LIBSVM's own layout. Only a classifier has labels, counts and sigmoids."""

    svm_type: str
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


class Header:
    """The lines above the vectors, each a key and its values."""

    def __init__(self, lines: list[list[str]]) -> None:
        self.values = {words[0]: words[1:] for words in lines}

    def numbers(self, key: str, count: int) -> list[float]:
        return read_numbers(self.values.get(key, []), count, f"the LIBSVM model's line {key!r}")

    def whole_numbers(self, key: str, count: int) -> list[int]:
        return [int(value) for value in self.numbers(key, count)]

    def choice(self, key: str, choices: list[str]) -> str:
        word = " ".join(self.values.get(key, []))
        if word not in choices:
            raise ValueError(f"the LIBSVM model's {key} is {word!r}; it must be one of {', '.join(choices)}")
        return word


def read_numbers(words: list[str], count: int, place: str) -> list[float]:
    values = [value for value in map(number, words) if value is not None]
    if not len(words) == len(values) == count:
        raise ValueError(f"{place} must have {counted(count, 'number')}")
    return values


def words_by_line(text: str) -> dict[int, list[str]]:
    return {line: content.split() for line, content in enumerate(text.split("\n"), 1) if content.strip()}


def recognises(text: str) -> bool:
    return text.lstrip().startswith("svm_type")


def read(text: str) -> LibsvmModel:
    if not recognises(text):
        raise ValueError('this is not the text of a LIBSVM model, which begins with "svm_type"')
    lines = words_by_line(text)
    divide = next((line for line, words in lines.items() if words == ["SV"]), None)
    if divide is None or not text.endswith("\n"):
        raise ValueError("the LIBSVM model is cut short")
    header = Header([words for line, words in lines.items() if line < divide])
    below = {line: words for line, words in lines.items() if line > divide}
    if [len(below)] != header.whole_numbers("total_sv", 1):
        raise ValueError("the LIBSVM model is cut short, or does not have total_sv support vectors")
    model = read_header(header, len(below))
    count = max(len(model.labels) - 1, 1)  # Each vector has so many coefficients, and then its pairs.
    model.coefficients = [[] for _ in range(count)]
    for line, words in below.items():
        values = read_numbers(words[:count], count, f"line {line}: the start of a support vector")
        for coefficients, value in zip(model.coefficients, values):
            coefficients.append(value)
        model.vectors.append(read_pairs(words[count:], f"line {line}"))
    return model


def read_header(header: Header, vectors: int) -> LibsvmModel:
    kernel_type = header.choice("kernel_type", list(KERNEL_PARAMETERS))
    parameters = {key: header.numbers(key, 1)[0] for key in KERNEL_PARAMETERS[kernel_type]}
    model = LibsvmModel(header.choice("svm_type", list(TYPES)), kernel_type, parameters)
    if TYPES[model.svm_type] != "SVC":
        model.rho = header.numbers("rho", 1)
        return model

    [classes] = header.whole_numbers("nr_class", 1)
    if classes < 2:
        raise ValueError("the LIBSVM model has only one class")
    model.labels = header.whole_numbers("label", classes)
    model.counts = header.whole_numbers("nr_sv", classes)
    if min(model.counts) < 0 or sum(model.counts) != vectors:
        raise ValueError("the LIBSVM model's nr_sv does not add up to its total_sv")
    pairs = classes * (classes - 1) // 2
    model.rho = header.numbers("rho", pairs)
    if "probA" in header.values:
        model.sigmoids = list(zip(header.numbers("probA", pairs), header.numbers("probB", pairs)))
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
