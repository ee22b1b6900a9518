"""Meshes a height map with Delatin and saves it as STL, placed as Relievo places it. Prints JSON.

delatin.py HEIGHT_MAP SHARE OUT.stl, where SHARE is the error as a share of the map's range.
"""

import json
import sys
import time

import numpy as np
from PIL import Image
from pydelatin import Delatin  # type: ignore[import-not-found, import-untyped, unused-ignore]

from runs import AMOUNT


def main() -> None:
    heights = np.asarray(Image.open(sys.argv[1]), dtype=np.float32) / 65535
    start = time.process_time()
    mesh = Delatin(heights, max_error=float(sys.argv[2]) * float(np.ptp(heights)))
    seconds = time.process_time() - start
    rows, columns = heights.shape
    # Its y runs up the map.
    points = (mesh.vertices - [(columns - 1) / 2, (rows - 1) / 2, 0]) * [*[2 / max(rows, columns)] * 2, AMOUNT]
    records = np.zeros(len(mesh.triangles), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
    records["corners"] = points[mesh.triangles]
    with open(sys.argv[3], "wb") as file:
        file.write(bytes(80) + len(records).to_bytes(4, "little") + records.tobytes())
    print(json.dumps({"triangles": len(records), "meshing_seconds": seconds}))


if __name__ == "__main__":
    main()
