"""Prints how far a terrain's STL lies from its height map's bicubic surface, by Blender's nearest-point search.

true_error.py HEIGHT_MAP MESH.stl. It takes seeded points away from the rim, so the true figure can only be larger.
"""

import sys

import bpy  # type: ignore[import-not-found, import-untyped, unused-ignore]  # noqa: F401 (it provides mathutils)
import numpy as np
from mathutils.bvhtree import BVHTree  # type: ignore[import-not-found, import-untyped, unused-ignore]
from numpy.typing import NDArray
from PIL import Image

from runs import AMOUNT

POINTS = 1_000_000


def catmull_rom(t: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(
        np.stack([t * (-1 + t * (2 - t)), 2 + t * t * (3 * t - 5), t * (1 + t * (4 - 3 * t)), t * t * (t - 1)]) / 2
    )


def main() -> None:
    heights = np.asarray(Image.open(sys.argv[1]), dtype=np.float64) / 65535
    rows, columns = heights.shape
    x, y = np.random.default_rng(1).uniform(3, [[columns - 4], [rows - 4]], (2, POINTS))
    across, down, left, top = catmull_rom(x % 1), catmull_rom(y % 1), x.astype(int) - 1, y.astype(int) - 1
    z = sum(down[j] * across[i] * heights[top + j, left + i] for j in range(4) for i in range(4))
    texel = 2 / max(rows, columns)
    points = np.stack([(x - (columns - 1) / 2) * texel, ((rows - 1) / 2 - y) * texel, AMOUNT * np.asarray(z)], axis=1)
    records = np.fromfile(sys.argv[2], [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")], offset=84)
    corners = records["corners"].reshape(-1, 3)
    tree = BVHTree.FromPolygons(corners.tolist(), np.arange(len(corners)).reshape(-1, 3).tolist(), all_triangles=True)
    print(max(tree.find_nearest(point)[3] for point in points.tolist()))


if __name__ == "__main__":
    main()
