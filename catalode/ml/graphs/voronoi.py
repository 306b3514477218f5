"""The solid angles under which an atom sees the faces of its Voronoi cell."""

import math

import numpy as np

from catalode.util.compiled import compiled

_FAR = 1e4  # Å. A cell that is open to the vacuum is closed this far out.
_ON_PLANE = 1e-9
_Vector = tuple[float, float, float]


def solid_angles(vectors: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """For each vector from an atom to a neighbour. One that shares no face gets zero.

    The vectors are in the order of their `centres`, and it is quickest with the nearest first.
    """
    across = np.cross(vectors, np.eye(3)[abs(vectors).argmin(axis=1)])
    sides = np.stack([across, np.cross(vectors, across)], axis=1)
    sides *= _FAR / np.linalg.norm(sides, axis=2, keepdims=True)
    squares = vectors[:, None] / 2 + np.hstack([sides, -sides])
    first, last = (np.searchsorted(centres, centres, side) for side in ("left", "right"))
    angles, faces = np.zeros(len(vectors)), np.empty((2, (last - first).max(initial=0) + 4, 3))
    _measure(vectors, squares, first, last, faces, angles)
    return angles


@compiled()
def _measure(
    vectors: np.ndarray,
    squares: np.ndarray,
    first: np.ndarray,
    last: np.ndarray,
    faces: np.ndarray,
    angles: np.ndarray,
) -> None:
    """A face begins as a square halfway to its neighbour. The others cut off what is nearer them.

    The corners pass to and fro between the two `faces`.
    """
    for own in range(len(vectors)):
        old, corners = 0, 4
        for corner in range(corners):
            for axis in range(3):
                faces[old, corner, axis] = squares[own, corner, axis]
        for other in range(first[own], last[own]):
            if other == own or not corners:
                continue
            normal = vectors[other, 0], vectors[other, 1], vectors[other, 2]
            halfway, kept = _dot(normal, normal) / 2 + _ON_PLANE, 0
            here = _corner(faces, old, corners - 1)
            for corner in range(corners):
                there = _corner(faces, old, corner)
                beyond, next_beyond = _dot(here, normal) - halfway, _dot(there, normal) - halfway
                if (beyond <= 0) != (next_beyond <= 0):
                    share = beyond / (beyond - next_beyond)
                    for axis in range(3):
                        faces[1 - old, kept, axis] = here[axis] + share * (there[axis] - here[axis])
                    kept += 1
                if next_beyond <= 0:
                    for axis in range(3):
                        faces[1 - old, kept, axis] = there[axis]
                    kept += 1
                here = there
            old, corners = 1 - old, kept
        for corner in range(2, corners):
            b, c = _corner(faces, old, corner - 1), _corner(faces, old, corner)
            angles[own] += _triangle(_corner(faces, old, 0), b, c)


@compiled(inline="always")
def _corner(faces: np.ndarray, face: int, corner: int) -> _Vector:
    return faces[face, corner, 0], faces[face, corner, 1], faces[face, corner, 2]


@compiled()
def _triangle(a: _Vector, b: _Vector, c: _Vector) -> float:
    """Its solid angle from the origin (Van Oosterom and Strackee, 1983)."""
    la, lb, lc = math.sqrt(_dot(a, a)), math.sqrt(_dot(b, b)), math.sqrt(_dot(c, c))
    cross = b[1] * c[2] - b[2] * c[1], b[2] * c[0] - b[0] * c[2], b[0] * c[1] - b[1] * c[0]
    below = la * lb * lc + _dot(a, b) * lc + _dot(a, c) * lb + _dot(b, c) * la
    return 2 * math.atan2(abs(_dot(a, cross)), below)


@compiled()
def _dot(a: _Vector, b: _Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
