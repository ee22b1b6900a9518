"""Blender's side of a bake. It prints its figures as the last line.

blender_bake.py check FOLDER SCULPT   the distances between a sculpt and the true surface of its baked heights
blender_bake.py rebuild FOLDER SCULPT the same for the base as Blender displaces it, with the summary's settings
blender_bake.py normals FOLDER SCULPT bakes the folder's normal map again in Cycles, and compares the two
"""

import json
import sys
from pathlib import Path
from typing import Any

import bpy  # type: ignore[import-not-found, import-untyped, unused-ignore]
import numpy as np
from numpy.typing import ArrayLike, NDArray

from displaced import Displaced

# Only `bpy` makes this module.
from mathutils.bvhtree import BVHTree  # type: ignore[import-not-found, import-untyped, unused-ignore] # isort: skip

SAMPLES = 100_000
# As many as Relievo takes for each texel.
SAMPLES_PER_TEXEL = 4


def imported(path: str) -> Any:  # noqa: ANN401
    """In the file's own coordinates."""
    read = bpy.ops.wm.obj_import if path.endswith(".obj") else bpy.ops.wm.ply_import
    read(filepath=path, forward_axis="Y", up_axis="Z")
    return bpy.context.object


def data_map(path: Path) -> Any:  # noqa: ANN401
    picture = bpy.data.images.load(str(path.resolve()))
    picture.colorspace_settings.name = "Non-Color"
    return picture


def sampled(model: Any) -> tuple[NDArray[np.float64], Any]:  # noqa: ANN401
    """Random points by area, and a tree for finding the nearest point."""
    graph = bpy.context.evaluated_depsgraph_get()
    mesh = model.evaluated_get(graph).data
    points, faces = np.empty(3 * len(mesh.vertices), np.float32), np.empty(3 * len(mesh.loop_triangles), np.int32)
    mesh.vertices.foreach_get("co", points)
    mesh.loop_triangles.foreach_get("vertices", faces)
    corners = points.reshape(-1, 3)[faces.reshape(-1, 3)].astype(np.float64)
    areas = np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1)
    random = np.random.default_rng(1)
    chosen = corners[random.choice(len(areas), SAMPLES, p=areas / areas.sum())]
    return np.einsum("ij,ijk->ik", random.dirichlet([1, 1, 1], SAMPLES), chosen), BVHTree.FromObject(model, graph)


def larger(*ways: ArrayLike) -> dict[str, float]:
    """The figures of the worse direction."""
    both = np.array(ways)
    return {"mean": float(both.mean(axis=1).max()), "p99": float(np.quantile(both, 0.99, axis=1).max())}


def to_mesh(points: NDArray[np.float64], tree: Any) -> list[float]:  # noqa: ANN401
    return [tree.find_nearest(point)[3] for point in points]


def between_meshes(a: Any, b: Any) -> dict[str, float]:  # noqa: ANN401
    (on_a, tree_a), (on_b, tree_b) = sampled(a), sampled(b)
    return larger(to_mesh(on_a, tree_b), to_mesh(on_b, tree_a))


def to_true_surface(folder: Path, sculpt: Any) -> dict[str, float]:  # noqa: ANN401
    base, picture = imported(str(folder / "base.obj")).data, data_map(folder / "height.exr")
    texels = np.empty(len(picture.pixels), np.float32)
    picture.pixels.foreach_get(texels)
    positions, normals, uvs = (
        np.array(values).reshape(len(base.polygons), 3, -1)
        for values in (
            [base.vertices[loop.vertex_index].co for loop in base.loops],
            [normal.vector for normal in base.corner_normals],
            [uv.vector for uv in base.uv_layers[0].uv],
        )
    )
    surface = Displaced(positions, normals, uvs, texels[::4].reshape(picture.size).astype(np.float64))
    on_sculpt, tree = sampled(sculpt)
    return larger(to_mesh(surface.samples(SAMPLES), tree), surface.distances(on_sculpt))


def rebuilt(folder: Path) -> Any:  # noqa: ANN401
    base = imported(str(folder / "base.obj"))
    finer = base.modifiers.new("finer", "SUBSURF")
    finer.subdivision_type, finer.levels, finer.use_custom_normals = "SIMPLE", 6, True
    has_vectors = (folder / "vdm.exr").exists()
    texture = bpy.data.textures.new("relief", "IMAGE")
    texture.image, texture.use_clamp = data_map(folder / ("vdm.exr" if has_vectors else "height.exr")), False
    relief = base.modifiers.new("relief", "DISPLACE")
    relief.texture, relief.texture_coords, relief.mid_level, relief.strength = texture, "UV", 0, 1
    relief.direction = "RGB_TO_XYZ" if has_vectors else "CUSTOM_NORMAL"
    return base


def normal_errors(folder: Path, sculpt_path: str) -> dict[str, float]:
    """The angles between the two normal maps, in degrees."""
    sculpt = imported(sculpt_path)
    bpy.ops.object.shade_smooth()
    base = imported(str(folder / "base.obj"))
    ours = data_map(folder / "normal.png")
    theirs = bpy.data.images.new("theirs", *ours.size, alpha=True, is_data=True)
    theirs.generated_color = (0, 0, 0, 0)
    material = bpy.data.materials.new("baked")
    material.node_tree.nodes.active = material.node_tree.nodes.new("ShaderNodeTexImage")
    material.node_tree.nodes.active.image = theirs
    base.data.materials.append(material)
    sculpt.select_set(True)
    scene = bpy.context.scene
    scene.render.engine, scene.cycles.samples = "CYCLES", SAMPLES_PER_TEXEL
    reach = 0.015 * max(sculpt.dimensions)
    bpy.ops.object.bake(type="NORMAL", use_selected_to_active=True, cage_extrusion=reach, margin=0, use_clear=False)
    texels = np.empty((2, len(ours.pixels)), np.float32)
    ours.pixels.foreach_get(texels[0])
    theirs.pixels.foreach_get(texels[1])
    normals = 2 * texels.reshape(2, -1, 4)[:, texels[1, 3::4] == 1, :3] - 1
    normals = normals / np.linalg.norm(normals, axis=2, keepdims=True)
    angles = np.degrees(np.arccos(np.clip((normals[0] * normals[1]).sum(axis=1), -1, 1)))
    return {"median": float(np.median(angles)), "p99": float(np.quantile(angles, 0.99))}


def main() -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    task, first, second = sys.argv[1:]
    if task == "normals":
        figures = normal_errors(Path(first), second)
    elif task == "rebuild":
        figures = between_meshes(rebuilt(Path(first)), imported(second))
    else:
        figures = to_true_surface(Path(first), imported(second))
    print(json.dumps(figures), flush=True)


if __name__ == "__main__":
    main()
