"""Compares Relievo's lit pictures with those of Cycles, and prints the table of docs/accuracy.md.

Each linear picture is scaled so that the object's median luminance is middle grey, and is then clipped and encoded as
sRGB. So neither exposure nor tone mapping counts. The error is the mean FLIP over the object."""

import argparse
import importlib.util
import json
import os
from dataclasses import dataclass
from pathlib import Path

import flip_evaluator  # type: ignore[import-not-found, import-untyped, unused-ignore]
import numpy as np
import OpenEXR  # type: ignore[import-not-found, import-untyped, unused-ignore]
from numpy.typing import NDArray
from PIL import Image

from runs import row, run, script

SIZE = 256
FOV = 30
SAMPLES = 256
MIDDLE_GREY = 0.18
LUMINANCE = np.array([0.2126, 0.7152, 0.0722])

Picture = NDArray[np.float64]


@dataclass
class Scene:
    name: str
    surface: str
    # The flags that choose the triangles which Blender gets.
    mesh: str
    eye: str
    color: tuple[int, int, int]
    roughness: float
    metalness: float
    # A file of the corpus if it ends in .hdr, one of Blender's own if in .exr, and otherwise a generated sky.
    environment: str


BALL = "--displace noise --seed 41 --amount 0.45 --noise-frequency 2.5 --noise-octaves 2"
RIDGES = "--displace noise --noise ridged --seed 7 --amount 0.4 --noise-frequency 1.6 --noise-octaves 3"
RING = "--shape torus --displace noise --seed 5 --amount 0.18 --noise-frequency 4 --noise-octaves 2"
HILLS = "--shape plane --displace noise --noise billow --seed 12 --amount 0.5 --noise-frequency 2 --noise-octaves 3"
KNOT = "--mesh builtin:knot --displace noise --seed 2 --amount 0.06 --noise-frequency 7 --noise-octaves 2"
BLOCK = "--shape cube --displace noise --seed 9 --amount 0.3 --noise-frequency 3 --noise-octaves 2"
PIPE = "--shape cylinder --displace noise --seed 3 --amount 0.25 --noise-frequency 3 --noise-octaves 2"
DUNES = "--shape plane --displace noise --warp 1 --seed 21 --amount 0.5 --noise-frequency 1.8 --noise-octaves 2"
PLAIN_KNOT = "--mesh builtin:knot --displace noise --seed 8 --amount 0.12 --noise-frequency 2.5 --noise-octaves 1"
LOAF = "--shape torus --displace noise --noise billow --seed 14 --amount 0.2 --noise-frequency 2.2 --noise-octaves 2"
EVEN = "--subdivide 3 --level 12"
CLOSE = "--max-error 0.0006"
CLOSER = "--max-error 0.0003"
VENICE = "venice_sunset_1k.hdr"
STUDIO = "studio_small_03_1k.hdr"

# The light's constants were tuned on these.
TUNED = [
    Scene("Plaster ball", BALL, EVEN, "2.5,1.5,4", (230, 225, 215), 0.8, 0, VENICE),
    Scene("Gold ball", BALL, EVEN, "2.5,1.5,4", (250, 205, 110), 0.3, 1, VENICE),
    Scene("Red plastic ball", BALL, EVEN, "2.5,1.5,4", (200, 60, 40), 0.35, 0, STUDIO),
    Scene("Clay ball", BALL, EVEN, "2.5,1.5,4", (170, 150, 130), 0.7, 0, STUDIO),
    Scene("Steel pipe", PIPE, CLOSE, "3,3,5", (200, 200, 205), 0.25, 1, "studio.exr"),
    Scene("Yellow block", BLOCK, CLOSE, "-4,3,5", (235, 200, 60), 0.5, 0, "city.exr"),
    Scene("Copper ring", RING, CLOSE, "1.5,3,3.6", (240, 160, 130), 0.45, 1, "courtyard.exr"),
    Scene("Chalk hills", HILLS, CLOSE, "-2,2.4,3", (215, 210, 200), 0.9, 0, "sunrise.exr"),
    Scene("Blue glazed knot", KNOT, CLOSE, "-1.5,1.5,4.2", (50, 100, 190), 0.2, 0, "interior.exr"),
]
UNSEEN = [
    Scene("Green ridged ball", RIDGES, CLOSE, "-3,2,-3.5", (110, 170, 100), 0.55, 0, "forest.exr"),
    Scene("Bronze dunes", DUNES, CLOSER, "2,2.6,2.8", (215, 165, 105), 0.55, 1, "night.exr"),
    Scene("Porcelain knot", PLAIN_KNOT, CLOSER, "2,1,5", (235, 235, 228), 0.25, 0, "softboxes"),
    Scene("Terracotta ring", LOAF, CLOSER, "-2,2.6,3", (195, 110, 75), 0.85, 0, "afternoon"),
]
COLUMNS = {"Default": "", "`--ao off`": "--ao off", "One sample": "--samples 1"}
REFERENCE = f"--technique reference --rays {SAMPLES}"


def generated_sky(name: str) -> NDArray[np.float32]:
    """Three softboxes in a dim room, or a high sun with a bank of cloud over sandy ground."""
    altitude, azimuth = np.meshgrid(np.linspace(90, -90, 512), np.linspace(-180, 180, 1024), indexing="ij")

    def patch(centre: tuple[float, float], half_size: tuple[float, float]) -> NDArray[np.bool_]:
        return np.asarray((abs(azimuth - centre[0]) < half_size[0]) & (abs(altitude - centre[1]) < half_size[1]))

    sky = np.full((*altitude.shape, 3), 0.12, dtype=np.float32)
    if name == "softboxes":
        sky[patch((-130, 35), (20, 15))] = (14, 13, 11)
        sky[patch((110, 10), (5, 25))] = (7, 9, 13)
        sky[patch((10, 50), (12, 6))] = (25, 20, 14)
    else:
        sky[:] = np.where(altitude[..., None] > 0, (0.25, 0.42, 0.85), (0.4, 0.32, 0.22))
        sky[patch((-40, 20), (45, 12))] = (2.2, 2.2, 2.3)
        sky[patch((125, 42), (0.7, 0.5))] = (22000, 20000, 16500)
    return sky


def environment_of(scene: Scene, folder: Path) -> Path:
    if "." not in scene.environment:
        path = folder / "sky.exr"
        OpenEXR.File({"type": OpenEXR.scanlineimage}, {"RGB": generated_sky(scene.environment)}).write(str(path))
        return path
    if scene.environment.endswith(".hdr"):
        return Path(os.environ["RELIEVO_CORPUS"]) / "environments" / scene.environment
    blender = importlib.util.find_spec("bpy")
    assert blender and blender.origin
    return next(Path(blender.origin).parent.glob(f"*/datafiles/studiolights/world/{scene.environment}"))


def read(path: Path) -> Picture:
    return np.asarray(OpenEXR.File(str(path)).channels()["RGBA"].pixels, dtype=np.float64)


def displayed(picture: Picture, is_object: NDArray[np.bool_]) -> Picture:
    color = picture[..., :3]
    color = np.clip(color * MIDDLE_GREY / np.median((color @ LUMINANCE)[is_object]), 0, 1)
    return np.asarray(np.where(color <= 0.0031308, 12.92 * color, 1.055 * color ** (1 / 2.4) - 0.055))


def flip(test: Picture, truth: Picture) -> float:
    is_object = truth[..., 3] > 0.5
    pair = [displayed(picture, is_object).astype(np.float32) for picture in (truth, test)]
    errors, _, _ = flip_evaluator.evaluate(*pair, "LDR", applyMagma=False)
    return float(errors[..., 0][is_object].mean())


def in_blender(relievo: str, scene: Scene, engine: str, folder: Path) -> tuple[Picture, float]:
    """Blender's picture and its CPU seconds. A picture that the folder already holds is not drawn again."""
    output = folder / f"{engine.lower()}.exr"
    if not output.exists():
        mesh = folder / "mesh.ply"
        run([relievo, "export", *scene.surface.split(), *scene.mesh.split(), "--up", "y", "-o", str(mesh)])
        encoded = np.array(scene.color) / 255
        albedo = np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)
        job = {
            "mesh": str(mesh),
            "environment": str(environment_of(scene, folder)),
            "output": str(output),
            "engine": engine,
            "albedo": albedo.tolist(),
            "roughness": scene.roughness,
            "metalness": scene.metalness,
            "eye": [float(part) for part in scene.eye.split(",")],
            "fov": FOV,
            "size": SIZE,
            "samples": SAMPLES,
        }
        (folder / "job.json").write_text(json.dumps(job))
        script("blender_light.py", str(folder / "job.json"))
    return read(output), float(output.with_suffix(".seconds").read_text())


def in_relievo(relievo: str, scene: Scene, flags: str, folder: Path) -> tuple[Picture, float]:
    """Relievo's picture, and the CPU seconds of its whole process."""
    color, output = folder / "color.png", folder / "relievo.exr"
    Image.new("RGB", (4, 4), scene.color).save(color)
    view = f"--eye={scene.eye} --target 0,0,0 --fov {FOV} --resolution {SIZE}x{SIZE} --background transparent"
    material = f"--roughness {scene.roughness} --metalness {scene.metalness}"
    files = ["--color-map", str(color), "--environment", str(environment_of(scene, folder)), "-o", str(output)]
    drawn = run([relievo, "render", *f"{scene.surface} {view} {material} {flags}".split(), *files])
    return read(output), drawn.cpu_seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("relievo")
    parser.add_argument("--folder", type=Path, default=Path("target/light"), help="keeps Blender's pictures")
    arguments = parser.parse_args()
    headings = ["Scene", "Environment", *COLUMNS, "Eevee", "Reference", "Its CPU s", "Cycles's CPU s"]
    print(row(*headings), row(*["---"] * len(headings)), sep="\n")
    for scene in TUNED + UNSEEN:
        folder = arguments.folder.resolve() / scene.name.replace(" ", "-")
        folder.mkdir(parents=True, exist_ok=True)
        truth, cycles_seconds = in_blender(arguments.relievo, scene, "CYCLES", folder)
        pictures = [in_relievo(arguments.relievo, scene, flags, folder)[0] for flags in COLUMNS.values()]
        pictures.append(in_blender(arguments.relievo, scene, "BLENDER_EEVEE", folder)[0])
        traced, seconds = in_relievo(arguments.relievo, scene, REFERENCE, folder)
        errors = [f"{flip(picture, truth):.3f}" for picture in [*pictures, traced]]
        print(row(scene.name, f"`{Path(scene.environment).stem}`", *errors, f"{seconds:.0f}", f"{cycles_seconds:.0f}"))


if __name__ == "__main__":
    main()
