"""Times calls that the GPU joins, hands back or runs in shards, beside a JVM with no agent."""
from functools import partial

from .jobs import Jobs
from .programs import WORKLOADS, Figures, run_both
from .results import Row
from .runner import Runner


def cases(runner: Runner) -> Jobs:
    return {"lone": partial(lone_call, runner),
            "uneven": partial(uneven, runner),
            "cancelled": partial(cancelled, runner),
            "oversized": partial(oversized, runner),
            "short": partial(short_streams, runner)}


def benchmark(runner: Runner, main: str, *arguments: object) -> list[str]:
    return ["-cp", f"{runner.build}/offload-benchmarks.jar", f"dev.offload.bench.{main}",
            *map(str, arguments)]


def row(case: str, figures: Figures, key: str) -> Row:
    return {"case": case, **{f"{side}_ms": float(figures[side][key]) for side in figures}}


def lone_call(runner: Runner) -> list[Row]:
    figures = run_both(runner, ["-Dreps=1", *WORKLOADS.program(runner), str(runner.size(8, 0)),
                                "mandelbrot"])
    return [row("One call: `Speed 8 mandelbrot`", figures, "first_ms"),
            row("Its process", figures, "process_ms")]


def uneven(runner: Runner) -> list[Row]:
    elements = runner.size(200_000, 2000)
    return [row(case, run_both(runner, benchmark(runner, "UnevenLoops", when, elements)),
                "worst_ms")
            for when, case in (("always", "One very long element, worst call"),
                               ("later", "The same, once the GPU has had the site"))]


def cancelled(runner: Runner) -> list[Row]:
    words = ["-Dgpu.enforce=all",
             *benchmark(runner, "CancelledLoop", runner.size(1e5, 1e3), runner.size(2000, 20))]
    return [row("From a cancel flag to the loop's end, under `gpu.enforce`; worst of three",
                run_both(runner, words), "worst_ms")]


def oversized(runner: Runner) -> list[Row]:
    words = ["-Xmx12g", *benchmark(runner, "OversizedLoop", runner.size(1e9, 1e5))]
    return [row(case, run_both(runner, [*options, *words], sides=["agent"]), "best_ms")
            for case, options in (("A loop over 8 GB", []),
                                  ("The same under `gpu.memory=1g`", ["-Dgpu.memory=1g"]))]


def short_streams(runner: Runner) -> list[Row]:
    command = runner.benchmark("AgentShortStreams", runner.size(31, 1),
                               options=["-Dsetups=plain|offload all"])
    plain, agent = (timed["median_ms"] for timed in runner.run(command).csv())
    return [{"case": "400 short loops that stay on the JVM", "plain_ms": plain, "agent_ms": agent}]
