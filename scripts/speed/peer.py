"""f3d, which cannot displace. For the bumpy scene, numpy builds the surface from the map as a static mesh.

peer.py MAP SPLITS WIDTHxHEIGHT frames COUNT   prints the median frame time, as JSON
peer.py MAP SPLITS WIDTHxHEIGHT still OUT      saves one picture with ambient occlusion
peer.py MAP SPLITS WIDTHxHEIGHT occlusion OUT  saves the occlusion alone
peer.py MESH - WIDTHxHEIGHT frames COUNT       times a mesh from a file, framed by its bounds
"""

import ctypes
import json
import math
import statistics
import sys
import time
from itertools import combinations
from pathlib import Path

import f3d
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from bumpy import AMOUNT, Floats

Indices = NDArray[np.int64]

GL_RENDERER = 0x1F01
OCCLUSION = "render.effect.ambient_occlusion"
WARM_UP_FRAMES = 3
# In degrees, so that a terrain is not seen edge-on.
ELEVATION = 25


def unit(vectors: Floats) -> Floats:
    lengths: Floats = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / lengths


def icosphere(splits: int) -> tuple[Floats, Indices]:
    golden = (1 + math.sqrt(5)) / 2
    points = unit(np.array([np.roll([0, a, b], k) for k in range(3) for a in (-1, 1) for b in (-golden, golden)]))
    triples = (t for t in combinations(range(12), 3) if all(points[a] @ points[b] > 0 for a, b in combinations(t, 2)))
    faces = np.array([t if np.linalg.det(points[list(t)]) > 0 else t[::-1] for t in triples])
    for _ in range(splits):
        ends = np.sort(np.stack([faces, np.roll(faces, -1, axis=1)]), axis=0)
        keys, edges = np.unique(ends[0] * len(points) + ends[1], return_inverse=True)
        middles = edges.reshape(-1, 3) + len(points)
        points = np.concatenate([points, unit(points[keys // len(points)] + points[keys % len(points)])])
        corners = np.stack([faces, middles, np.roll(middles, 1, axis=1)], axis=-1)
        faces = np.concatenate([corners, middles[:, None]], axis=1).reshape(-1, 3)
    return points, faces


def sampled(path: str, directions: Floats) -> Floats:
    texels = np.asarray(Image.open(path)) / 65535
    rows, columns = texels.shape
    x = (np.arctan2(directions[:, 0], directions[:, 2]) / math.tau + 0.5) * columns - 0.5
    y = np.clip(np.arccos(directions[:, 1]) / math.pi * rows - 0.5, 0, rows - 1.001)
    left, top = np.floor(x).astype(int), y.astype(int)
    upper, lower = (
        texels[row, left % columns] * (1 - x % 1) + texels[row, (left + 1) % columns] * (x % 1)
        for row in (top, top + 1)
    )
    heights: Floats = upper * (1 - y % 1) + lower * (y % 1)
    return heights


def displaced(path: str, splits: int) -> f3d.Mesh:
    directions, faces = icosphere(splits)
    points = directions * (1 + AMOUNT * (sampled(path, directions) - 0.5))[:, None]
    areas = np.cross(points[faces[:, 1]] - points[faces[:, 0]], points[faces[:, 2]] - points[faces[:, 0]])
    normals = np.stack([np.bincount(faces.ravel(), area.repeat(3)) for area in areas.T], axis=1).astype(np.float64)
    return f3d.Mesh(
        points=points.ravel().tolist(),
        normals=unit(normals).ravel().tolist(),
        face_sides=[3] * len(faces),
        face_indices=faces.ravel().tolist(),
    )


def aim(engine: f3d.Engine) -> None:
    camera = engine.window.camera
    camera.position, camera.focal_point = (0, 0, 5), (0, 0, 0)
    camera.view_up, camera.view_angle = (0, 1, 0), 30


def time_frames(engine: f3d.Engine, count: int) -> None:
    """As `relievo bench` does: one orbit, waiting for the GPU after each frame."""
    look_up = ctypes.CDLL("libEGL.so.1").eglGetProcAddress
    look_up.restype = ctypes.c_void_p
    finish = ctypes.CFUNCTYPE(None)(look_up(b"glFinish"))
    get_string = ctypes.CFUNCTYPE(ctypes.c_char_p, ctypes.c_uint)(look_up(b"glGetString"))
    times = []
    for _ in range(WARM_UP_FRAMES + count):
        start = time.perf_counter()
        engine.window.camera.azimuth(360 / count)
        engine.window.render()
        finish()
        times.append(1000 * (time.perf_counter() - start))
    median = statistics.median(times[WARM_UP_FRAMES:])
    print(json.dumps({"frame_ms": median, "renderer": get_string(GL_RENDERER).decode()}))


def brightness(engine: f3d.Engine) -> Floats:
    image = engine.window.render_to_image()
    pixels = np.frombuffer(image.content, np.uint8).reshape(image.height, image.width, -1)
    return pixels[::-1, :, 0].astype(np.float64)


def main(path: str, splits: str, size: str, task: str, argument: str) -> None:
    engine = f3d.Engine.create_egl()
    width, height = map(int, size.split("x"))
    engine.window.size = (width, height)
    engine.options[OCCLUSION] = True
    if splits == "-":
        engine.scene.add(Path(path))
        engine.window.camera.elevation(ELEVATION)
    else:
        engine.scene.add(displaced(path, int(splits)))
        aim(engine)
    if task == "frames":
        time_frames(engine, int(argument))
    elif task == "still":
        engine.window.render_to_image().save(Path(argument))
    else:
        occluded = brightness(engine)
        engine.options[OCCLUSION] = False
        openness = np.minimum(occluded / np.maximum(brightness(engine), 1), 1)
        Image.fromarray(np.round(255 * openness).astype(np.uint8)).save(argument)


if __name__ == "__main__":
    main(*sys.argv[1:])
