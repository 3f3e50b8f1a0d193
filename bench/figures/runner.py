"""Runs a benchmark's processes."""
import csv
import json
import os
import signal
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .results import Row

Command = Sequence[str | Path]


class Failure(Exception):
    """A job gave no figure that can be trusted."""


@dataclass(frozen=True)
class Output:
    text: str
    errors: str
    millis: float

    def json(self) -> Any:
        return json.loads(self.text)

    def csv(self) -> list[Row]:
        return [{key: number_or_text(cell) for key, cell in row.items() if key}
                for row in csv.DictReader(self.text.splitlines())]


def number_or_text(cell: str) -> float | str:
    try:
        return float(cell)
    except ValueError:
        return cell


@dataclass(frozen=True)
class Runner:
    build: Path
    java: str
    java_options: Sequence[str]
    timeout_seconds: float
    smoke: bool

    def size(self, full: float, tiny: float) -> int:
        return int(tiny if self.smoke else full)

    def run(self, command: Command) -> Output:
        words = " ".join(map(str, command))
        start = time.perf_counter()
        try:
            # In a group of its own, so that the JVMs that it starts end with it.
            process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                       stderr=subprocess.PIPE, text=True, start_new_session=True)
        except OSError as error:
            raise Failure(f"{words}: {error.strerror}") from error
        with process:
            try:
                text, errors = process.communicate(timeout=self.timeout_seconds)
            except subprocess.TimeoutExpired:
                raise Failure(f"{words}: no end after {self.timeout_seconds:g} s") from None
            finally:
                if process.returncode is None:
                    os.killpg(process.pid, signal.SIGKILL)
        if process.returncode != 0:
            raise Failure(f"{words}: exit code {process.returncode}\n{(text + errors)[-3000:]}")
        return Output(text, errors, round((time.perf_counter() - start) * 1e3, 1))

    def jvm(self, *words: str | Path) -> Command:
        return [self.java, *self.java_options, *words]

    def offload_jvm(self, *words: str | Path) -> Command:
        return self.jvm("--enable-native-access=ALL-UNNAMED", "-Dgpu.cache=off", *words)

    def benchmark(self, main: str, *arguments: object, options: Sequence[str] = ()) -> Command:
        """`main` is a class of offload-benchmarks.jar: in full, or of dev.offload.bench."""
        class_path = f"{self.build}/offload.jar:{self.build}/offload-benchmarks.jar"
        return self.offload_jvm(*options, "-cp", class_path,
                                main if "." in main else f"dev.offload.bench.{main}",
                                *map(str, arguments))
