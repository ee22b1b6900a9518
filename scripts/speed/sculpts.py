"""Writes a dense closed model as a PLY: sculpts.py rock|knot TRIANGLES OUT.ply."""

import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]
Faces = NDArray[np.int64]


def waves(points: Points, octaves: int, frequency: float) -> Points:
    """Ridges of ever finer sines in random directions, about 1 high."""
    random = np.random.default_rng(7)
    heights = np.zeros(len(points))
    for octave in range(octaves):
        for direction in random.normal(size=(4, 3)):
            heights -= np.abs(np.sin(points @ direction * frequency * 2**octave + random.uniform(0, 6))) / 2.3**octave
    return np.asarray((heights - heights.mean()) / 4)


def grid(rows: int, columns: int) -> Faces:
    """The triangles of a grid that closes round in both directions."""
    row, column = np.divmod(np.arange(rows * columns), columns)
    a, b, c, d = ((row + i) % rows * columns + (column + j) % columns for i, j in ((0, 0), (1, 0), (1, 1), (0, 1)))
    return np.concatenate([np.stack([a, b, c], 1), np.stack([a, c, d], 1)])


def rock(triangles: int) -> tuple[Points, Faces]:
    side = int(np.ceil(np.sqrt(triangles / 12))) + 1
    cells = grid(side, side)
    cells = cells[(np.ptp(cells // side, axis=1) == 1) & (np.ptp(cells % side, axis=1) == 1)]
    across, down = np.divmod(np.arange(side * side), side)
    lattice, faces = [], []
    for face in range(6):
        lattice.append(np.roll(np.stack([across, down, np.full(side * side, face // 3 * (side - 1))], 1), face, axis=1))
        faces.append((cells if face >= 3 else cells[:, ::-1]) + face * side * side)
    corners, welded = np.unique(np.concatenate(lattice), axis=0, return_inverse=True)
    points = np.tan((corners / (side - 1) - 0.5) * np.pi / 2)
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    return points * (1 + 0.35 * waves(points, 6, 1))[:, None] * [1.3, 0.9, 1], welded.ravel()[np.concatenate(faces)]


def knot(triangles: int) -> tuple[Points, Faces]:
    columns = int(np.ceil(np.sqrt(triangles / 24)))
    ring, corner = np.divmod(np.arange(12 * columns**2), columns)
    along, around = 2 * np.pi * ring / (12 * columns), 2 * np.pi * corner / columns

    def centre(angle: Points) -> Points:
        radius = 2 + np.cos(3 * angle)
        return np.stack([radius * np.cos(2 * angle), radius * np.sin(2 * angle), np.sin(3 * angle)], 1)

    tangent = centre(along + 1e-4) - centre(along)
    side = np.cross(tangent, [0, 0, 1])
    axes = [axis / np.linalg.norm(axis, axis=1, keepdims=True) for axis in (side, np.cross(side, tangent))]
    outward = axes[0] * np.cos(around)[:, None] + axes[1] * np.sin(around)[:, None]
    radius = 0.55 + 0.12 * waves(centre(along) + 0.55 * outward, 4, 2)
    return centre(along) + outward * radius[:, None], grid(12 * columns, columns)


def main() -> None:
    points, faces = {"rock": rock, "knot": knot}[sys.argv[1]](int(sys.argv[2]))
    records = np.zeros(len(faces), [("count", "u1"), ("corners", "<i4", 3)])
    records["count"], records["corners"] = 3, faces
    header = (
        f"ply\nformat binary_little_endian 1.0\nelement vertex {len(points)}\n"
        "property float x\nproperty float y\nproperty float z\n"
        f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    )
    Path(sys.argv[3]).write_bytes(header.encode() + points.astype("<f4").tobytes() + records.tobytes())


if __name__ == "__main__":
    main()
