"""Times loops of calls: without the agent, with it, and with nothing kept on the card."""
from collections.abc import Sequence
from functools import partial

from .jobs import Jobs
from .joining import benchmark
from .programs import Suite, run_both
from .results import Row
from .runner import Runner

LOOPS = Suite("programs/*", "loops.Loops")
SIDES = ("plain", "agent", "unkept")
JOBS = {"cg": "Conjugate gradients on 10^6 unknowns, ms",
        "rewrite-flat": "The host rewrites 32 MB of arrays before each call, ms",
        "rewrite-rows": "The same as rows, ms"}


def cases(runner: Runner) -> Jobs:
    scale = str(runner.size(1, 0))
    short = ["-Dgpu.enforce=all", *benchmark(runner, "ShortCalls", runner.size(2000, 5))]
    return {**{job: partial(measure, runner, case, [*LOOPS.program(runner), scale, job], "best_ms")
               for job, case in JOBS.items()},
            "short": partial(measure, runner, "One short call on 1 MB, enforced, µs", short,
                             "call_us")}


def measure(runner: Runner, case: str, words: Sequence[str], key: str) -> list[Row]:
    figures = run_both(runner, words, SIDES)
    return [{"case": case, **{side: float(figures[side][key]) for side in SIDES}}]
