"""Relievo's bakes: their errors as it states them and as Blender finds them, and their time against Cycles."""

import json
from collections.abc import Iterator
from pathlib import Path

from runs import Run, row, run, script

BUNNY = "corpus/meshes/stanford-bunny.obj"


def blender(arguments: str) -> tuple[Run, dict[str, float]]:
    done = script("blender_bake.py", arguments)
    return done, json.loads(next(line for line in done.output.splitlines() if line.startswith("{")))


def error_row(program: str, name: str, sculpt: str) -> str:
    baked = run([program, "bake", "--sculpt", sculpt, "--base-triangles", "2000", "--json", "-o", "baked"])
    stated = baked.json()
    exported = run([program, "export", "baked/scene.toml", "--level", "8", "--json", "-o", "rebuilt.ply"]).json()
    own = {key: stated[f"sculpt_{key}"] for key in ("mean", "p99")}
    found = [own, blender(f"check baked {sculpt}")[1], blender(f"rebuild baked {sculpt}")[1]]
    cells = (", ".join(f"{100 * length / stated['sculpt_size']:.5f}" for length in each.values()) for each in found)
    return row(name, stated["maps"][0], exported["open_edges"], *cells, f"{baked.cpu_seconds:.0f}")


def rows(program: str) -> Iterator[str]:
    for name, kind, triangles in (("rock", "rock", 1_000_000), ("knot", "knot", 600_000), ("small", "rock", 100_000)):
        script("sculpts.py", f"{kind} {triangles} {name}.ply")
    yield row("Sculpt", "Map", "Open edges", "Stated mean and p99, %", "Checked", "Displaced by Blender", "CPU, s")
    yield row(*["---"] * 7)
    sculpts = {"The bunny": BUNNY, "Knot": "knot.ply", "Rock": "rock.ply"}
    yield from (error_row(program, name, path) for name, path in sculpts.items() if Path(path).exists())
    flags = ["bake", "baked/base.obj", "--bake-maps", "normal", "--json", "-o", "normals", "--sculpt"]
    small, ours = (run([program, *flags, sculpt]) for sculpt in ("small.ply", "rock.ply"))
    theirs, angles = blender("normals normals rock.ply")
    yield from ("", row("Normal map", "CPU, s", "MiB"), row(*["---"] * 3))
    for name, each in (("Relievo, 100,000 triangles", small), ("Relievo, 1 million", ours), ("Cycles", theirs)):
        yield row(name, f"{each.cpu_seconds:.1f}", f"{each.mebibytes:.0f}")
    yield f"\nThe two maps differ by {angles['median']:.2f}° in the median, and 99% by under {angles['p99']:.1f}°."
