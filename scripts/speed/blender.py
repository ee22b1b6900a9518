"""Has Blender subdivide a sphere to 5.2 million triangles, displace it and save it: blender.py HEIGHT_MAP OUT.stl."""

import sys
from pathlib import Path

import bpy  # type: ignore[import-not-found, import-untyped, unused-ignore]


def main() -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    picture = bpy.data.images.load(str(Path(sys.argv[1]).resolve()))
    picture.colorspace_settings.name = "Non-Color"
    heights = bpy.data.textures.new("heights", "IMAGE")
    heights.image, heights.extension = picture, "EXTEND"
    bpy.ops.mesh.primitive_uv_sphere_add(segments=64, ring_count=40)
    modifiers = bpy.context.object.modifiers
    modifiers.new("finer", "SUBSURF").levels = 5
    relief = modifiers.new("relief", "DISPLACE")
    relief.texture, relief.texture_coords, relief.strength = heights, "UV", 0.4
    bpy.ops.wm.stl_export(filepath=sys.argv[2])


if __name__ == "__main__":
    main()
