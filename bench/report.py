#!/usr/bin/python3
"""Writes the docs' tables and chart from docs/speed.json. The chart needs python3-matplotlib."""
import argparse
import sys
from functools import partial

from figures import markdown, tables
from figures.results import PUBLISHED, ROOT, load


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true",
                        help="write nothing, and fail if a table is out of date")
    check = parser.parse_args().check
    results = load(PUBLISHED)
    unfit = [name for name, section in results.items()
             if not section["complete"] or "trial" in section]
    if unfit:
        sys.exit(f"incomplete, or from a trial; measure again: {' '.join(unfit)}")

    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        text = page.read_text()
        filled = markdown.fill(text, partial(tables.block, results))
        if filled != text and check:
            sys.exit(f"{page} differs from {PUBLISHED}; run bench/report.py")
        if filled != text:
            page.write_text(filled)
    if not check:
        from figures import chart  # Checking needs no matplotlib.

        chart.draw(results, PUBLISHED.with_suffix(".svg"))


if __name__ == "__main__":
    main()
