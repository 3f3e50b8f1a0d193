#!/usr/bin/env python3
"""Runs a program under `offload profile` and under ncu, and compares each kernel's figures.

Usage: compare_with_ncu.py build/bin/offload java -Dgpu.enforce=all ...
Exits with 1 unless the registers are equal and the sectors per request agree within 5%.
"""
import csv
import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

TOLERANCE = 0.05
FEWEST_REQUESTS = 1000
REGISTERS = "launch__registers_per_thread"
COUNTS = {
    f"{access}_{count}": f"l1tex__t_{count}_pipe_lsu_mem_global_op_{op}.sum"
    for access, op in (("load", "ld"), ("store", "st"))
    for count in ("requests", "sectors")
}


def ours(offload, command, file):
    """Returns the rows of each kernel, by its name and Java method."""
    subprocess.run([offload, "profile", "--as-is", "--json", "-o", file, "--", *command],
                   check=True, stdout=subprocess.DEVNULL)
    kernels = defaultdict(list)
    for site in json.loads(file.read_text())["sites"]:
        for kernel in site["kernels"]:
            kernels[kernel["kernel"], kernel["method"] or ""].append(kernel)
    return kernels


def theirs(command, file):
    """Returns a row for each launch, with our keys. Its NVTX ranges name the Java method."""
    metrics = ",".join([REGISTERS, *COUNTS.values()])
    subprocess.run(["ncu", "--clock-control=none", "--nvtx", "--csv", "--page=raw",
                    "--print-units=base", "--metrics", metrics, "--log-file", file, *command],
                   check=True, stdout=subprocess.DEVNULL)
    rows = csv.DictReader(line for line in file.open() if line.startswith('"'))
    return [
        {"names": " ".join(row.values())}
        | {key: float(row[metric].replace(",", ""))
           for key, metric in {"registers": REGISTERS, **COUNTS}.items()}
        for row in rows if row["ID"]
    ]


def sectors_per_request(rows, access):
    requests, sectors = (sum(row[f"{access}_{count}"] or 0 for row in rows)
                         for count in ("requests", "sectors"))
    return sectors / requests if requests >= FEWEST_REQUESTS else None


def compare(rows, launches):
    """Returns whether they agree, and the figures as text."""
    registers = [sorted({int(row["registers"]) for row in side}) for side in (rows, launches)]
    agree = set(registers[0]) <= set(registers[1])
    text = "registers {} | {}".format(*registers)
    for access in ("load", "store"):
        mine, ncu = (sectors_per_request(side, access) for side in (rows, launches))
        if mine is not None and ncu is not None:
            agree &= abs(mine / ncu - 1) <= TOLERANCE
            text += f", {access} {mine:.2f} | {ncu:.2f}"
    return agree, text


def main():
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    offload, *command = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        kernels = ours(offload, command, Path(folder, "profile.json"))
        launches = theirs(command, Path(folder, "ncu.csv"))
    print("offload | ncu")
    all_agree = bool(kernels)
    for (name, method), rows in sorted(kernels.items()):
        same = [row for row in launches if name in row["names"] and method in row["names"]]
        agree, text = compare(rows, same)
        all_agree &= agree and any(row["counted_launches"] for row in rows)
        print("same     " if agree else "DIFFERENT", name, method, text)
    sys.exit(0 if all_agree else 1)


if __name__ == "__main__":
    main()
