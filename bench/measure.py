"""Runs a command several times, for its best time and its peak memory."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    stderr: str


def once(command: Sequence[object]) -> Run:
    with tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        process = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(0)
        if process.returncode:
            sys.exit(f"{command} failed: {errors.read()}")
        return Run(seconds, usage.ru_maxrss / 1024, errors.read())


def best(command: Sequence[object], runs: int, before: Callable[[], object] = lambda: None) -> Run:
    """`before` puts things back as they were, outside the timing."""
    results = []
    for _ in range(runs):
        before()
        results.append(once(command))
    return min(results, key=lambda run: run.seconds)
