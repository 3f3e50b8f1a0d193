"""Measures single kernels and calls."""
import json
import tempfile
from functools import partial

from .jobs import Jobs
from .results import Row
from .runner import Command, Failure, Runner

ENFORCED = "-Dgpu.enforce=elementwise"


def printing_csv(runner: Runner, name: str, command: Command) -> Jobs:
    return {name: lambda: runner.run(command).csv()}


def matrix_vector(runner: Runner) -> Jobs:
    return printing_csv(runner, "matrix-vector", runner.benchmark(
        "MatrixVector", runner.size(2048, 32), runner.size(5632, 64), options=[ENFORCED]))


def jacobi_on_device(runner: Runner) -> Jobs:
    return printing_csv(runner, "jacobi", runner.benchmark(
        "JacobiOnDevice", options=[ENFORCED, f"-Dscale={runner.size(1, 0)}"]))


def array_operations(runner: Runner) -> Jobs:
    return {"arrays": partial(beside_gpu_off, runner)}


def beside_gpu_off(runner: Runner) -> list[Row]:
    sizes = runner.size(1e5, 1e3), runner.size(1e7, 1e4)
    # Otherwise a call that makes an array pays for whatever heap the earlier ones left untouched.
    heap = ["-Xms2g", "-Xmx2g", "-XX:+AlwaysPreTouch"]
    off, on = (runner.run(runner.benchmark("ArrayTimes", *sizes, options=heap + options)).csv()
               for options in ([], ["-Dgpu.enable=sort,elementwise"]))
    if [row.pop("hash") for row in off] != [row.pop("hash") for row in on]:
        raise Failure("the results differ with the GPU off")
    return [row | {"off_ms": plain["heap_ms"]} for plain, row in zip(off, on)]


def beside_cuda(runner: Runner) -> Jobs:
    return printing_csv(runner, "kernels", runner.benchmark("KernelParity"))


def scratch_array(runner: Runner) -> Jobs:
    return {"scratch-array": partial(count_sectors, runner)}


def count_sectors(runner: Runner) -> list[Row]:
    """The figures are null where the driver keeps its counters for administrators."""
    program = runner.benchmark("ScratchArray", runner.size(262_144, 64), 64, options=[ENFORCED])
    with tempfile.TemporaryDirectory() as folder:
        runner.run([runner.build / "bin/offload", "profile", "--as-is", "--json",
                    "-o", f"{folder}/report.json", "--", *program])
        with open(f"{folder}/report.json") as report:
            kernels = json.load(report)["sites"][0]["kernels"]
    busiest = max(kernels, key=lambda kernel: kernel["launches_ms"], default={})
    return [{key: busiest.get(key)
             for key in ("load_sectors_per_request", "store_sectors_per_request")}]


def cpp_elementwise(runner: Runner) -> Jobs:
    command: Command = [runner.build / "bin/offload-bench", "--elementwise", "--json",
                        "--types", "float", "--sizes", str(runner.size(1e7, 1e4))]
    return {"expressions": lambda: runner.run(command).json()["rows"]}
