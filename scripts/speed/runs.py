"""Runs programs, and measures their time and memory."""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
# The height of white on a terrain whose longer side is 2.
AMOUNT = 0.02


@dataclass
class Run:
    seconds: float
    cpu_seconds: float
    mebibytes: float
    output: str

    def json(self) -> dict[str, Any]:
        figures: dict[str, Any] = json.loads(self.output)
        return figures


def run(command: list[str]) -> Run:
    start = time.perf_counter()
    with tempfile.TemporaryFile("w+") as output:
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=output).pid, 0)
        seconds = time.perf_counter() - start
        if status != 0:
            sys.exit(f"This failed: {' '.join(command)}")
        output.seek(0)
        return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output.read())


def script(name: str, arguments: str) -> Run:
    return run([sys.executable, "-B", str(HERE / name), *arguments.split()])


def row(*cells: object) -> str:
    return "| " + " | ".join(map(str, cells)) + " |"
