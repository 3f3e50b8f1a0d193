"""Formats figures, and puts them into a page."""
import math
import re
from collections.abc import Callable, Iterable, Sequence

from .results import Section

BLOCK = re.compile(r"(<!--figures:([\w-]+)-->\n).*?(<!--/figures-->)", re.DOTALL)


def number(value: float | None) -> str:
    """To three digits, or to the unit. What was not measured is left blank."""
    if value is None:
        return ""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:.3g}"


def ratio(above: float | None, below: float | None) -> str:
    return number(above / below) if above and below else ""


def power_of_ten(count: float) -> str:
    return f"10^{math.log10(count):.0f}"


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return f"| {' | '.join(cells)} |\n"

    return line(headings) + "|---|" + "--:|" * (len(headings) - 1) + "\n" + "".join(map(line, rows))


def host(section: Section) -> str:
    cores = f"{section['cores']} cores" + (f" of {section['cpu']}" if section["cpu"] else "")
    jdk = section["jdk"] and f"JDK {section['jdk']}"
    parts = [section["gpu"], cores, jdk, f"commit {section['commit']}"]
    return ", ".join(filter(None, parts))


def fill(page: str, block: Callable[[str], str]) -> str:
    """Replaces what stands between `<!--figures:NAME-->` and `<!--/figures-->`."""
    return BLOCK.sub(lambda match: match[1] + block(match[2]) + match[3], page)
