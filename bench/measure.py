#!/usr/bin/env python3
"""Measures the figures of the docs on this host's GPU, and merges them into one JSON file.

It needs Python 3.10, a Java runtime, and the outputs of `scripts/build all benchmark-programs`.
bench/report.py then writes the tables and the chart. docs/performance.md has the method.
"""
import argparse
import os
import sys
import time
from pathlib import Path

from figures import agent, host, joining, kernels, loops, objects, programs, sorts
from figures.jobs import measure_section
from figures.results import PUBLISHED, ROOT
from figures.runner import Failure, Runner

MAIN_SECTIONS = {
    "sorts": sorts.beside_jdk,
    "sort-peers": sorts.beside_peers,
    "workloads": programs.WORKLOADS.jobs,
    "apps": programs.APPS.jobs,
    "libraries": programs.LIBRARIES.jobs,
    "joining": joining.cases,
    "objects": objects.cases,
    "loops": loops.cases,
    "matrix-vector": kernels.matrix_vector,
    "scratch-array": kernels.scratch_array,
}
SECTIONS = MAIN_SECTIONS | {
    "jacobi": kernels.jacobi_on_device,
    "arrays": kernels.array_operations,
    "cuda-kernels": kernels.beside_cuda,
    "cpp-elementwise": kernels.cpp_elementwise,
    "family": sorts.family,
    "four-cores": sorts.on_four_cores,
    "large": sorts.larger_than_card,
    "callers": sorts.many_callers,
    "first-call": sorts.first_call,
    "agent": agent.overhead,
    "decision": sorts.decision,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("--sections", nargs="+", choices=[*SECTIONS, "all"], default=list(MAIN_SECTIONS),
        metavar="NAME", help=f"all, or some of: {' '.join(SECTIONS)}. The default is the first "
                             f"{len(MAIN_SECTIONS)}")
    add("--jobs", default="", metavar="REGEX",
        help="only these jobs, which leaves their section incomplete")
    add("--output", type=Path, default=PUBLISHED, help="its other sections are kept")
    add("--build", type=Path, default=ROOT / "build")
    add("--commit", help="what was built, where git cannot tell")
    add("--timeout", type=float, default=120, metavar="SECONDS", help="for each process")
    add("--java-option", action="append", default=[], metavar="=OPTION", help="for every JVM")
    add("--smoke", action="store_true", help="tiny sizes and no check for a GPU; gives no figures")
    arguments = parser.parse_args()
    trial = arguments.smoke or arguments.jobs or arguments.java_option
    if trial and arguments.output.resolve() == PUBLISHED:
        parser.error("--smoke, --jobs and --java-option need an --output of their own")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    home = os.environ.get("JAVA_HOME")
    build = arguments.build.resolve()
    runner = Runner(build, f"{home}/bin/java" if home else "java", arguments.java_option,
                    arguments.timeout, arguments.smoke)
    # Where scripts/install-nvrtc puts it, if the toolkit lacks it.
    os.environ["LD_LIBRARY_PATH"] = ":".join(
        filter(None, [os.environ.get("LD_LIBRARY_PATH"), f"{build}/nvrtc/lib"]))
    origin = {"commit": arguments.commit or host.commit(runner), **host.describe(runner)}
    if arguments.smoke or arguments.java_option:
        origin["trial"] = {"smoke": arguments.smoke, "java_options": arguments.java_option}

    failed = []
    for name in SECTIONS if "all" in arguments.sections else arguments.sections:
        start = time.monotonic()
        try:
            jobs = SECTIONS[name](runner)
            if not measure_section(name, jobs, arguments.jobs, origin, arguments.output):
                failed.append(name)
        except Failure as failure:
            print(name, "FAILED:", failure)
            failed.append(name)
        print(f"{name} took {time.monotonic() - start:.0f} s", flush=True)
    if failed:
        print("FAILED:", *failed)
    return 1 if failed else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Failure as failure:
        sys.exit(f"measure.py: {failure}")
