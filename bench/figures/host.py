"""Says what is measured, and on what."""
import os
import re
from pathlib import Path

from .results import ROOT, Section
from .runner import Command, Failure, Runner


def commit(runner: Runner) -> str:
    return runner.run(["git", "-C", ROOT, "describe", "--always", "--dirty"]).text.strip()


def describe(runner: Runner) -> Section:
    """Fails unless sorts and lambdas work on a GPU, since the agent would quietly use the JVM."""
    def offload(*words: str) -> Command:
        return runner.offload_jvm("-jar", runner.build / "offload.jar", *words)

    card = {}
    if not runner.smoke:
        runner.run(offload("doctor"))
        card = runner.run(offload("devices", "--json", "--no-thresholds")).json()["devices"][0]
    return {
        "gpu": card.get("name"),
        "driver": card.get("driver_release"),
        "cpu": find(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()),
        "cores": len(os.sched_getaffinity(0)),
        "jdk": find(r'version "(.*?)"', runner.run(runner.jvm("-version")).errors),
    }


def find(pattern: str, text: str) -> str:
    match = re.search(pattern, text)
    if not match:
        raise Failure(f"nothing matches {pattern} in: {text[:1000]}")
    return match[1]
