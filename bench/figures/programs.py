"""Times unchanged programs, each job in one JVM without the agent and one with it."""
from dataclasses import dataclass
from functools import partial

from .jobs import Jobs
from .results import Row
from .runner import Failure, Runner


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
        agent = [f"-javaagent:{runner.build}/offload.jar", "-Dgpu.enable=all"]
        sides = {"plain": runner.jvm(*words), "agent": runner.offload_jvm(*agent, *words)}
        row: Row = {"job": job}
        for side, command in sides.items():
            output = runner.run(command)
            printed = dict(word.split("=", 1) for word in output.text.split() if "=" in word)
            if row.setdefault("checksum", printed["checksum"]) != printed["checksum"]:
                raise Failure(f"the checksum is {row['checksum']} without the agent, "
                              f"and {printed['checksum']} with it")
            row |= {f"{side}_warm_ms": float(printed["best_ms"]),
                    f"{side}_first_ms": float(printed["first_ms"]),
                    f"{side}_process_ms": output.millis}
        return [row]


WORKLOADS = Suite("workloads", "Speed")
APPS = Suite("programs/*", "apps.Apps")
LIBRARIES = Suite("programs/*", "libraries.Libraries")
