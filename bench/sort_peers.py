#!/usr/bin/env python3
"""Host-to-host sort times of CuPy and PyTorch: an ordinary array in, the same array sorted.

Usage: sort_peers.py [N ...]     Prints the median of five runs after one warm-up, in milliseconds.
"""
import statistics
import sys
import time
from collections.abc import Callable

import cupy
import numpy
import torch


def with_cupy(keys: numpy.ndarray) -> None:
    device = cupy.asarray(keys)
    device.sort()
    device.get(out=keys)


def with_torch(keys: numpy.ndarray) -> None:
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


for n in [int(float(word)) for word in sys.argv[1:]] or [10**5, 10**6, 10**7, 10**8]:
    for dtype in (numpy.int32, numpy.int64):
        limits = numpy.iinfo(dtype)
        source = numpy.random.default_rng(1).integers(limits.min, limits.max, n, dtype)
        peers = {"cupy": with_cupy, "torch": with_torch}
        figures = " ".join(f"{name}={median_ms(sort, source):.3f}" for name, sort in peers.items())
        print(f"n={n} {dtype.__name__} {figures}", flush=True)
