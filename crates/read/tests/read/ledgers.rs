//! Ledgers as accounting systems export them.

use books::Part;
use tieout_read::Reading;

use crate::{assert_says, attempt, read, refusal};

fn postings(reading: &Reading) -> Vec<String> {
    reading.records.ledger.iter().map(|line| format!("{} {}", line.account, line.amount.plain())).collect()
}

const BY_NORMAL_SIDE: &str = "General Ledger\nMade Up Ltd\nMay 2026\n\
    ,Date,Transaction Type,Num,Name,Memo/Description,Split,Amount,Balance\n\
    Checking\n,Beginning Balance,,,,,,,500.00\n,05/04/2026,Check,7,Ash,,-Split-,-110.00,390.00\nTotal for Checking,,,,,,,-110.00\n\
    Zebra\n,Beginning Balance,,,,,,,500.00\n,05/04/2026,Check,7,Ash,,Checking,-100.00,400.00\nTotal for Zebra,,,,,,,-100.00\n\
    Other\nYak\n,05/04/2026,Check,7,Ash,,Checking,10.00,10.00\nTotal for Yak,,,,,,,10.00\nTotal for Other,,,,,,,10.00\n";

#[test]
fn double_entry_shows_the_normal_side_of_accounts_whose_names_do_not() {
    let reading = read(BY_NORMAL_SIDE);
    assert_eq!(postings(&reading), ["Checking -110.00", "Zebra 100.00", "Yak 10.00"]);
    let forward: Vec<_> =
        reading.records.brought_forward.iter().map(|it| format!("{} {}", it.date, it.amount)).collect();
    assert_eq!(forward, ["2026-05-01 500.00", "2026-05-01 -500.00"]);
    assert!(
        reading
            .records
            .ledger
            .iter()
            .all(|line| !line.entry.is_empty() && line.entry == reading.records.ledger[0].entry)
    );
    assert!(reading.problems.is_empty() && reading.unfit.is_empty());
}

#[test]
fn accounts_without_lines_take_the_sides_that_balance_the_books() {
    let idle = |name: &str, balance| format!("{name}\n,Beginning Balance,,,,,,,{balance}\nTotal for {name}\n");
    let reading = read([BY_NORMAL_SIDE, &idle("Emu", 30), &idle("Gnu", 70), &idle("Owl", 40)].concat());
    let forward: Vec<_> = reading.records.brought_forward[2..].iter().map(|it| it.amount.plain()).collect();
    assert_eq!(forward, ["30.00", "-70.00", "40.00"]);
    assert_says(&read([BY_NORMAL_SIDE, &idle("Emu", 30)].concat()).problems[0].message, &["Emu", "left out"]);
}

#[test]
fn a_report_reads_the_same_with_its_amounts_first() {
    let reading =
        read("General Ledger\nAmount,Split,Date,\n,,,Checking\n5.00,Sales,05/14/2026,\n5.00,,,Total for Checking\n");
    assert_eq!(postings(&reading), ["Checking 5.00"]);
}

#[test]
fn a_reports_total_proves_its_lines() {
    let reading = read(BY_NORMAL_SIDE.replace("Yak,,,,,,,10.00", "Yak,,,,,,,10.01"));
    assert_says(&reading.problems[0].to_string(), &["file:16", "gap of 0.01"]);
}

#[test]
fn a_side_that_nothing_shows_is_not_guessed() {
    let reading = read("General Ledger\n,Date,Split,Amount\nZebra\n,05/14/2026,Yak,5.00\nTotal for Zebra,,,5.00\n");
    assert_says(&reading.unfit[0].to_string(), &["Zebra", "Debit and Credit columns"]);
}

#[test]
fn a_journal_that_dates_only_an_entrys_first_line_keeps_its_entries() {
    let reading = read(
        "Journal\n,Date,Transaction Type,Num,Name,Account,Debit,Credit\n,05/14/2026,Check,7,Ash,1010 Checking,,9.00\n\
         ,,,,,6000 Travel:6010 Taxis,9.00,\n,,,,,,$9.00,$9.00\nTOTAL,,,,,,$9.00,$9.00\n",
    );
    assert_eq!(postings(&reading), ["1010 -9.00", "6010 9.00"]);
    let [first, second] = &reading.records.ledger[..] else { panic!() };
    assert_eq!((&first.entry, first.date, "Ash"), (&second.entry, second.date, second.party.as_str()));
}

#[test]
fn xeros_account_transactions_take_the_account_from_the_heading() {
    let reading = read(
        "Account Transactions\nFor the period 1 May 2026 to 31 May 2026\nDate,Source,Description,Debit,Credit,Running Balance\n\
         Main (091)\nOpening Balance,,,0.00,20.00,(20.00)\n4 May 2026,Receive Money,Ash,50.00,0.00,30.00\n\
         Total Main (091),,,50.00,0.00,30.00\nClosing Balance,,,30.00,0.00,30.00\n",
    );
    assert_eq!(postings(&reading), ["091 50.00"]);
    assert_eq!(reading.records.brought_forward[0].amount.plain(), "-20.00");
}

#[test]
fn a_netsuite_search_keeps_its_foreign_amounts() {
    let reading = read(
        "Internal ID,Date,Type,Document Number,Name,Account,Memo,Currency,Amount (Foreign Currency),Amount (Debit),Amount (Credit)\n\
         88,5/14/2026,Bill,B7,Ash,2000 Payables : Trade,,EUR,100.00,,108.00\n88,5/14/2026,Bill,B7,Ash,6100 Rent,,EUR,100.00,108.00,\n",
    );
    assert_eq!(postings(&reading), ["2000 -108.00", "6100 108.00"]);
    let line = &reading.records.ledger[0];
    assert_eq!(format!("{} {:?}", line.entry, line.foreign), "88 Some(-100.00 EUR)");
}

#[test]
fn a_fec_with_padded_bars_and_a_side_column_reads() {
    let reading = read(
        "JournalCode|EcritureNum|EcritureDate|CompteNum|PieceDate|EcritureLib|Montant|Sens\n\
         AC  |4   |20260504|606100  |20260430|Eau   |0000012,30|D\nAC  |4   |20260504|401000  |20260430|Eau   |0000012,30|C\n",
    );
    assert_eq!(postings(&reading), ["606100 12.30", "401000 -12.30"]);
    assert_eq!(format!("{} {}", reading.records.ledger[0].entry, reading.records.ledger[0].date), "AC-4 2026-05-04");
}

#[test]
fn a_cash_book_needs_only_dates_and_amounts() {
    let file = "Date,Details,Money in,Money out,Balance\nMay\n2026-05-04,Sale,50,,150\n2026-05-05,Rent,,20,130\n";
    let reading = attempt("book", Some(Part::Ledger), file).unwrap();
    assert_eq!(postings(&reading), [" 50.00", " -20.00"]);
    assert_eq!(reading.records.brought_forward[0].amount.plain(), "100.00");
}

#[test]
fn a_plain_line_without_its_date_or_amount_is_refused() {
    let file = "id,entry,date,account,debit,credit\n1,E1,2026-05-04,1000,5,\n2,E2,,4000,,5\n3,E3,2026-05-04,4000,,\n";
    assert_says(&refusal(file), &["file:3: the row has no date", "file:4: the row has no amount"]);
}

#[test]
fn a_trial_balance_takes_its_month_from_its_name() {
    let file = "account,debit,credit\n1000,5.00,\n4000,,5.00\nTotal,5.00,5.00\n";
    for name in ["tb/2026-05.csv", "TB May 2026.csv", "tb_202605.csv", "tb 31.05.2026.csv", "05-2026.csv"] {
        let lines = attempt(name, Some(Part::TrialBalance), file).unwrap().records.trial_balance;
        assert_eq!((lines.len(), lines[0].period.to_string().as_str()), (2, "2026-05"), "{name}");
    }
    assert_says(&refusal(file), &["which month"]);
}
