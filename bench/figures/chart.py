"""Draws the README's chart."""
import math
from pathlib import Path

from matplotlib import pyplot, ticker

from .markdown import host
from .results import Results, speed_up

Bars = list[tuple[str, float]]

SUITES = {"workloads": "Programs that suit a GPU, over the plain JVM",
          "apps": "Applications, over the plain JVM",
          "libraries": "Libraries, over the plain JVM"}


def panels_of(results: Results) -> dict[str, Bars]:
    panels = {"GpuArrays.sort, over Arrays.parallelSort": [
        (f"$10^{math.log10(row['n']):.0f}$ {row['type']}s", row["jdk_ms"] / row["offload_ms"])
        for row in results["sorts"]["rows"]]}
    for suite, title in SUITES.items():
        bars = [(row["job"], gain) for row in results[suite]["rows"]
                if (gain := speed_up(row, "warm"))]
        panels[title] = sorted(bars, key=lambda bar: -bar[1])
    return panels


def draw(results: Results, picture: Path) -> None:
    # The same results give the same bytes.
    pyplot.rcParams.update({"svg.hashsalt": "offload", "axes.spines.top": False,
                            "axes.spines.right": False, "axes.titlesize": 11})
    panels = panels_of(results)
    counts = [len(bars) for bars in panels.values()]
    heights = [max(counts[:2]), max(counts[2:])]
    figure, axes = pyplot.subplots(2, 2, figsize=(10, 1.5 + 0.27 * sum(heights)), sharex=True,
                                   height_ratios=heights, layout="constrained")
    every_gain = [gain for bars in panels.values() for _, gain in bars]
    for panel, (title, bars) in zip(axes.flat, panels.items()):
        names, gains = zip(*bars)
        drawn = panel.barh(names, [gain - 1 for gain in gains], left=1, height=0.65)
        panel.bar_label(drawn, [f"{gain:.{1 if gain < 9.95 else 0}f}×" for gain in gains],
                        padding=3)
        panel.set(title=title, xscale="log", xlim=(min(every_gain) / 3, max(every_gain) * 3))
        panel.xaxis.set_major_formatter(ticker.StrMethodFormatter("{x:g}×"))
        panel.axvline(1, color="black", linewidth=0.8)
        panel.invert_yaxis()
    hosts = dict.fromkeys(host(results[name]) for name in ("sorts", *SUITES))
    figure.supxlabel("\n".join(["Warm speed-up, from Java heap to Java heap", *hosts]), fontsize=9)
    figure.savefig(picture, metadata={"Date": None, "Creator": None})
