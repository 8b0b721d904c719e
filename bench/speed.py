#!/usr/bin/env python3
"""Time each command on made-up companies of several sizes, the close on the shapes that hurt, and the pages.

    python3 bench/speed.py [--lines 150 20000 200000] [--runs 3] [--peer COMMAND] [--commands-only]

`--peer` is another matcher to run beside `reconcile`. It gets the bank file, the ledger file and the cash account,
and prints the seconds that it took as the last word on standard error. Linux only, for the peak memory.
"""

import argparse
import json
import shlex
import shutil
import subprocess
import tempfile
import tomllib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import shapes
from measure import Run, best, once

ROOT = Path(__file__).resolve().parent.parent
TIEOUT = ROOT / "target/release/tieout"
GENERATOR = ROOT / "target/debug/examples/write"
SEED = 20_270
HISTORY_MONTHS = 2


def show(case: str, run: Run) -> None:
    print(f"  {case:<66}{run.seconds:9.3f} s{run.megabytes:8.0f} MB", flush=True)


def result(*words: object) -> Any:
    return json.loads(subprocess.run([TIEOUT, *map(str, words), "--json"], capture_output=True, check=True).stdout)


def first_close(books: Path, period: str, runs: int) -> Run:
    def forget() -> None:
        shutil.rmtree(books / ".tieout", ignore_errors=True)

    return best([TIEOUT, "close", books, "--period", period, "--json"], runs, forget)


def commands(work: Path, lines: int, runs: int, peer: str | None) -> None:
    once([GENERATOR, work, SEED, lines, 1, HISTORY_MONTHS])
    books = work / "books"
    main = tomllib.loads((books / "tieout.toml").read_text())["bank"][0]
    bank, ledger = next(books.glob(main["files"])), next(books.glob("ledger/*2026-01*"))
    rows = {path: path.read_bytes().count(b"\n") - 1 for path in books.rglob("*.csv")}
    print(f"A month of {rows[bank]:,} bank lines and {rows[ledger]:,} ledger lines; {sum(rows.values()):,} rows in all")

    def time(case: str, words: Sequence[object], before: Callable[[], object] = lambda: None) -> None:
        show(case, best([TIEOUT, *words, "--json"], runs, before))

    time("inspect the ledger", ["inspect", ledger])
    time("reconcile", ["reconcile", bank, ledger, "--account", main["account"]])
    if peer:
        theirs = [once([*shlex.split(peer), bank, ledger, main["account"]]) for _ in range(runs)]
        show(
            "the peer, by its own clock",
            Run(min(float(run.stderr.split()[-1]) for run in theirs), theirs[0].megabytes, ""),
        )
    show("close, the first time", first_close(books, "2026-01", runs))
    time("close again", ["close", books, "--period", "2026-01"])
    time("inbox", ["inbox", books])
    fees = [item["id"] for item in result("inbox", books, "--kind", "bank_fee")["items"]]
    time("show", ["show", books, fees[0]])
    show("approve", once([TIEOUT, "approve", books, fees[0], "--as", "Bench", "--json"]))
    time("policy", ["policy", books])
    time("code", ["code", next(books.glob("bills/*")), next(books.glob("bills/*"))])
    time("export", ["export", books, "--out", work / "entries.csv"])
    package = work / "package"
    time("package", ["package", books, "--period", "2026-01", "--out", package], lambda: shutil.rmtree(package, True))
    time("verify the package", ["verify", package])
    time("verify the log", ["verify", books])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--lines", type=int, nargs="*", default=[150, 20_000, 200_000], help="bank lines a month")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--peer")
    parser.add_argument("--commands-only", action="store_true")
    arguments = parser.parse_args()
    for target in (["--release"], ["--example", "write"]):
        subprocess.run(["cargo", "build", "--quiet", *target], cwd=ROOT, check=True)
    for lines in arguments.lines:
        with tempfile.TemporaryDirectory() as work:
            commands(Path(work), lines, arguments.runs, arguments.peer)
    if arguments.commands_only:
        return
    print("The first close, on shapes that hurt")
    for shape in shapes.ALL:
        with tempfile.TemporaryDirectory() as work:
            shape(Path(work))
            show(shape.__doc__ or "", first_close(Path(work), "2026-01", arguments.runs))
    with tempfile.TemporaryDirectory() as work:
        once([GENERATOR, work, SEED, 5_000, 24])
        show("The last of 24 months of 5,000 bank lines", first_close(Path(work) / "books", "2027-12", arguments.runs))
    print("The pages and the API", flush=True)
    subprocess.run(["cargo", "bench", "--quiet", "--bench", "pages"], cwd=ROOT, check=True)


if __name__ == "__main__":
    main()
