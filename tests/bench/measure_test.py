"""That no figure of a failed job reaches the docs. A shell script stands for Java."""
import contextlib
import io
import tempfile
import unittest
from pathlib import Path

from figures import markdown, results
from figures.jobs import measure_section
from figures.programs import Suite
from figures.runner import Runner

JAVA = """#!/bin/sh
case "$*" in
  *" 0") printf '%s\\n' $JOBS ;;
  *-javaagent*wrong) echo wrong checksum=2 first_ms=1 best_ms=1 ;;
  *-javaagent*endless) sleep 600 ;;
  *-javaagent*crashing) exit 3 ;;
  *-javaagent*slow)
    sleep 0.5; echo >>"$0.runs"; echo slow checksum=1 first_ms=1 best_ms=$(wc -l <"$0.runs") ;;
  *-Dgpu.cache=off*-javaagent*) echo job checksum=1 first_ms=40 best_ms=2 ;;
  *) echo job checksum=1 first_ms=20 best_ms=10 ;;
esac
"""


class MeasureTest(unittest.TestCase):
    def measure(self, jobs: str, only: str = "") -> results.Section:
        with tempfile.TemporaryDirectory() as name, contextlib.redirect_stdout(io.StringIO()):
            java, file = Path(name, "java"), Path(name, "speed.json")
            java.write_text(JAVA.replace("$JOBS", jobs))
            java.chmod(0o700)
            results.store(file, "other", {"rows": []})
            runner = Runner(Path(name), str(java), [], timeout_seconds=2, smoke=False)
            measure_section("apps", Suite("classes", "Main").jobs(runner), only, {}, file)
            self.assertEqual(results.load(file)["other"], {"rows": []})
            return results.load(file)["apps"]

    def test_merges_a_complete_section(self) -> None:
        section = self.measure("one two")
        self.assertTrue(section["complete"])
        self.assertAlmostEqual(results.mean_speed_up(section, "warm"), 5)
        self.assertAlmostEqual(results.mean_speed_up(section, "first"), 0.5)

    def test_takes_the_median_of_three_for_a_job_that_seems_slower(self) -> None:
        row = self.measure("slow")["rows"][0]
        self.assertEqual((row["pairs"], row["agent_warm_ms"]), (3, 2))

    def test_goes_on_after_a_failure(self) -> None:
        section = self.measure("wrong endless crashing good")
        self.assertFalse(section["complete"])
        self.assertEqual([row["job"] for row in section["rows"]], ["good"])
        for failure, cause in zip(section["failures"], ["checksum", "no end", "exit code 3"],
                                  strict=True):
            self.assertIn(cause, failure)

    def test_some_jobs_make_no_complete_section(self) -> None:
        self.assertFalse(self.measure("one two", only="two")["complete"])

    def test_replaces_only_the_figures_of_a_page(self) -> None:
        page = "before\n<!--figures:sorts-->\nold\n<!--/figures-->\nafter\n"
        self.assertEqual(markdown.fill(page, lambda name: f"{name}\n"),
                         page.replace("old", "sorts"))


if __name__ == "__main__":
    unittest.main()
