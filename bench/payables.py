#!/usr/bin/env python3
"""Time `tieout close` against the Python package `threeway` on the same made-up orders, receipts and bills.

    pip install threeway && cargo build --release
    python3 bench/payables.py [--rows 100000] [--vendors 2000] [--runs 5]

Both programs start cold, read the same three CSV files and write their findings as JSON. Each must report every
planted fault, or the run fails. The best of the runs is shown.
"""

import argparse
import json
import random
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

SETTINGS = 'currency = "USD"\n[accounts]\ninventory = "1300"\naccrued = "2100"\nprice_variance = "5100"\n'
# threeway names an order line by order and item code, so its settings point it at tieout's headings.
# Like tieout, it runs with no tolerance and prints only what disagrees.
PEER_SETTINGS = {
    "columns": {"po_number": ["order"], "item_code": ["order_line"]},
    "qty_tolerance": 0,
    "value_tolerance": 0,
    "pct_tolerance": 0,
}


def write_books(folder: Path, rows: int, vendors: int) -> int:
    """One order line, receipt and bill for each row, over three months. Gives the number of faults planted."""
    draw, faults = random.Random(1), 0
    orders = ["id,line,date,vendor_id,description,quantity,unit_price"]
    receipts = ["id,date,order,order_line,quantity"]
    bills = ["id,number,date,vendor_id,order,order_line,description,quantity,unit_price,amount,account"]
    for n in range(rows):
        order, line, month, day = f"PO{n // 4}", n % 4 + 1, 1 + n // 4 * 12 // rows, 1 + n // 4 % 20
        vendor, quantity, cents = f"V{n // 4 % vendors}", draw.randint(2, 200), draw.randint(100, 9000)
        received, billed, fault = quantity, cents, draw.randrange(100)
        if fault == 0:
            billed += 25
        elif fault == 1:
            received -= 1
        faults += fault < 2
        ordered, delivered, invoiced = (f"2026-{month:02}-{day + later:02}" for later in (0, 3, 6))
        orders.append(f"{order},{line},{ordered},{vendor},Part {n},{quantity},{cents / 100:.2f}")
        receipts.append(f"GR{n},{delivered},{order},{line},{received}")
        bills.append(
            f"B{n},INV-{n},{invoiced},{vendor},{order},{line},Part {n},{quantity},"
            f"{billed / 100:.2f},{quantity * billed / 100:.2f},1300"
        )
    for name, lines in {"orders": orders, "receipts": receipts, "bills": bills}.items():
        (folder / f"{name}.csv").write_text("\n".join(lines) + "\n")
    (folder / "ledger.csv").write_text(
        "id,entry,date,account,debit,credit\nL1,J1,2026-01-01,1000,1.00,\nL2,J1,2026-01-01,3000,,1.00\n"
    )
    (folder / "tieout.toml").write_text(SETTINGS)
    return faults


def timed(command: list[object], allowed: set[int]) -> tuple[float, Any]:
    start = time.perf_counter()
    done = subprocess.run(list(map(str, command)), capture_output=True, check=False)
    seconds = time.perf_counter() - start
    if done.returncode not in allowed:
        raise SystemExit(done.stderr.decode())
    return seconds, json.loads(done.stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--vendors", type=int, default=2_000)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--tieout", default="target/release/tieout")
    parser.add_argument("--threeway", default="threeway")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        books = Path(work, "books")
        books.mkdir()
        faults = write_books(books, args.rows, args.vendors)
        # In the orders file the same two columns are `id` and `line`.
        peer_orders, peer_settings = Path(work, "orders.csv"), Path(work, "threeway.json")
        peer_orders.write_text((books / "orders.csv").read_text().replace("id,line,", "order,order_line,", 1))
        peer_settings.write_text(json.dumps(PEER_SETTINGS))
        ours, theirs = [], []
        for _ in range(args.runs):
            shutil.rmtree(books / ".tieout", ignore_errors=True)
            seconds, result = timed([args.tieout, "close", books, "--period", "2026-03", "--json"], {0})
            ours.append(seconds)
            found = sum(item["kind"] in ("price_variance", "quantity_variance") for item in result["items"])
            seconds, result = timed(
                [
                    args.threeway,
                    "--po",
                    peer_orders,
                    "--grn",
                    books / "receipts.csv",
                    "--invoice",
                    books / "bills.csv",
                    "--config",
                    peer_settings,
                    "--format",
                    "json",
                    "--only-exceptions",
                ],
                {0, 1},
            )
            theirs.append(seconds)
            if not found == len(result["lines"]) == faults:
                raise SystemExit(f"{faults} faults: tieout found {found}, threeway {len(result['lines'])}")
    print(f"{args.rows} rows in each file, {args.vendors} vendors, {faults} faults found by both")
    print(f"tieout {min(ours):.2f} s, threeway {min(theirs):.2f} s, ratio {min(ours) / min(theirs):.2f}")


if __name__ == "__main__":
    main()
