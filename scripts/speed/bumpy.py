"""Writes the bumpy height map, of rounded lumps with deep creases: bumpy.py OUT.png"""

import sys

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Floats = NDArray[np.float64]

WIDTH, HEIGHT = 2048, 1024
AMOUNT = 0.4
# Each layer's frequency and weight.
LAYERS = [(7.0, 1.0), (15.0, 0.45), (32.0, 0.15)]
WAVES = 12


def heights(directions: Floats) -> Floats:
    """Creases lie where a sum of plane waves passes through zero."""
    random = np.random.RandomState(1)
    total = np.zeros(directions.shape[:-1])
    for frequency, weight in LAYERS:
        waves = np.zeros_like(total)
        for _ in range(WAVES):
            heading = random.normal(size=3)
            waves += np.sin(directions @ (heading * frequency / np.linalg.norm(heading)) + random.uniform(0, 2 * np.pi))
        total += weight * np.tanh(np.abs(waves) / 3)
    return total / sum(weight for _, weight in LAYERS)


def main(path: str) -> None:
    longitude, colatitude = np.meshgrid(
        2 * np.pi * ((np.arange(WIDTH) + 0.5) / WIDTH - 0.5), np.pi * (np.arange(HEIGHT) + 0.5) / HEIGHT
    )
    ring = np.sin(colatitude)
    directions = np.stack([ring * np.sin(longitude), np.cos(colatitude), ring * np.cos(longitude)], axis=-1)
    Image.fromarray(np.round(65535 * heights(directions)).astype(np.uint16)).save(path)


if __name__ == "__main__":
    main(sys.argv[1])
