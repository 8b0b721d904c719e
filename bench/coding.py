#!/usr/bin/env python3
"""Time `tieout code` against fitting scikit-learn's LinearSVC to the same history, each on one core.

    pip install scikit-learn && cargo build --release
    python3 bench/coding.py [POSTED.csv] [--runs 5]

POSTED.csv has the columns id, date, vendor, description, amount, department and account; without it a history is
made up. Its last 2,000 lines are the bills. tieout is timed from start to exit, reading and JSON included, and the peer
for its fit alone. Times are CPU seconds, the best of tieout's runs.
"""

import argparse
import csv
import json
import os
import random
import resource
import subprocess
import tempfile
import time

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

COLUMNS = ["id", "date", "vendor", "description", "amount", "department", "account"]
HISTORY, BILLS = 45_000, 2_000


def made_up() -> list[dict[str, str]]:
    """Two years of 2,000 vendors, a few of them busy, with one line in twelve in the vendor's second account."""
    draw, rows = random.Random(1), []
    for n in range(HISTORY + BILLS):
        vendor, month = int(2000 * draw.random() ** 3), n * 24 // (HISTORY + BILLS)
        account = (vendor + (draw.randrange(12) == 0)) * 37 % 120
        words = draw.choice(["parts", "labour", "hire", "supplies", "visit"])
        date = f"{2024 + month // 12}-{month % 12 + 1:02}-{draw.randint(1, 28):02}"
        amount, unit = f"{(50 + vendor) * draw.uniform(0.5, 2):.2f}", f"Unit{(vendor + draw.randrange(3)) % 40}"
        values = [f"R{n}", date, f"Vendor{vendor}", f"{words} job {n}", amount, unit, str(6000 + account)]
        rows.append(dict(zip(COLUMNS, values)))
    return rows


def write(path: str, columns: list[str], rows: list[dict[str, str]]) -> None:
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)


def spent() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def time_tieout(binary: str, folder: str) -> float:
    before = spent()
    done = subprocess.run(
        [binary, "code", f"{folder}/history.csv", f"{folder}/bills.csv", "--json"],
        check=True,
        capture_output=True,
        env={**os.environ, "RAYON_NUM_THREADS": "1"},
    )
    assert len(json.loads(done.stdout)["codings"]) == BILLS
    return spent() - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("posted", nargs="?", type=argparse.FileType(encoding="utf-8"))
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--bin", default="target/release/tieout")
    args = parser.parse_args()
    rows = sorted(csv.DictReader(args.posted) if args.posted else made_up(), key=lambda row: row["date"])
    history, bills = rows[:-BILLS][-HISTORY:], rows[-BILLS:]
    with tempfile.TemporaryDirectory() as folder:
        write(f"{folder}/history.csv", COLUMNS, history)
        write(f"{folder}/bills.csv", COLUMNS[:-1], bills)
        ours = min(time_tieout(args.bin, folder) for _ in range(args.runs))
    words = TfidfVectorizer().fit_transform(f"{r['vendor']} {r['department']} {r['description']}" for r in history)
    started = time.process_time()
    LinearSVC().fit(words, [row["account"] for row in history])
    peer = time.process_time() - started
    print(
        f"{len(history)} lines, {len(bills)} bills: tieout {ours:.2f} s, LinearSVC {peer:.2f} s, {peer / ours:.0f} times"
    )


if __name__ == "__main__":
    main()
