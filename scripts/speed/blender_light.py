"""Has Blender draw a PLY under an environment, as a linear EXR with alpha: blender_light.py JOB.json.

`light.py` writes the job. Its axes are Relievo's, and its camera looks at the origin."""

import json
import math
import sys
import time
from pathlib import Path
from typing import Any

import bpy  # type: ignore[import-not-found, import-untyped, unused-ignore]
import mathutils  # type: ignore[import-not-found, import-untyped, unused-ignore]

# Blender has +Z up, and the middle of an environment toward +X. Relievo has +Y up, and that middle toward -Z.
BLENDER_FROM_RELIEVO = mathutils.Matrix([(0, 0, -1), (-1, 0, 0), (0, 1, 0)])
BOUNCES = 8


def add_object(job: dict[str, Any]) -> None:
    bpy.ops.wm.ply_import(filepath=job["mesh"], forward_axis="Y", up_axis="Z")
    mesh = bpy.context.object
    mesh.matrix_world = BLENDER_FROM_RELIEVO.to_4x4()
    mesh.data.shade_smooth()
    material = bpy.data.materials.new("surface")
    given = {"Base Color": (*job["albedo"], 1), "Roughness": job["roughness"], "Metallic": job["metalness"]}
    for name, value in given.items():
        material.node_tree.nodes["Principled BSDF"].inputs[name].default_value = value
    mesh.data.materials.clear()
    mesh.data.materials.append(material)


def add_environment(path: str) -> None:
    world = bpy.context.scene.world = bpy.data.worlds.new("environment")
    world.use_sun_shadow = True
    picture = world.node_tree.nodes.new("ShaderNodeTexEnvironment")
    picture.image = bpy.data.images.load(path)
    world.node_tree.links.new(picture.outputs["Color"], world.node_tree.nodes["Background"].inputs["Color"])


def add_camera(eye: list[float], fov: float) -> None:
    bpy.ops.object.camera_add(location=BLENDER_FROM_RELIEVO @ mathutils.Vector(eye))
    camera = bpy.context.scene.camera = bpy.context.object
    camera.rotation_euler = camera.location.to_track_quat("Z", "Y").to_euler()
    camera.data.sensor_fit = "VERTICAL"
    camera.data.angle_y = math.radians(fov)


def set_up_engines(job: dict[str, Any]) -> None:
    scene = bpy.context.scene
    scene.render.engine = job["engine"]
    scene.render.film_transparent = True
    scene.render.resolution_x = scene.render.resolution_y = job["size"]
    scene.render.filter_size = 1
    scene.render.image_settings.file_format = "OPEN_EXR"
    scene.render.filepath = job["output"]
    scene.eevee.taa_render_samples = 16
    scene.eevee.use_raytracing = True
    # Everything that trades the right answer for less noise is off.
    cycles = scene.cycles
    cycles.samples = job["samples"]
    cycles.use_denoising = cycles.use_adaptive_sampling = False
    cycles.sample_clamp_indirect = cycles.blur_glossy = 0
    cycles.diffuse_bounces = cycles.glossy_bounces = BOUNCES
    cycles.pixel_filter_type = "BOX"


def main() -> None:
    job = json.loads(Path(sys.argv[1]).read_text())
    bpy.ops.wm.read_factory_settings(use_empty=True)
    add_object(job)
    add_environment(job["environment"])
    add_camera(job["eye"], job["fov"])
    set_up_engines(job)
    start = time.process_time()
    bpy.ops.render.render(write_still=True)
    # Starting Blender and importing the mesh do not count.
    Path(job["output"]).with_suffix(".seconds").write_text(str(time.process_time() - start))


if __name__ == "__main__":
    main()
