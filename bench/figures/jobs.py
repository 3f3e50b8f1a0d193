"""Runs a section's jobs, and keeps the file up to date."""
import json
import re
from collections.abc import Callable
from pathlib import Path

from . import results
from .results import Row, Section
from .runner import Failure

Jobs = dict[str, Callable[[], list[Row]]]


def measure_section(name: str, jobs: Jobs, only: str, origin: Section, file: Path) -> bool:
    """Returns whether no job failed. The section is complete once every job has its figures."""
    chosen = [job for job in jobs if re.search(only, job)]
    section = origin | {"complete": False, "failures": [], "rows": []}
    for job in chosen:
        try:
            rows = jobs[job]()
            section["rows"] += rows
            print(name, json.dumps(rows), flush=True)
        except Failure as failure:
            section["failures"].append(f"{job}: {failure}")
            print(name, job, "FAILED:", failure, flush=True)
        section["complete"] = (job == chosen[-1] and len(chosen) == len(jobs)
                               and not section["failures"])
        results.store(file, name, section)
    return not section["failures"]
