"""Watch SMO work: print each step of a whole fit, and draw the boundary as it takes shape.

    python3 examples/watch_smo.py [OUTPUT.svg]

This is the loop of smo._smo, written out, on the functions of smo.py's first part. It is made to be changed: try
another kernel, another C, or your own way to choose the pair.
"""

from __future__ import annotations

import math
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from plot_boundary import moons, panel, picture

from smo import _bias, _choose_pair, _classification, _gap, _Problem, _step

C = 10.0
TOL = 0.001
DRAWN = [0, 1, 2, 5, 20]  # the steps after which to draw, beside the last


def kernel(x: list[float], z: list[float]) -> float:
    return math.exp(-(math.dist(x, z) ** 2))


def drawing(title: str, problem: _Problem, X: list[list[float]]) -> list[str]:
    """Draw the classifier that the multipliers make so far: g(x) = sum_j beta_j K(x_j, x) + b."""
    support = [j for j, beta in enumerate(problem.beta) if beta]
    b = _bias(problem)
    return panel(
        title, lambda rows: [sum(problem.beta[j] * kernel(X[j], x) for j in support) + b for x in rows], support
    )


def main() -> None:
    X, labels = moons()
    y = [1.0 if label else -1.0 for label in labels]
    K = [[kernel(x, z) for z in X] for x in X]
    diagonal = [kernel(x, x) for x in X]
    problem = _classification(y, [C] * len(y))

    print("step  falls  rises       gap   objective")
    panels = []
    steps = 0
    while pair := _choose_pair(problem, K, diagonal, TOL):
        if steps in DRAWN:
            panels.append(drawing(f"after step {steps}" if steps else "at the start", problem, X))
        i, j = pair
        _step(problem, K, i, j)
        steps += 1
        print(f"{steps:4}  {i:5}  {j:5}  {_gap(problem):8.4f}  {problem.objective():10.5f}")
    panels.append(drawing(f"after all {steps} steps", problem, X))

    print("The objective falls at every step. The gap need not, but it ends within tol.")
    output = Path(sys.argv[1] if len(sys.argv) > 1 else "steps.svg")
    output.write_text(picture("A classifier's boundary as SMO's steps go by", panels), encoding="utf-8")
    print(f"Wrote {output}")


if __name__ == "__main__":
    main()
