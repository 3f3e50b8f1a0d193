"""The text of each block of figures in the docs."""
from collections.abc import Callable

from .markdown import host, number, power_of_ten, ratio, table
from .results import TIMINGS, Results, Row, Section, mean_speed_up, speed_up

Columns = dict[str, Callable[[Row], str]]

SUITES = {"workloads": "`workloads/`, written to suit a GPU",
          "apps": "Applications written with no thought of one",
          "libraries": "Smile, EJML, BoofCV and Commons Math"}
SETUPS = {"plain": "No agent", "empty agent": "An empty agent", "offload": "`gpu.enable=sort`",
          "offload jfr": "The same under JFR"}


def figure(key: str) -> Callable[[Row], str]:
    return lambda row: number(row.get(key))


def over(above: str, below: str) -> Callable[[Row], str]:
    return lambda row: ratio(row.get(above), row.get(below))


def keys(row: Row) -> str:
    return f"{power_of_ten(row['n'])} {row['type']}s"


def versus(rival: str, rival_key: str, own_key: str = "offload_ms") -> Columns:
    return {"Offload": figure(own_key), rival: figure(rival_key),
            "Speed-up": over(rival_key, own_key)}


PROGRAM: Columns = {
    "Job": lambda row: row["job"],
    "Plain": figure("plain_warm_ms"),
    "Agent": figure("agent_warm_ms"),
    "Warm speed-up": lambda row: number(speed_up(row, "warm")),
    "First": lambda row: number(speed_up(row, "first")),
    "Process": lambda row: number(speed_up(row, "process")),
}
COLUMNS: dict[str, Columns] = {
    **dict.fromkeys(SUITES, PROGRAM),
    "joining": {"Case": lambda row: row["case"], "Plain": figure("plain_ms"),
                "Agent": figure("agent_ms"), "Speed-up": over("plain_ms", "agent_ms")},
    "objects": {"Stream": lambda row: row["stream"],
                "Objects": lambda row: power_of_ten(row["objects"]), "Plain": figure("plain_ms"),
                "GPU": figure("agent_ms"), "Until the kernel": figure("until_kernel_ms"),
                "Heap, MB": figure("allocated_mb"), "Card, MB": figure("device_mb")},
    "loops": {"Case": lambda row: row["case"], "Plain": figure("plain"), "Agent": figure("agent"),
              "`gpu.keep=off`": figure("unkept"), "Speed-up": over("plain", "agent"),
              "Over `gpu.keep=off`": over("unkept", "agent")},
    "sorts": {"Keys": keys, **versus("`parallelSort`", "jdk_ms")},
    "four-cores": {"Keys": keys, **versus("`parallelSort`", "jdk_ms")},
    "sort-peers": {"Keys": keys, "Link": over("link_ms", "offload_ms"),
                   "CuPy": over("cupy_ms", "offload_ms"), "PyTorch": over("torch_ms", "offload_ms"),
                   "Thrust": over("thrust_ms", "offload_ms"),
                   "vqsort": over("vqsort_ms", "offload_ms")},
    "family": {"Operation": lambda row: row["case"], **versus("JDK", "jdk_ms")},
    "large": {"Operation": lambda row: row["case"], **versus("`parallelSort`", "jdk_ms")},
    "callers": {"Threads": figure("threads"), "Each array": figure("ms_per_sort")},
    "first-call": {"Ints": lambda row: power_of_ten(row["n"]), **versus("`Arrays.sort`", "jdk_ms"),
                   "Process": over("jdk_process_ms", "offload_process_ms")},
    "matrix-vector": {"Matrix": lambda row: f"{number(row['rows'])} x {number(row['columns'])}",
                      **versus("JVM", "jvm_ms", "device_ms")},
    "scratch-array": {"Loads": figure("load_sectors_per_request"),
                      "Stores": figure("store_sectors_per_request")},
    "jacobi": versus("JVM", "jvm_best_ms", "device_best_ms"),
    "arrays": {"Operation": lambda row: row["case"], "Ints": lambda row: power_of_ten(row["n"]),
               "GPU off": figure("off_ms"), "Heap arrays": figure("heap_ms"),
               "Device arrays": figure("device_ms")},
    "cuda-kernels": {"Kernel": lambda row: row["job"], "At least": figure("generated_least_ms"),
                     "At most": figure("generated_most_ms"), "CUDA": figure("cuda_best_ms")},
    "cpp-elementwise": {"Call": lambda row: f"{row['operation']} `{row['expression']}`",
                        "Offload": figure("offload_ms"), "Link": figure("link_ms"),
                        "One core": figure("loop_ms")},
    "agent": {"Setup": lambda row: SETUPS[row["setup"]], "16 ints, ns": figure("tiny_sort_ns"),
              "1,000 ints, ns": figure("small_sort_ns"), "Process": figure("process_ms")},
}


def rows_table(columns: Columns, rows: list[Row]) -> str:
    measured = {heading: cell for heading, cell in columns.items() if any(map(cell, rows))}
    if not measured:
        return "These figures are not yet recorded.\n"
    return table(list(measured), ([cell(row) for cell in measured.values()] for row in rows))


def origin(*sections: Section) -> str:
    hosts = "; ".join(dict.fromkeys(map(host, sections)))
    remarks = dict.fromkeys(section["remark"] for section in sections if "remark" in section)
    return f"\n*{' '.join([hosts + '.', *remarks])}*\n"


def summary(results: Results) -> str:
    rows = ([label, *(number(mean_speed_up(results[suite], timing)) for timing in TIMINGS)]
            for suite, label in SUITES.items())
    return (table(["Programs", "Warm", "First repetition", "Whole process"], rows)
            + origin(*(results[suite] for suite in SUITES)))


def headline_sort(results: Results) -> str:
    ints = max((row for row in results["sorts"]["rows"] if row["type"] == "int"),
               key=lambda row: row["n"])
    return (f"Once warm, {keys(ints)} sort in **{number(ints['offload_ms'])} ms**, where "
            f"`Arrays.parallelSort` takes {number(ints['jdk_ms'])}.\n")


def headline_programs(results: Results) -> str:
    return (f"Unchanged programs run **{mean_speed_up(results['workloads'], 'warm'):.0f} times "
            "faster by their third repetition, if they suit a GPU**.\n")


def mandelbrot(results: Results) -> str:
    rows = [row for row in results["workloads"]["rows"] if row["job"] == "mandelbrot"]
    return rows_table(PROGRAM, rows) + origin(results["workloads"])


def decision(results: Results) -> str:
    passed, cases = (sum(row[key] for row in results["decision"]["rows"])
                     for key in ("passed", "cases"))
    return f"{passed} of {cases} cases pass.\n" + origin(results["decision"])


DERIVED = {"summary": summary, "headline-sort": headline_sort,
           "headline-programs": headline_programs, "mandelbrot": mandelbrot, "decision": decision}


def block(results: Results, name: str) -> str:
    if name in DERIVED:
        return DERIVED[name](results)
    columns = COLUMNS[name]
    if name not in results or not results[name]["rows"]:
        return rows_table(columns, [])
    return rows_table(columns, results[name]["rows"]) + origin(results[name])
