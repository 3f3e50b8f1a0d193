"""The file of figures. It maps each section's name to its rows, and to where they were measured."""
import json
import statistics
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PUBLISHED = ROOT / "docs/speed.json"
# How a program is timed: its best repetition, its first, and its JVM from start to exit.
TIMINGS = ("warm", "first", "process")

Row = dict[str, Any]
Section = dict[str, Any]
Results = dict[str, Section]


def load(file: Path) -> Results:
    return json.loads(file.read_text())


def store(file: Path, name: str, section: Section) -> None:
    """Replaces one section. A run that is killed leaves a whole file."""
    results = load(file) if file.exists() else {}
    draft = file.with_name(file.name + ".new")
    draft.write_text(json.dumps(results | {name: section}, indent=1) + "\n")
    draft.replace(file)


def speed_up(program: Row, timing: str) -> float | None:
    plain, agent = program.get(f"plain_{timing}_ms"), program.get(f"agent_{timing}_ms")
    return plain / agent if plain and agent else None


def mean_speed_up(section: Section, timing: str) -> float | None:
    """The geometric mean."""
    gains = [speed_up(row, timing) for row in section["rows"]]
    return statistics.geometric_mean(gain for gain in gains if gain) if all(gains) else None
