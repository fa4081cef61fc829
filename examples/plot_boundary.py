"""Draw what each kernel makes of the same points: the boundary, the margins and the support vectors.

python3 examples/plot_boundary.py [OUTPUT.svg]
"""

from __future__ import annotations

import math
import random
import sys
from html import escape
from itertools import product
from pathlib import Path
from typing import Callable, List, Tuple

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import smo

Edge = Tuple[Tuple[int, int], Tuple[int, int]]  # a corner above the level, and its neighbour below
Scorer = Callable[[List[List[float]]], List[float]]  # from rows to their scores
ABREAST = 3  # panels in a row
SIZE, GAP, TOP, CELLS, REACH = 280, 16, 46, 70, 1.9  # A panel is SIZE pixels wide, and shows -REACH to REACH.
MODELS = {
    "linear": smo.SVC(kernel="linear", C=10),
    "polynomial": smo.SVC(kernel="poly", gamma=1, coef0=1, C=10),
    "RBF": smo.SVC(gamma=1, C=10),
}
# The picture brings its own background, so it stays legible on a page whose theme is not the system's.
STYLE = """
.page { fill: #ffffff } .frame { fill: none; stroke: #d0d7de }
text { fill: #1f2328; font: 13px system-ui, sans-serif } .title { font-weight: 600 } .count { opacity: .7 }
.boundary, .margin, .support { fill: none; stroke: #1f2328; stroke-linejoin: round }
.boundary { stroke-width: 2 } .margin { stroke-dasharray: 4 4; opacity: .7 }
.class0 { fill: #0969da } .class1 { fill: #d4570a } .region { opacity: .1 }
@media (prefers-color-scheme: dark) {
  .page { fill: #0d1117 } .frame { stroke: #3d444d } text { fill: #e6edf3 }
  .boundary, .margin, .support { stroke: #e6edf3 }
  .class0 { fill: #58a6ff } .class1 { fill: #ffa657 } .region { opacity: .14 }
}"""


def moons() -> tuple[list[list[float]], list[int]]:
    rng, X, y = random.Random(4), [], [0, 1] * 40
    for label in y:
        angle, side = rng.uniform(0, math.pi), 2 * label - 1
        X.append([side * (math.cos(angle) - 0.5) + rng.gauss(0, 0.13), side * (1.3 * math.sin(angle) - 0.3)])
        X[-1][1] += rng.gauss(0, 0.13)
    return X, y


def outline(scores: dict[tuple[int, int], float], level: float) -> str:
    """Return closed SVG paths around where the scores pass a level, by marching squares.

    Beyond the grid counts as below the level, so every path closes, outside the visible panel.
    """

    def crossing(inside: tuple[int, int], outside: tuple[int, int]) -> str:
        share = (scores[inside] - level) / (scores[inside] - scores[outside]) if outside in scores else 1.0
        return ",".join(f"{(a + share * (b - a)) * SIZE / CELLS:.1f}" for a, b in zip(inside, outside))

    after: dict[Edge, Edge] = {}  # from one crossed edge to the path's next
    for i, j in product(range(-1, CELLS + 1), repeat=2):
        corners = [(i, j), (i + 1, j), (i + 1, j + 1), (i, j + 1)]
        edges = list(zip(corners, corners[1:] + corners[:1]))
        above = {corner for corner in corners if scores.get(corner, -math.inf) > level}
        leaving = [(a, b) for a, b in edges if a in above and b not in above]
        entering = [(b, a) for a, b in edges if a not in above and b in above]
        after.update(zip(leaving, entering))
    paths = []
    while after:
        edge, path = next(iter(after)), []
        while edge in after:
            path.append(crossing(*edge))
            edge = after.pop(edge)
        paths.append(f"M{' '.join(path)}Z")
    return "".join(paths)


def marker(x: float, y: float, label: int) -> str:
    if label:  # Shape as well as colour tells the classes apart.
        return f'<rect class="class1" x="{x - 2.8:.1f}" y="{y - 2.8:.1f}" width="5.6" height="5.6"/>'
    return f'<circle class="class0" cx="{x:.1f}" cy="{y:.1f}" r="3.2"/>'


def ring(x: float, y: float) -> str:
    return f'<circle class="support" cx="{x:.1f}" cy="{y:.1f}" r="6.5"/>'


def panel(title: str, score: Scorer, support: list[int]) -> list[str]:
    """Draw the moons, with the boundary and margins of these scores and a ring around each support vector."""
    X, y = moons()
    grid = [(i, j) for i in range(CELLS + 1) for j in range(CELLS + 1)]
    scores = dict(zip(grid, score([[REACH * (2 * i / CELLS - 1), REACH * (1 - 2 * j / CELLS)] for i, j in grid])))
    pixels = [(SIZE * (1 + a / REACH) / 2, SIZE * (1 - b / REACH) / 2) for a, b in X]
    boundary, square = outline(scores, 0), f"M0,0H{SIZE}V{SIZE}H0Z"
    return [
        f'<text class="title" y="-10">{escape(title)}</text>',
        f'<text class="count" x="{SIZE}" y="-10" text-anchor="end">{len(support)} support vectors</text>',
        '<g clip-path="url(#panel)" fill-rule="evenodd">',
        f'<path class="region class0" d="{square}{boundary}"/><path class="region class1" d="{boundary}"/>',
        f'<path class="margin" d="{outline(scores, -1)}{outline(scores, 1)}"/><path class="boundary" d="{boundary}"/>',
        *(marker(*pixel, label) for pixel, label in zip(pixels, y)),
        *(ring(*pixels[i]) for i in support),
        f'</g><path class="frame" d="{square}"/>',
    ]


def picture(title: str, panels: list[list[str]]) -> str:
    """Return an SVG of these panels in rows, above a key."""
    width = GAP + ABREAST * (SIZE + GAP)
    height = math.ceil(len(panels) / ABREAST) * (TOP + SIZE) + 44
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">',
        f"<title>{escape(title)}</title><style>{STYLE}</style>",
        f'<clipPath id="panel"><rect width="{SIZE}" height="{SIZE}"/></clipPath>',
        f'<rect class="page" width="{width}" height="{height}" rx="8"/>',
    ]
    for k, drawing in enumerate(panels):
        row, column = divmod(k, ABREAST)
        parts += [
            f'<g transform="translate({GAP + column * (SIZE + GAP)},{TOP + row * (TOP + SIZE)})">',
            *drawing,
            "</g>",
        ]
    parts += [
        f'<g transform="translate({width / 2 - 330},{height - 21})">',
        f'{marker(0, 0, 0)}{marker(12, 0, 1)}<text x="24" y="4">the two classes</text>',
        '<path class="boundary" d="M150,0h28"/><text x="186" y="4">boundary (score 0)</text>',
        '<path class="margin" d="M340,0h28"/><text x="376" y="4">margins (score ±1)</text>',
        f'{ring(540, 0)}<text x="554" y="4">support vector</text></g></svg>\n',
    ]
    return "\n".join(parts)


def main() -> None:
    panels = [panel(name, model.fit(*moons()).decision_function, model.support_) for name, model in MODELS.items()]
    output = Path(sys.argv[1] if len(sys.argv) > 1 else "boundary.svg")
    output.write_text(picture("The boundaries that three kernels draw between two classes", panels), encoding="utf-8")
    print(f"Wrote {output}")


if __name__ == "__main__":
    main()
