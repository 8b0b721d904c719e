//! Statements that write spending as positive, and do not say so.

use crate::folder::{Folder, items};
use crate::small_books::outline;

const CARD: &str =
    "Date,Text,Amount\n2026-01-05,KESTREL AIR,410.00\n2026-01-09,ELM HOTEL,95.50\n2026-01-14,FUEL STOP,61.20\n";
const LEDGER: &str = "id,date,account,debit,credit,party
L1,2026-01-05,250,,410.00,Kestrel Air
L1x,2026-01-05,640,410.00,,Kestrel Air
L2,2026-01-09,250,,95.50,Elm Hotel
L2x,2026-01-09,650,95.50,,Elm Hotel
";
const CHART: &str = "code,name,type\n199,Suspense,asset\n250,Card,liability\n640,Travel,expense\n650,Hotels,expense\n";

fn folder(card: &str, ledger: &str) -> Folder {
    let folder = Folder::new();
    folder.write("bank/card-01.csv", card);
    folder.write("ledger.csv", ledger);
    folder.write("accounts.csv", CHART);
    folder
}

#[test]
fn the_ledger_shows_that_positive_amounts_are_spending() {
    let owed = "Date,Text,Amount,Balance\n2026-01-05,KESTREL AIR,410.00,410.00\n2026-01-09,ELM HOTEL,95.50,505.50\n\
                2026-01-14,FUEL STOP,61.20,566.70\n";
    for card in [CARD, owed] {
        let folder = folder(card, LEDGER);
        for result in [folder.close("2026-01"), folder.json("reconcile bank/card-01.csv ledger.csv")] {
            assert_eq!((result["matches"].as_array().unwrap().len(), outline(&result).len()), (2, 3), "{result}");
            assert_eq!(items(&result, "kind", "unidentified_payment").len(), 1);
            assert_eq!(result["statements"][0]["account"], "250");
            assert!(result["notices"].to_string().contains("money out as positive"));
        }
    }
    assert_eq!(folder(owed, LEDGER).close("2026-01")["statements"][0]["bank_balance"], "-566.70");
}

#[test]
fn a_month_of_which_nothing_is_booked_is_read_like_the_one_before() {
    let folder = folder(CARD, LEDGER);
    folder.write("bank/card-02.csv", "Date,Text,Amount\n2026-02-20,ASH CAFE,12.00\n");
    assert_eq!(items(&folder.close("2026-02"), "kind", "unidentified_payment").len(), 2);
}

#[test]
fn where_nothing_shows_the_sign_the_file_is_refused_until_it_is_stated() {
    let folder = folder(CARD, &LEDGER.replace("410.00", "77.00"));
    let reconcile = "reconcile bank/card-01.csv ledger.csv --account 250";
    assert!(folder.refusal(reconcile).contains("--money-out"));
    assert_eq!(folder.json(&format!("{reconcile} --money-out positive"))["matches"].as_array().unwrap().len(), 1);
    folder.write("tieout.toml", "[[bank]]\naccount = '250'\n");
    assert!(folder.refusal("close . --period 2026-01").contains("deposits or, as on a card, spending"));
}

#[test]
fn deposits_stay_deposits() {
    let swapped = LEDGER.replace("debit,credit", "credit,debit");
    let one_slip = format!("{swapped}L3,2026-01-14,250,61.20,,Fuel Stop\n");
    let result = folder(CARD, &one_slip).json("reconcile bank/card-01.csv ledger.csv");
    assert_eq!((result["matches"].as_array().unwrap().len(), items(&result, "kind", "wrong_sign").len()), (2, 1));
    let cash_book = "date,amount,party\n2026-01-05,400.00,Ash Mill\n2026-01-05,10.00,Ash Mill\n";
    let in_parts = folder("Date,Text,Amount\n2026-01-05,ASH MILL,410.00\n", cash_book);
    assert_eq!(in_parts.json("reconcile bank/card-01.csv ledger.csv")["matches"].as_array().unwrap().len(), 1);
}
