"""Measures what the agent costs a program that gains nothing."""
from functools import partial

from .jobs import Jobs
from .results import Row
from .runner import Runner


def overhead(runner: Runner) -> Jobs:
    return {"overhead": partial(time_setups, runner)}


def time_setups(runner: Runner) -> list[Row]:
    options = ["-Dsetups=plain|empty agent|offload|offload jfr"]
    rounds = runner.size(3, 1)
    columns = {"tiny_sort_ns": ("median_ns", "AgentSmallSort", rounds),
               "small_sort_ns": ("median_ns", "AgentSmallSort", rounds, 1000, "sorted"),
               "process_ms": ("median_ms", "AgentStartUp", runner.size(11, 1), 1000)}
    rows: dict[str, Row] = {}
    for column, (figure, main, *arguments) in columns.items():
        for timed in runner.run(runner.benchmark(main, *arguments, options=options)).csv():
            rows.setdefault(timed["setup"], {"setup": timed["setup"]})[column] = timed[figure]
    return list(rows.values())
