"""Times unchanged programs, each job in JVMs of its own, without the agent and with it."""
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from statistics import median

from .jobs import Jobs
from .results import Row
from .runner import Failure, Runner

SIDES = ("plain", "agent")
PRINTED_AS = {"warm": "best_ms", "first": "first_ms", "process": "process_ms"}

Figures = dict[str, dict[str, str]]


def run_both(runner: Runner, words: Sequence[str], sides: Sequence[str] = SIDES) -> Figures:
    """For each side, the program's `NAME=VALUE` words, and `process_ms`."""
    agent = [f"-javaagent:{runner.build}/offload.jar", "-Dgpu.enable=all"]
    commands = {"plain": runner.jvm(*words), "agent": runner.offload_jvm(*agent, *words),
                "unkept": runner.offload_jvm(*agent, "-Dgpu.keep=off", *words)}
    figures = {}
    for side in sides:
        output = runner.run(commands[side])
        figures[side] = dict(word.split("=", 1) for word in output.text.split() if "=" in word)
        figures[side]["process_ms"] = str(output.millis)
    checksums = {side: printed["checksum"] for side, printed in figures.items()}
    if len(set(checksums.values())) > 1:
        raise Failure(f"the checksums differ: {checksums}")
    return figures


def seems_slower(figures: Figures) -> bool:
    """By more than the agent may cost. One pair of JVMs cannot tell that from the host's load."""
    plain, agent = (float(figures[side]["process_ms"]) for side in SIDES)
    return agent > 1.05 * plain + 100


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
        words = [*self.program(runner), str(runner.size(1, 0)), job]
        pairs = [run_both(runner, words)]
        if seems_slower(pairs[0]):
            pairs += [run_both(runner, words, SIDES[::-1]), run_both(runner, words)]
        row: Row = {"job": job, "checksum": pairs[0]["plain"]["checksum"], "pairs": len(pairs)}
        for side in SIDES:
            row |= {f"{side}_{timing}_ms": median(float(pair[side][key]) for pair in pairs)
                    for timing, key in PRINTED_AS.items()}
        return [row]


WORKLOADS = Suite("workloads", "Speed")
APPS = Suite("programs/*", "apps.Apps")
LIBRARIES = Suite("programs/*", "libraries.Libraries")
