"""The true surface of a flat base under a height map, worked out apart from Relievo to check its distances."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree  # type: ignore[import-not-found, import-untyped, unused-ignore]

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]

# A search for the nearest point starts from this many of the nearest points of a grid with this many steps a side.
STARTS, GRID_STEPS = 4, 32
NEWTON_STEPS = 5
# Beside a seam, heights bend to meet those of the side that owns it, over this share of the model's diameter.
SEAM_BAND = 0.02


def catmull_rom(share: Floats) -> Floats:
    """The weights of four texels in a row."""
    basis = np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2
    return np.asarray(share[:, None] ** np.arange(4) @ basis)


def owners(places: Floats, uvs: Floats) -> Indices:
    """For each row, the row in the same place that has the least u."""
    group = np.unique(places, axis=0, return_inverse=True)[1].ravel()
    order = np.lexsort((uvs[:, 0], group))
    return np.asarray(order[np.searchsorted(group[order], group)])


class Displaced:
    def __init__(self, positions: Floats, normals: Floats, uvs: Floats, heights: Floats) -> None:
        """The first three go by triangle and corner. The map is square, and has its bottom row first."""
        self.positions, self.normals, self.uvs, self.heights = positions, normals, uvs, heights
        corners, corner_uvs = positions.reshape(-1, 3), uvs.reshape(-1, 2)
        self.owners_of_corners = corner_uvs[owners(corners, corner_uvs)].reshape(uvs.shape)
        # Each edge lies opposite a corner. Its other side runs along it the other way.
        ends, end_uvs = (
            values[:, [[1, 2], [2, 0], [0, 1]]].reshape(len(corners), 2, -1) for values in (positions, uvs)
        )
        owner = owners(ends.sum(axis=1), end_uvs.sum(axis=1))
        is_own = (owner == np.arange(len(owner)))[:, None, None]
        self.owners_of_edges = np.where(is_own, end_uvs, end_uvs[owner, ::-1]).reshape(-1, 3, 2, 2)
        diameter = 2 * np.linalg.norm(corners - (corners.min(axis=0) + corners.max(axis=0)) / 2, axis=1).max()
        edge_length = np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1).mean()
        self.band = float(np.clip(SEAM_BAND * diameter / edge_length, 1 / 32, 0.5))

    def height(self, uv: Floats) -> Floats:
        place = uv * len(self.heights) - 0.5
        first = np.floor(place).astype(int)
        x, y = ((first[:, axis, None] + np.arange(-1, 3)) % len(self.heights) for axis in (0, 1))
        across, up = (catmull_rom(share) for share in (place - first).T)
        return np.asarray(np.einsum("ni,nj,nij->n", up, across, self.heights[y[:, :, None], x[:, None, :]]))

    def nearness(self, weight: Floats) -> Floats:
        share = np.clip(weight / self.band, 0, 1)
        return np.asarray(1 - share * share * (3 - 2 * share))

    def bend(self, triangles: Indices, weights: Floats) -> Floats:
        """What is added to the heights so that they meet the owners of the corners and the edges."""
        total = np.zeros(len(triangles))
        for k, (i, j) in enumerate([(1, 2), (2, 0), (0, 1)]):
            ours, theirs = self.uvs[triangles][:, [i, j]], self.owners_of_edges[triangles, k]
            along = weights[:, j] / np.maximum(weights[:, i] + weights[:, j], 1e-30)
            near_edge, near_end = self.nearness(weights[:, k]), self.nearness(np.minimum(along, 1 - along))
            terms = [(self.owners_of_corners[triangles, k], self.uvs[triangles, k], self.nearness(1 - weights[:, k]))]
            # The corner's term covers an edge's end already.
            for share, weight in ((along, near_edge), (along.round(), -near_edge * near_end)):
                a, b = (ends[:, 0] + share[:, None] * (ends[:, 1] - ends[:, 0]) for ends in (theirs, ours))
                terms.append((a, b, weight))
            for a, b, weight in terms:
                counts = (a != b).any(axis=1) & (weight != 0)
                total[counts] += (self.height(a[counts]) - self.height(b[counts])) * weight[counts]
        return total

    def point(self, triangles: Indices, weights: Floats) -> Floats:
        position, normal, uv = (
            np.einsum("ni,nik->nk", weights, values[triangles]) for values in (self.positions, self.normals, self.uvs)
        )
        height = self.height(uv) + self.bend(triangles, weights)
        return np.asarray(position + normal * (height / np.linalg.norm(normal, axis=1))[:, None])

    def tangents(self, triangles: Indices, weights: Floats) -> tuple[Floats, Floats]:
        """The points, and their changes with the second and with the third weight."""
        step, point = 1e-6, self.point(triangles, weights)
        moved = [self.point(triangles, weights + step * np.array(way)) for way in ([-1, 1, 0], [-1, 0, 1])]
        return point, (np.stack(moved, axis=1) - point[:, None]) / step

    def samples(self, count: int) -> Floats:
        """Random points by displaced area."""
        random = np.random.default_rng(1)
        triangles = random.integers(len(self.positions), size=5 * count)
        points, tangents = self.tangents(triangles, random.dirichlet([1, 1, 1], len(triangles)))
        areas = np.linalg.norm(np.cross(tangents[:, 0], tangents[:, 1]), axis=1)
        return np.asarray(points[random.choice(len(points), count, p=areas / areas.sum())])

    def distances(self, targets: Floats) -> Floats:
        """Each start descends by Gauss-Newton steps, within its own triangle."""
        steps = range(GRID_STEPS + 1)
        grid = np.array([[GRID_STEPS - i - j, i, j] for i in steps for j in steps if i + j <= GRID_STEPS]) / GRID_STEPS
        tree = KDTree(np.concatenate([self.point(np.full(len(grid), each), grid) for each in range(len(self.uvs))]))
        nearest = np.full(len(targets), np.inf)
        for start in tree.query(targets, STARTS)[1].T:
            triangles, weights = start // len(grid), grid[start % len(grid)]
            for _ in range(NEWTON_STEPS):
                points, tangents = self.tangents(triangles, weights)
                nearest = np.minimum(nearest, np.linalg.norm(targets - points, axis=1))
                pull = tangents @ (targets - points)[:, :, None]
                step = np.linalg.solve(tangents @ tangents.transpose(0, 2, 1), pull)[:, :, 0]
                weights = np.maximum(weights + np.column_stack([-step.sum(axis=1), step]), 0)
                weights /= weights.sum(axis=1, keepdims=True)
        return nearest
