"""Made-up books in the shapes that make a careless matcher quadratic. Each function fills a company folder."""

import random
from collections.abc import Callable, Iterable
from pathlib import Path

BankLine = tuple[int, int, str]  # day, cents, description
LedgerLine = tuple[int, int, str, str]  # day, cents, party, reference
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def name(number: int) -> str:
    word = "".join(SYLLABLES[number // 70**place % 70] for place in range(4))
    return f"{word.title()} Works Ltd"


def write(folder: Path, bank: Iterable[BankLine], ledger: Iterable[LedgerLine]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "tieout.toml").write_text('currency = "USD"\n[[bank]]\naccount = "10"\n')
    with open(folder / "bank.csv", "w") as file:
        file.write("id,date,description,amount\n")
        file.writelines(
            f"B{row},2026-01-{day:02},{text},{cents / 100:.2f}\n" for row, (day, cents, text) in enumerate(bank)
        )
    with open(folder / "ledger.csv", "w") as file:
        file.write("id,entry,date,account,amount,party,reference\n")
        for row, (day, cents, party, reference) in enumerate(ledger):
            file.write(f"L{row},J{row},2026-01-{day:02},10,{cents / 100:.2f},{party},{reference}\n")
            file.write(f"M{row},J{row},2026-01-{day:02},40,{-cents / 100:.2f},{party},{reference}\n")


def one_amount(folder: Path) -> None:
    """100,000 receipts of one amount, each from its own party"""
    rows = [(1 + n * 29 // 100_000, name(n)) for n in range(100_000)]
    write(
        folder,
        [(day + 1, 999, f"CREDIT {who.upper()}") for day, who in rows],
        [(day, 999, who, "") for day, who in rows],
    )


def one_amount_no_names(folder: Path) -> None:
    """100,000 receipts of one amount that the bank does not name"""
    rows = [(1 + n * 29 // 100_000, name(n)) for n in range(100_000)]
    write(folder, [(day + 1, 999, "DEPOSIT") for day, _ in rows], [(day, 999, who, "") for day, who in rows])


def one_party(folder: Path) -> None:
    """100,000 receipts of one party, a tenth of them with no counterpart"""
    draw = random.Random(1)
    rows = [(1 + n * 29 // 100_000, draw.randint(100, 9_000_000)) for n in range(100_000)]
    bank = [(day + 1, cents * (3 if n % 10 == 0 else 1), "CREDIT ASH MILL") for n, (day, cents) in enumerate(rows)]
    write(folder, bank, [(day, cents, "Ash Mill", "") for day, cents in rows])


def payment_run(folder: Path) -> None:
    """A payment run of 5,000 lines, banked as one"""
    draw = random.Random(1)
    ledger = [(30, -draw.randint(100, 900_000), name(n), "RUN-7") for n in range(5_000)]
    write(folder, [(30, sum(line[1] for line in ledger), "BULK PAYMENT")], ledger)


def open_items(folder: Path) -> None:
    """10,000 open items, half on each side"""
    draw = random.Random(1)
    bank = [(1 + n % 30, draw.randint(100, 900_000), f"CREDIT {name(n).upper()}") for n in range(5_000)]
    write(folder, sorted(bank), [(1 + n % 30, draw.randint(100, 900_000), name(n + 9_000), "") for n in range(5_000)])


def one_vendor(folder: Path) -> None:
    """One vendor with 100,000 bills"""
    write(folder, [(30, 100, "DEPOSIT")], [(30, 100, "", "")])
    draw = random.Random(1)
    with open(folder / "bills.csv", "w") as file:
        file.write("id,number,date,vendor_id,vendor,description,amount,account\n")
        for n in range(100_000):
            amount = draw.choice([draw.randint(100, 900_000), 4_900]) / 100
            file.write(f"I{n},N-{n},2026-01-{1 + n % 30:02},V1,Ash Mill,Parts,{amount:.2f},{'' if n % 2 else 60}\n")


ALL: list[Callable[[Path], None]] = [one_amount, one_amount_no_names, one_party, payment_run, open_items, one_vendor]
