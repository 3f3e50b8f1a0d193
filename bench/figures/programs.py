"""Times unchanged programs, each job in one JVM without the agent and one with it."""
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from .jobs import Jobs
from .results import Row
from .runner import Failure, Runner


def run_both(runner: Runner, words: Sequence[str],
             sides: Sequence[str] = ("plain", "agent")) -> dict[str, dict[str, str]]:
    """For each side, the program's `NAME=VALUE` words, and `process_ms`."""
    agent = [f"-javaagent:{runner.build}/offload.jar", "-Dgpu.enable=all"]
    commands = {"plain": runner.jvm(*words), "agent": runner.offload_jvm(*agent, *words)}
    figures = {}
    for side in sides:
        output = runner.run(commands[side])
        figures[side] = dict(word.split("=", 1) for word in output.text.split() if "=" in word)
        figures[side]["process_ms"] = str(output.millis)
    checksums = {side: printed["checksum"] for side, printed in figures.items()}
    if len(set(checksums.values())) > 1:
        raise Failure(f"the checksums differ: {checksums}")
    return figures


@dataclass(frozen=True)
class Suite:
    """Its main class takes a scale and jobs, and prints `JOB checksum=C first_ms=T best_ms=T`."""
    class_path: str
    main: str

    def jobs(self, runner: Runner) -> Jobs:
        listing = runner.run(runner.jvm("-Dreps=1", *self.program(runner), "0"))
        names = [line.split()[0] for line in listing.text.splitlines()]
        return {name: partial(self.compare, runner, name) for name in names}

    def program(self, runner: Runner) -> list[str]:
        return ["-cp", f"{runner.build}/{self.class_path}", self.main]

    def compare(self, runner: Runner, job: str) -> list[Row]:
        figures = run_both(runner, [*self.program(runner), str(runner.size(1, 0)), job])
        row: Row = {"job": job, "checksum": figures["plain"]["checksum"]}
        for side, printed in figures.items():
            row |= {f"{side}_warm_ms": float(printed["best_ms"]),
                    f"{side}_first_ms": float(printed["first_ms"]),
                    f"{side}_process_ms": float(printed["process_ms"])}
        return [row]


WORKLOADS = Suite("workloads", "Speed")
APPS = Suite("programs/*", "apps.Apps")
LIBRARIES = Suite("programs/*", "libraries.Libraries")
