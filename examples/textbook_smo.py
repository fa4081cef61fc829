"""From the widest margin to SMO, as courses teach it: in alpha and y, with a random partner.

    python3 examples/textbook_smo.py [FILE]

FILE has lines of "x1 x2 label", with labels -1 and 1. Without one, we make up two clouds of points.
Read this first, and then part 1 of smo.py, which does the same with fewer cases.

The widest margin. Each row x_i has a label y_i of -1 or 1, and we want a score g(x) = w.x + b with
the label's sign. Many planes g = 0 may part the two classes, and the safest is the one that stays
farthest from both. Ask that y_i g(x_i) >= 1 for every row. Then no row is nearer to the plane than
1 / |w|, so the widest margin belongs to the shortest w.

Slack and C. Real classes overlap, so let a row fall short by a slack s_i, at a price of C a unit:

    minimise  1/2 |w|**2 + C sum_i s_i    subject to  y_i g(x_i) >= 1 - s_i  and  s_i >= 0

The Lagrangian. Turn each constraint into a fine, at a rate alpha_i >= 0 or mu_i >= 0:

    1/2 |w|**2 + C sum_i s_i + sum_i alpha_i (1 - s_i - y_i g(x_i)) - sum_i mu_i s_i

Where the constraints hold, no fine is positive. So whatever the rates, the least value of this over
all w, b and s is a floor under the cost. The problem is convex, and the highest floor meets the
lowest cost. At that least value, the derivatives are 0:

    in w:    w = sum_i alpha_i y_i x_i    so w is made of the rows with alpha > 0, the support vectors
    in b:    sum_i alpha_i y_i = 0        which is why SMO must move two multipliers at once
    in s_i:  alpha_i + mu_i = C           so alpha_i lies between 0 and C

The dual. Put these back in, and w, b, s and mu all vanish. With K_ij = x_i.x_j, the floor is -W, where

    W = 1/2 sum_ij alpha_i alpha_j y_i y_j K_ij - sum_i alpha_i

So minimise W, under the last two conditions. When the floor meets the cost, every fine is 0. A row
beyond the margin then has alpha = 0, and a row with slack has mu = 0, which is alpha = C. Only a row
right on the margin can lie in between. These are the KKT conditions, and they tell SMO when to stop.

The kernel. The rows now appear only in dot products, both in W and in the score, which has become
g(x) = sum_j alpha_j y_j x_j.x + b. Replace x.z by a kernel K(x, z), such as exp(-gamma |x - z|**2),
which is the dot product of x and z once they are mapped into a larger space. The same steps then find
the widest margin in that space, without ever going there. Back among the rows, the boundary is a curve.
"""

from __future__ import annotations

import random
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import smo

C, TOL = 0.6, 0.001


def coordinate_descent() -> None:
    """Minimise f = x1**2 + 2 x2**2 - x1 x2 + 1 over one variable at a time, holding the other."""
    x1, x2 = 4.0, 3.0
    for turn in range(5):
        print(f"  turn {turn}: x1 = {x1:.4f}, x2 = {x2:.4f}, f = {x1**2 + 2 * x2**2 - x1 * x2 + 1:.6f}")
        x1 = x2 / 2  # where df/dx1 = 2 x1 - x2 is 0
        x2 = x1 / 4  # where df/dx2 = 4 x2 - x1 is 0


def dot(x: list[float], z: list[float]) -> float:
    return sum(p * q for p, q in zip(x, z))


class SimplifiedSMO:
    """Solves the dual: minimise W, subject to sum_i alpha_i y_i = 0 and 0 <= alpha_i <= C."""

    def __init__(self, X: list[list[float]], y: list[float]) -> None:
        self.y = y
        self.K = [[dot(x, z) for z in X] for x in X]  # This is the only place where the rows are needed.
        self.alpha = [0.0] * len(X)
        self.b = 0.0
        self.steps = 0
        self.shown: set[str] = set()

    def error(self, i: int) -> float:
        """Return E = g(x) - y, where g(x) = sum_j alpha_j y_j K(x_j, x) + b."""
        return sum(a * y * k for a, y, k in zip(self.alpha, self.y, self.K[i]) if a) + self.b - self.y[i]

    def violates_kkt(self, i: int) -> bool:
        """At the optimum y g >= 1 unless alpha = C, and y g <= 1 unless alpha = 0."""
        excess = self.y[i] * self.error(i)  # y g - 1
        return (excess < -TOL and self.alpha[i] < C) or (excess > TOL and self.alpha[i] > 0)

    def step(self, i: int, j: int) -> bool:
        """Minimise W over alpha1 = alpha[i] and alpha2 = alpha[j]. Return whether they moved."""
        a1, a2, y1, y2 = self.alpha[i], self.alpha[j], self.y[i], self.y[j]
        E1, E2 = self.error(i), self.error(j)
        K11, K12, K22 = self.K[i][i], self.K[i][j], self.K[j][j]

        # y1 alpha1 + y2 alpha2 must not change, so the pair moves along a diagonal of the
        # square [0, C] x [0, C]. L and H are the values of alpha2 where it meets the edges.
        if y1 != y2:
            L, H = max(0.0, a2 - a1), min(C, C + a2 - a1)
        else:
            L, H = max(0.0, a1 + a2 - C), min(C, a1 + a2)

        # Adding d to alpha2 changes W by eta d**2 / 2 - slope d.
        eta = K11 + K22 - 2 * K12
        slope = y2 * (E1 - E2)
        if eta > 0:  # Go to the bottom of that parabola, and clip.
            new2 = min(max(a2 + slope / eta, L), H)
        else:  # The end-point rule: there is no bottom, so take the better end.
            new2 = min(L, H, key=lambda end: eta * (end - a2) ** 2 / 2 - slope * (end - a2))
        if abs(new2 - a2) < 1e-9:
            return False
        new1, new2 = snapped(a1 + y1 * y2 * (a2 - new2)), snapped(new2)

        # b1 would make E1 zero, and b2 would make E2 zero. KKT asks that of a row with
        # 0 < alpha < C. If both rows are at a bound, any b between b1 and b2 suits them.
        b1 = self.b - E1 - y1 * K11 * (new1 - a1) - y2 * K12 * (new2 - a2)
        b2 = self.b - E2 - y1 * K12 * (new1 - a1) - y2 * K22 * (new2 - a2)
        if 0 < new1 < C:
            rule, self.b = "b1", b1
        elif 0 < new2 < C:
            rule, self.b = "b2", b2
        else:
            rule, self.b = "midpoint", (b1 + b2) / 2

        self.alpha[i], self.alpha[j] = new1, new2
        self.steps += 1
        if self.steps <= 4 or rule not in self.shown:  # the first steps, and the first use of each rule
            self.shown.add(rule)
            print(
                f"  step {self.steps:2}, rows {i:2} and {j:2}: L = {L:.3f}, H = {H:.3f}, eta = {eta:6.2f},"
                f" alpha2 {a2:.3f} -> {new2:.3f}, b1 = {b1:6.3f}, b2 = {b2:6.3f}, take {rule}"
            )
        return True

    def solve(self) -> None:
        """Give each row that violates KKT random partners until one moves it. Stop when none moves."""
        rng = random.Random(0)
        rows = range(len(self.y))
        moved = True
        while moved:
            moved = False
            for i in rows:
                if self.violates_kkt(i):
                    moved |= any(self.step(i, j) for j in rng.sample(rows, len(rows)) if j != i)


def snapped(alpha: float) -> float:
    """Put a multiplier on the bound that only rounding keeps it from."""
    return 0.0 if alpha < 1e-12 else C if alpha > C - 1e-12 else alpha


def points() -> tuple[list[list[float]], list[float]]:
    if len(sys.argv) > 1:
        lines = Path(sys.argv[1]).read_text(encoding="utf-8-sig").splitlines()
        rows = [[float(word) for word in line.split()] for line in lines if line.strip()]
        if {row[-1] for row in rows} != {-1, 1} or len({len(row) for row in rows}) != 1:
            sys.exit("Every line must have the same features, and end in the label -1 or 1.")
        return [row[:-1] for row in rows], [row[-1] for row in rows]
    rng = random.Random(1)
    y = [-1.0, 1.0] * 20
    return [[rng.gauss(3 + 2 * label, 1), rng.gauss(label, 1)] for label in y], y


def show(name: str, w: list[float], b: float, support: list[int], steps: int) -> None:
    weights = ", ".join(f"{value:.3f}" for value in w)
    print(f"  {name:9} w = ({weights}), b = {b:.3f}, support vectors {sorted(support)}, {steps} steps")


def main() -> None:
    X, y = points()
    print("1. Coordinate descent improves one variable at a time. This f is least at (0, 0).")
    coordinate_descent()

    print("\n2. An SVM's multipliers must keep sum(y alpha) = 0. Hold all but alpha1, and that leaves")
    print("   alpha1 = -y1 * sum(the others' y alpha), its old value. So SMO moves two at a time:")
    textbook = SimplifiedSMO(X, y)
    textbook.solve()

    print("  ...\n\n3. smo.SVC chooses its pairs with care, and reaches the same answer.")
    beta = [alpha * label for alpha, label in zip(textbook.alpha, y)]
    w = [dot(beta, list(column)) for column in zip(*X)]
    show("textbook", w, textbook.b, [i for i, alpha in enumerate(textbook.alpha) if alpha], textbook.steps)
    model = smo.SVC(kernel="linear", C=C, tol=TOL).fit(X, y)
    show("smo.SVC", model.coef_[0], model.intercept_[0], model.support_, model.n_iter_)

    slack = [max(0.0, 1 - label * (dot(w, x) + textbook.b)) for x, label in zip(X, y)]
    cost = dot(w, w) / 2 + C * sum(slack)
    floor = sum(textbook.alpha) - dot(w, w) / 2  # This is -W, whose double sum is |w|**2.
    print(f"\n4. The margin costs {cost:.3f}, and the dual's floor is {floor:.3f}. So no other plane does much better.")


if __name__ == "__main__":
    main()
