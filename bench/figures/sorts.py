"""Times sorts: beside the JDK's, beside their peers, and under other conditions."""
import dataclasses
import importlib.util
import json
import os
import statistics
import sys
import tempfile
from functools import partial

from .host import find
from .jobs import Jobs
from .results import ROOT, Row
from .runner import Command, Runner

ENABLED = "-Dgpu.enable=sort"


def keys(runner: Runner) -> dict[str, list[int]]:
    if runner.smoke:
        return {"int": [10**4]}
    return {"int": [10**5, 10**6, 10**7, 10**8], "long": [10**8], "double": [10**8]}


def on_gpu(runner: Runner) -> str:
    """For a benchmark that fails if a call stays on the JVM, as a tiny one would."""
    return "-Dgpu.enforce=sort" if runner.smoke else ENABLED


def beside_jdk(runner: Runner) -> Jobs:
    return {f"{kind}-{size}": partial(time_with_jmh, runner, kind, size)
            for kind, sizes in keys(runner).items() for size in sizes}


def on_four_cores(runner: Runner) -> Jobs:
    cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[:4]))
    return {kind: partial(time_with_jmh, runner, kind, runner.size(1e8, 1e4),
                          ["taskset", "-c", cores]) for kind in ("int", "long")}


def time_with_jmh(runner: Runner, kind: str, size: int, launcher: Command = ()) -> list[Row]:
    with tempfile.NamedTemporaryFile("r") as report:
        runner.run([*launcher, *runner.benchmark(
            "org.openjdk.jmh.Main", "SortBenchmark.(gpuArraysSort|parallelSort)", "-foe", "true",
            "-p", f"type={kind.upper()}", "-p", f"size={size}", "-rf", "json", "-rff", report.name,
            options=["-Xmx12g"])])
        medians = {run["benchmark"].rpartition(".")[2]:
                   run["primaryMetric"]["scorePercentiles"]["50.0"] for run in json.load(report)}
    return [{"type": kind, "n": size, "offload_ms": medians["gpuArraysSort"],
             "jdk_ms": medians["parallelSort"]}]


def beside_peers(runner: Runner) -> Jobs:
    return {kind: partial(time_peers, runner, kind, sizes) for kind, sizes in keys(runner).items()}


def time_peers(runner: Runner, kind: str, sizes: list[int]) -> list[Row]:
    """CuPy and PyTorch are timed for ints, where they are installed."""
    report = runner.run([runner.build / "bin/offload-bench", "--json", "--runs", "3",
                         "--distributions", "uniform", "--types", kind,
                         "--sizes", ",".join(map(str, sizes))]).json()
    rows = [{"type": kind} | row for row in report["series"][0]["rows"]]
    for peer in filter(importlib.util.find_spec, ("cupy", "torch") if kind == "int" else ()):
        times = runner.run([sys.executable, ROOT / "bench/sort_peers.py", peer, *map(str, sizes)])
        for row, timed in zip(rows, times.csv(), strict=True):
            row[f"{peer}_ms"] = timed["ms"]
    return rows


def family(runner: Runner) -> Jobs:
    cases = ("sortDescending", "argsort", "sortPairs", "sortSegments", "sortRows", "topK", "select",
             "buffer", "sortBy", "sortByList")
    return {case: partial(time_operation, runner, case, runner.size(1e8, 1e4), "-Xmx12g")
            for case in cases}


def larger_than_card(runner: Runner) -> Jobs:
    return {"sort": partial(time_operation, runner, "sort", runner.size(1e9, 1e4), "-Xmx24g",
                            "-Dgpu.memory=1g")}


def time_operation(runner: Runner, case: str, size: int, *options: str) -> list[Row]:
    return runner.run(runner.benchmark("FamilyTimes", size, case,
                                       options=[on_gpu(runner), *options])).csv()


def many_callers(runner: Runner) -> Jobs:
    command = runner.benchmark("Throughput", runner.size(1e7, 1e3), 1, 2, 4, 8,
                               options=[on_gpu(runner), "-Xmx12g"])
    return {"threads": lambda: runner.run(command).csv()}


def first_call(runner: Runner) -> Jobs:
    def time_both(size: int) -> list[Row]:
        row: Row = {"n": size}
        for side in ("jdk", "offload"):
            command = runner.benchmark("FirstCall", side, size, options=[ENABLED, "-Xmx12g"])
            outputs = [runner.run(command) for _ in range(3)]
            calls = [float(find(r": ([\d.]+) ms", output.text)) for output in outputs]
            row[f"{side}_ms"] = statistics.median(calls)
            row[f"{side}_process_ms"] = statistics.median(output.millis for output in outputs)
        return [row]

    sizes = (runner.size(1e6, 1e3), runner.size(1e8, 1e4))
    return {str(size): partial(time_both, size) for size in sizes}


def decision(runner: Runner) -> Jobs:
    # One process times 63 cases.
    patient = dataclasses.replace(runner, timeout_seconds=5 * runner.timeout_seconds)

    def sweep(size: int) -> list[Row]:
        cases = patient.run(runner.benchmark("DecisionSweep", size, options=[ENABLED])).csv()
        return [{"n": size, "cases": len(cases),
                 "passed": sum(case["verdict"] == "ok" for case in cases)}]

    sizes = [16] if runner.smoke else [16, 300, 1000, 3000, 1e4, 3e4, 1e5, 3e5, 1e6, 1e7]
    return {str(int(size)): partial(sweep, int(size)) for size in sizes}
