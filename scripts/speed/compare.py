"""Times Relievo and its peers in one run, and prints Markdown tables."""

import argparse
import os
import shutil
import statistics
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

import bakes
import exports
import videos
from runs import HERE, Run, row, run, script

CAMERA = "--eye 0,0,5 --target 0,0,0 --fov 30 --samples 1"
BUMPY = f"--height bumpy.png --amount 0.4 --ao-radius 0.25 {CAMERA}"
FIXED = f"{BUMPY} --subdivide 4 --level 13 --resolution 1920x1080"
NOISE = f"--displace noise --noise-octaves 6 --ao gtao {CAMERA} --resolution 3840x2160"
SOFTWARE = f"{BUMPY} --subdivide 3 --level 13 --resolution 1280x720"
PASSES = ["patches", "surface", "gbuffer", "occlusion", "blur", "shade"]

# Their files lie in the corpus.
EVERYDAY = {
    "Bumpy sphere": "--height corpus/heightmaps/bumpy.png --amount 0.4 --ao-radius 0.25"
    " --eye 0,0,5 --target 0,0,0 --fov 30",
    "The Alps": "corpus/heightmaps/alps-montblanc.png",
    "Knot": "--scene knot",
    "Rocks": "corpus/materials/aerial_rocks_01/aerial_rocks_01_1k.obj",
    "CAD part": "corpus/models/stl/featuretype.STL --maps builtin:bricks",
    "Bunny": "corpus/meshes/stanford-bunny.obj corpus/materials/Rock031",
    "Horns": "corpus/sculpts/horns/cage.obj --base catmull-clark"
    " --vector-map corpus/sculpts/horns/vdm_tangent.<UDIM>.exr",
}
# What f3d draws of each is the export at a fixed level that comes nearest to this.
PEER_TRIANGLES = 1_300_000

# Each folder holds shaders that do the least that these passes could.
LOWER_BOUNDS = {"raster": ["surface"], "screen": ["gbuffer", "occlusion", "blur", "shade"]}

# One bench is over in a moment, which a busy machine can spoil.
ROUNDS = 3

# Takes frames as fast as they come, and writes the least that passes for a whole MP4 to its last argument.
STAND_IN_ENCODER = r"""#!/bin/sh
[ "$1" = -version ] && exit
for output; do :; done
printf '\0\0\0\10moov\0\0\0\10mdat' > "${output#file:}"
exec dd of=/dev/null bs=1M status=none
"""


def peer(arguments: str, file: str = "bumpy.png") -> Run:
    return script("peer.py", f"{file} {arguments}")


@dataclass
class Comparison:
    program: str
    frames: int
    renderer: str
    benches: dict[str, dict[str, Any]] = field(default_factory=dict)
    lower_bounds: dict[str, dict[str, float]] = field(default_factory=dict)

    def relievo(self, arguments: str) -> Run:
        return run([self.program, *arguments.split(), "--json"])

    def middle_bench(self, flags: str) -> dict[str, Any]:
        rounds = [self.relievo(f"bench {flags} --frames {self.frames}").json() for _ in range(ROUNDS)]
        return sorted(rounds, key=lambda figures: figures["frame_ms"])[ROUNDS // 2]

    def bench(self, name: str, flags: str) -> float:
        self.benches[name] = self.middle_bench(flags)
        self.lower_bounds[name] = {}
        for folder, passes in LOWER_BOUNDS.items():
            times = self.relievo(f"bench {flags} --frames 15 --shaders {folder}").json()["passes"]
            self.lower_bounds[name] |= {each: times[each] for each in passes}
        return float(self.benches[name]["frame_ms"])

    def peer_frame(self, arguments: str, file: str = "bumpy.png") -> float:
        figures = peer(f"{arguments} frames {self.frames}", file).json()
        if figures["renderer"] != self.renderer:
            sys.exit(f"f3d draws on {figures['renderer']} and Relievo on {self.renderer}, so they cannot be compared.")
        return float(figures["frame_ms"])

    def against(self, name: str, flags: str, theirs: float) -> str:
        ours = self.bench(name, flags)
        return row(name, f"{ours:.2f} ms", f"f3d: {theirs:.1f} ms", f"{theirs / ours:.1f}×")

    def export_for_peer(self, scene: str) -> int:
        """Returns its triangles. Each patch has 6 at level 2, and 3n²/2 at level n."""
        patches = self.relievo(f"export {scene} --level 2 -o peer.ply").json()["triangles"] / 6
        # Only a shape has too few patches for the highest level to do.
        splits = next(splits for splits in range(9) if patches * 4**splits * 1.5 * 64**2 >= PEER_TRIANGLES)
        level = round((PEER_TRIANGLES / 1.5 / patches / 4**splits) ** 0.5)
        exported = self.relievo(f"export {scene} --subdivide {splits} --level {level} -o peer.ply")
        return int(exported.json()["triangles"])

    def everyday_rows(self, size: str) -> Iterator[str]:
        each = ["Patches", "Frame", "Speed-up", "Error, px"]
        headings = ["Scene", "f3d's triangles", "f3d", "Triangles", *each, *(f"Compute: {x}" for x in each)]
        yield row(*headings)
        yield row(*["---"] * len(headings))
        ratios: dict[str, list[float]] = {"tessellation": [], "compute": []}
        for name, scene in EVERYDAY.items():
            triangles, theirs = self.export_for_peer(scene), self.peer_frame(f"- {size}", "peer.ply")
            cells = []
            for technique, speed_ups in ratios.items():
                flags = f"{scene} --resolution {size} --technique {technique}"
                ours = self.middle_bench(f"{flags} --samples 1")
                error = self.relievo(f"measure {flags} --ao off --rays 1").json()["position_error_px"]
                speed_ups.append(theirs / ours["frame_ms"])
                times = (f"{time:.2f}" for time in (ours["passes"]["patches"], ours["frame_ms"]))
                cells += [*times, f"{speed_ups[-1]:.1f}×", f"{error:.2f}"]
            yield row(name, f"{triangles:,}", f"{theirs:.1f}", f"{ours['triangles']:,}", *cells)
        tessellation, compute = (f"{statistics.geometric_mean(speed_ups):.1f}×" for speed_ups in ratios.values())
        yield row("Geometric mean", *[""] * 5, tessellation, *[""] * 3, compute, "")

    def gpu_rows(self) -> Iterator[str]:
        yield self.against("1080p, fixed", FIXED, self.peer_frame("8 1920x1080"))
        noise = self.bench("4K, noise, GTAO", NOISE)
        yield row("4K, noise, GTAO", f"{noise:.2f} ms", "", f"{1000 / noise:.0f} a second")
        yield from self.recording_rows()

    def recording_rows(self) -> Iterator[str]:
        encoder = Path("ffmpeg").resolve()
        encoder.write_text(STAND_IN_ENCODER)
        encoder.chmod(0o755)
        os.environ["PATH"] = f"{encoder.parent}{os.pathsep}{os.environ['PATH']}"
        short, long = (self.relievo(f"record {FIXED} --fps 60 --seconds {length} -o out.mp4") for length in (5, 50))
        # The difference leaves out starting up.
        each = 1000 * (long.seconds - short.seconds) / (long.json()["frames"] - short.json()["frames"])
        drawing, reading = (self.benches["1080p, fixed"][key] for key in ("steady_ms", "readback_ms"))
        limits = f"drawing: {drawing:.2f} ms, read-back: {reading:.2f} ms"
        yield row("Recording, a frame", f"{each:.2f} ms", limits, f"{max(drawing, reading) / each:.0%}")
        yield row("Its memory at 300 and 3,000 frames", f"{short.mebibytes:.0f} and {long.mebibytes:.0f} MiB", "", "")

    def software_rows(self) -> Iterator[str]:
        yield self.against("720p, fixed", SOFTWARE, self.peer_frame("7 1280x720"))
        pairs = [(self.relievo(f"render {SOFTWARE} -o a.png"), peer("7 1280x720 still b.png")) for _ in range(5)]
        ours, theirs = (statistics.median(pair[side].seconds for pair in pairs) for side in (0, 1))
        cells = (
            f"{seconds:.2f} s, {last.mebibytes:.0f} MiB"
            for seconds, last in zip((ours, theirs), pairs[-1], strict=True)
        )
        yield row("Height map to a 720p PNG", next(cells), f"f3d: {next(cells)}", f"{theirs / ours:.1f}×")

    def occlusion_row(self) -> str:
        """Both against the same rays, over the pixels that the surface covers."""
        view = f"render {BUMPY} --subdivide 4 --level 13 --resolution 512x512 --background black"
        self.relievo(f"{view} --view ao --ao reference -o rays.png")
        self.relievo(f"{view} --view ao --ao off -o covered.png")
        self.relievo(f"{view} --view ao -o ours.png")
        peer("8 512x512 occlusion theirs.png")
        rays, covered, *tried = (
            np.asarray(Image.open(f"{name}.png").convert("L")) / 255 for name in ("rays", "covered", "ours", "theirs")
        )
        ours, theirs = (np.sqrt(np.mean((openness - rays)[covered == 1] ** 2)) for openness in tried)
        return row("Error of occlusion (RMSE)", f"{ours:.3f}", f"f3d: {theirs:.3f}", "")

    def print_tables(self) -> None:
        print(f"{self.renderer}, {os.cpu_count()} CPU cores, medians of {self.frames} frames\n")
        if Path("corpus").exists():
            for line in self.everyday_rows("1280x720" if is_software(self.renderer) else "1920x1080"):
                print(line, flush=True)
        else:
            print("The everyday scenes are left out, since RELIEVO_CORPUS names no folder.")
        print()
        print(row("Work", "Relievo", "Against", "Result"), row(*["---"] * 4), sep="\n")
        for line in self.software_rows() if is_software(self.renderer) else self.gpu_rows():
            print(line, flush=True)
        print(self.occlusion_row(), "", row("Passes, ms", "Triangles", *PASSES), row(*["---"] * 8), sep="\n")
        for name, figures in self.benches.items():
            print(row(name, f"{figures['triangles']:,}", *(f"{figures['passes'][each]:.2f}" for each in PASSES)))
            least = self.lower_bounds[name]
            print(row("Lower bound", "", *(f"{least[each]:.2f}" if each in least else "" for each in PASSES)))


def is_software(renderer: str) -> bool:
    return "llvmpipe" in renderer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the relievo program")
    parser.add_argument("--frames", type=int, help="how many to time; by default 200, or 20 without a GPU")
    parser.add_argument("--only", choices=["frames", "exports", "bakes", "videos"], help="by default all")
    arguments = parser.parse_args()
    program = str(arguments.program.resolve())
    with tempfile.TemporaryDirectory() as folder:
        if corpus := os.environ.get("RELIEVO_CORPUS"):
            Path(folder, "corpus").symlink_to(Path(corpus).resolve())
        os.chdir(folder)
        for name in LOWER_BOUNDS:
            shutil.copytree(HERE.parent.parent / "glsl", name)
            shutil.copytree(HERE / "lower-bounds" / name, name, dirs_exist_ok=True)
        # In a process of its own: a child's peak memory starts at its parent's.
        script("bumpy.py", "bumpy.png")
        for name, rows in (("exports", exports.rows), ("bakes", bakes.rows), ("videos", videos.rows)):
            if arguments.only in (None, name):
                print(*rows(program), "", sep="\n", flush=True)
        if arguments.only in (None, "frames"):
            renderer = run([program, "render", "--resolution", "8x8", "-o", "a.png", "--json"]).json()["renderer"]
            Comparison(program, arguments.frames or (20 if is_software(renderer) else 200), renderer).print_tables()


if __name__ == "__main__":
    main()
