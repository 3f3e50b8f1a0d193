"""Times streams over many objects under gpu.enforce, at two sizes and under one cap on memory."""
from functools import partial

from .jobs import Jobs
from .joining import benchmark
from .programs import run_both
from .results import Row
from .runner import Failure, Runner

STREAMS = {"field": "Sum a field of records",
           "rows": "Read rows of 64 doubles",
           "flat": "The same doubles in one array",
           "write": "Write a field",
           "make": "Make a record for each"}
CAP = "1g"


def cases(runner: Runner) -> Jobs:
    return {f"{stream}-{size}": partial(measure, runner, stream, runner.size(count, count / 1000))
            for stream in STREAMS for size, count in (("usual", 1e6), ("tenfold", 1e7))}


def measure(runner: Runner, stream: str, count: int) -> list[Row]:
    words = ["-Xmx12g", f"-Dgpu.pinned={CAP}", "-Dgpu.keep=off",
             *benchmark(runner, "ManyObjects", stream, count)]
    plain = run_both(runner, words, ["plain"])["plain"]
    agent = run_both(runner, ["-Dgpu.enforce=all", *words], ["agent"])["agent"]
    if plain["checksum"] != agent["checksum"]:
        raise Failure(f"the checksums differ: {plain['checksum']} and {agent['checksum']}")
    return [{"stream": STREAMS[stream], "objects": count, "plain_ms": float(plain["median_ms"]),
             "agent_ms": float(agent["median_ms"]),
             **{key: float(agent[key])
                for key in ("until_kernel_ms", "allocated_mb", "device_mb")}}]
