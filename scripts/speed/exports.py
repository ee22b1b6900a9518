"""Relievo's exports against Delatin and Blender, each as a whole process."""

import statistics
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from runs import AMOUNT, Run, row, run, script

# As a share of a map's range.
ERROR = 0.005
ROUNDS = 5
TERRAINS = {
    "The Alps": "corpus/heightmaps/alps-montblanc.png",
    "The Earth": "corpus/heightmaps/earth-topology.png",
    "Zürich": "corpus/heightmaps/zh_dem_25.tif",
    "Bumps": "bumpy.png",
}
ALONE = {
    "No flags": "",
    "Knurled knob": "corpus/faults/knob.obj corpus/faults/knurl.png --up z --amount 0.5 --tile 6"
    " --mapping triplanar --max-error 0.05",
    "Knob under diamonds": "corpus/faults/parts/knob_chamfer.stl corpus/faults/parts/diamonds.png --mapping cylinder"
    " --tile-size 20 --amount 0.5 --keep ends --keep-at 3,0,6",
}


def middle(runs: list[Run]) -> Run:
    return sorted(runs, key=lambda each: each.cpu_seconds)[len(runs) // 2]


def terrain_row(program: str, name: str, path: str) -> str:
    """Both read one 16-bit PNG that spans black to white."""
    heights = np.asarray(Image.open(path), dtype=np.float64)
    Image.fromarray(np.round((heights - heights.min()) / np.ptp(heights) * 65535).astype(np.uint16)).save("map.png")
    flags = f"map.png --shape plane --up z --midlevel 0 --amount {AMOUNT} --json -o ours.stl --max-error".split()
    pairs = [
        (run([program, "export", *flags, str(ERROR * AMOUNT)]), script("delatin.py", f"map.png {ERROR} theirs.stl"))
        for _ in range(ROUNDS)
    ]
    ours, theirs = (middle([pair[side] for pair in pairs]) for side in (0, 1))
    true_error = float(script("true_error.py", "map.png theirs.stl").output)
    as_true = run([program, "export", *flags, str(true_error)])
    return row(
        name,
        f"{ours.json()['triangles']:,}",
        f"{ours.cpu_seconds:.2f}",
        f"{theirs.json()['triangles']:,}",
        f"{theirs.cpu_seconds:.2f} ({theirs.json()['meshing_seconds']:.2f})",
        f"{ours.cpu_seconds / theirs.cpu_seconds:.1f}×",
        f"{true_error / AMOUNT:.2%}",
        f"{as_true.json()['triangles']:,}",
    )


def blender_row(program: str) -> str:
    flags = "--height bumpy.png --amount 0.4 --subdivide 4 --level 26 --json -o ours.stl"
    export = [program, "export", *flags.split()]
    pairs = []
    for _ in range(3):
        for name in ("ours.stl", "theirs.stl"):
            Path(name).unlink(missing_ok=True)
        pairs.append((run(export), script("blender.py", "bumpy.png theirs.stl")))
    ours, theirs = (statistics.median(pair[side].seconds for pair in pairs) for side in (0, 1))
    memory = [f"{each.mebibytes:.0f} MiB" for each in pairs[-1]]
    against = f"Blender: {theirs:.1f} s, {memory[1]}"
    return row("5.2 million triangles to STL", f"{ours:.2f} s, {memory[0]}", against, f"{theirs / ours:.1f}×")


def rows(program: str) -> Iterator[str]:
    yield row("Terrain", "Triangles", "CPU, s", "Delatin's", "CPU, s (meshing)", "Time", "Its true error", "Ours there")
    yield row(*["---"] * 8)
    yield from (terrain_row(program, name, path) for name, path in TERRAINS.items() if Path(path).exists())
    yield from ("", row("Work", "Relievo", "Against", "Result"), row(*["---"] * 4), blender_row(program))
    for name, flags in ALONE.items():
        if "corpus" not in flags or Path("corpus").exists():
            each = middle([run([program, "export", *flags.split(), "--json", "-o", "ours.stl"]) for _ in range(3)])
            times = f"{each.seconds:.1f} s, {each.cpu_seconds:.1f} CPU s"
            yield row(f"{name}: {each.json()['triangles']:,} triangles", times, "", "")
