"""Shu and Osher's problem, by a scheme that owes nothing to hexflux."""

import numpy as np


def weno(a, b, c, d, e):
    """The value to the right of c, by Jiang and Shu's fifth-order scheme."""
    stencils = (
        (0.1, 2 * a - 7 * b + 11 * c, a - 2 * b + c, a - 4 * b + 3 * c),
        (0.6, -b + 5 * c + 2 * d, b - 2 * c + d, b - d),
        (0.3, 2 * c + 5 * d - e, c - 2 * d + e, 3 * c - 4 * d + e),
    )
    total = weights = 0
    for share, value, bend, slope in stencils:
        weight = share / (1e-6 + 13 / 12 * bend**2 + slope**2 / 4) ** 2
        total, weights = total + weight * value, weights + weight
    return total / (6 * weights)


def shu_osher(cells=1600):
    """Cell centres on [-5, 5], and the density there at t = 1.8."""
    h, fastest = 10 / cells, 5
    x = -5 + h * (np.arange(cells) + 0.5)
    rho = np.where(x < -4, 3.857143, 1 + 0.2 * np.sin(5 * x))
    v, p = np.where(x < -4, 2.629369, 0), np.where(x < -4, 10.33333, 1)
    u = np.array([rho, rho * v, p / 0.4 + rho * v * v / 2])

    def rate(u):
        u = np.pad(u, ((0, 0), (3, 3)), "edge")
        v = u[1] / u[0]
        p = 0.4 * (u[2] - u[1] * v / 2)
        flux = np.array([u[1], u[1] * v + p, (u[2] + p) * v])
        right, left = (flux + fastest * u) / 2, (flux - fastest * u) / 2
        common = weno(*(right[:, i : cells + 1 + i] for i in range(5)))
        common += weno(*(left[:, i : cells + 1 + i] for i in range(5, 0, -1)))
        return -np.diff(common) / h

    steps = round(1.8 * fastest / (0.9 * h))
    for _ in range(steps):
        stage = u
        for blend in (1, 1 / 4, 2 / 3):
            stage = u + blend * (stage - u + 1.8 / steps * rate(stage))
        u = stage
    return x, u[0]
