#!/usr/bin/env python3
"""Times a sort of ints by CuPy or PyTorch: an ordinary array in, the same array sorted.

It prints CSV with the median of five runs after one warm-up, in milliseconds.
"""
import argparse
import statistics
import time
from collections.abc import Callable

import numpy


def with_cupy(keys: numpy.ndarray) -> None:
    import cupy  # A host may have only one of the two.

    device = cupy.asarray(keys)
    device.sort()
    device.get(out=keys)


def with_torch(keys: numpy.ndarray) -> None:
    import torch

    host = torch.from_numpy(keys)
    host.copy_(torch.sort(host.cuda()).values)


def median_ms(sort: Callable[[numpy.ndarray], None], source: numpy.ndarray) -> float:
    times = []
    for _ in range(6):
        keys = source.copy()
        start = time.perf_counter()
        sort(keys)
        times.append((time.perf_counter() - start) * 1e3)
    assert (keys[:-1] <= keys[1:]).all()
    return statistics.median(times[1:])


def main() -> None:
    peers = {"cupy": with_cupy, "torch": with_torch}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=peers)
    parser.add_argument("sizes", type=float, nargs="+")
    arguments = parser.parse_args()
    limits = numpy.iinfo(numpy.int32)
    print("n,ms")
    for size in map(int, arguments.sizes):
        source = numpy.random.default_rng(1).integers(limits.min, limits.max, size, numpy.int32)
        print(f"{size},{median_ms(peers[arguments.peer], source):.3f}", flush=True)


if __name__ == "__main__":
    main()
