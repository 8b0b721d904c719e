//! Accruals and prepaid schedules whose bills change after they were booked.

use books::Decimal;

use crate::folder::{Folder, id, items};

const SETTINGS: &str = "currency = 'USD'\n[accounts]\npayables = '200'\naccrued = '220'\nprepaid = '140'";
const CHART: &str = "code,name,type\n140,Prepayments,asset\n200,Payables,liability\n220,Accruals,liability\n\
    610,Rent,expense\n620,Storage,expense";
const OTHER: &str = "B0,Q1001,2026-01-05,Pell,Shelves,50,620";
const RENT: &str = "B1,G1400,2026-01-20,Orm,Rent 1 Feb 2026 - 31 Mar 2026,5900,610";

/// Writes the bills, each `id,number,date,vendor,description,amount,account`, and the postings of `posted`.
fn export_from_erp(folder: &Folder, bills: &[&str], posted: &[&str]) {
    let entry = |bill: &&str| {
        let [id, number, date, vendor, text, amount, account] = bill.split(',').collect::<Vec<_>>()[..] else {
            panic!("{bill}")
        };
        let (about, amount) = (format!("{vendor},{number},{text}"), amount.parse::<i32>().unwrap());
        format!("{id},{date},{account},{amount},{about}\n{id},{date},200,{},{about}\n", -amount)
    };
    let entries: String = [OTHER].iter().chain(posted).map(entry).collect();
    folder.write("ledger/erp.csv", format!("entry,date,account,amount,party,reference,memo\n{entries}"));
    folder
        .write("bills.csv", format!("id,number,date,vendor,description,amount,account\n{OTHER}\n{}", bills.join("\n")));
}

fn bills(folder: &Folder, bills: &[&str]) {
    export_from_erp(folder, bills, bills);
}

/// Half a year of one vendor's monthly bills.
fn past_bills() -> Vec<String> {
    (7..=12).map(|at| format!("H{at},G{at}000,2025-{at:02}-03,Orm,Space,{},610", 900 + at)).collect()
}

/// The month's items to review, as `kind amount`.
fn asked(folder: &Folder, month: &str) -> Vec<String> {
    let result = folder.close(month);
    let shown = |it: &serde_json::Value| format!("{} {}", it["kind"].as_str().unwrap(), it["amount"].as_str().unwrap());
    items(&result, "status", "review").into_iter().map(shown).collect()
}

fn approve(folder: &Folder, month: &str) {
    for item in items(&folder.close(month), "status", "review") {
        folder.text(&format!("approve . {} --period {month} --as Ada", id(item)));
    }
}

fn import(folder: &Folder) {
    folder.text(&format!("export . --out ledger/own{}.csv", folder.files().len()));
}

/// A company whose January was approved and booked.
fn booked(first: &[&str]) -> Folder {
    let folder = Folder::new();
    folder.write("tieout.toml", SETTINGS);
    folder.write("accounts.csv", CHART);
    bills(&folder, first);
    approve(&folder, "2026-01");
    import(&folder);
    folder
}

/// What tieout's entries leave in an account at the end of January, February and March.
fn balances(folder: &Folder, account: &str) -> [String; 3] {
    let files = folder.files().into_iter().filter(|path| path.starts_with("ledger/own"));
    let text: String = files.map(|path| folder.read(&path)).collect();
    let rows = text.lines().map(|row| row.split(',').collect::<Vec<_>>()).filter(|row| row[3] == account);
    let amount = |cell: &str| cell.parse::<Decimal>().unwrap_or_default();
    ["2026-01-31", "2026-02-28", "2026-03-31"].map(|end| {
        let amounts = rows.clone().filter(|row| row[2] <= end).map(|row| amount(row[4]) - amount(row[5]));
        amounts.sum::<Decimal>().normalize().to_string()
    })
}

#[test]
fn a_replaced_entry_is_reversed_in_the_month_of_its_replacement() {
    for signs_first in [false, true] {
        let folder = booked(&[RENT]);
        folder.close("2026-02");
        bills(&folder, &[&RENT.replace("5900", "2950")]);
        approve(&folder, "2026-01");
        if signs_first {
            folder.text("sign-off . --period 2026-01 --as Ada");
        }
        import(&folder);
        assert_eq!(balances(&folder, "140"), ["2950", "1550", "0"]);
        assert!(!folder.text("close . --period 2026-02").contains("suspended"));
    }
}

#[test]
fn an_entry_that_is_undone_is_reversed_in_its_own_month_while_that_is_open() {
    let folder = booked(&[RENT]);
    let item = id(items(&folder.close("2026-01"), "kind", "prepaid")[0]).to_owned();
    folder.close("2026-02");
    folder.text(&format!("undo . {item} --as Ada"));
    import(&folder);
    assert_eq!(balances(&folder, "140"), ["0", "0", "0"]);
    assert_eq!(asked(&folder, "2026-01"), ["prepaid 5900.00"]);
}

#[test]
fn a_cost_is_accrued_once_whether_its_dates_are_answered_or_its_account_comes_later() {
    let past = past_bills();
    let with = |last: &'static str| past.iter().map(String::as_str).chain([last]).collect::<Vec<_>>();
    let folder = booked(&[]);
    export_from_erp(&folder, &with("B1,G1400,2026-02-10,Orm,Space,950,"), &with(OTHER)[..6]);
    assert_eq!(asked(&folder, "2026-01"), ["missing_bill 911.00"]);
    folder.close("2026-02");
    folder.text("answer . B1 610 --service 2026-01-01 2026-01-31 --as Ada");
    assert_eq!(asked(&folder, "2026-01"), ["accrual 950.00"]);
    approve(&folder, "2026-01");
    import(&folder);
    bills(&folder, &with("B1,G1400,2026-02-10,Orm,Space,950,610"));
    assert_eq!(asked(&folder, "2026-01"), [""; 0]);
    assert_eq!(balances(&folder, "220"), ["-950", "0", "0"]);
}

#[test]
fn the_schedule_of_a_deleted_bill_is_reversed_and_comes_back_with_it() {
    let folder = booked(&[RENT]);
    for (left, expected) in [(&[][..], ["0", "0", "0"]), (&[RENT], ["5900", "3100", "0"])] {
        bills(&folder, left);
        assert_eq!(asked(&folder, "2026-01"), ["entry_to_reverse 5900.00"]);
        assert!(folder.refusal("sign-off . --period 2026-01 --as Ada").contains("1 item to review"));
        approve(&folder, "2026-01");
        folder.close("2026-02");
        import(&folder);
        assert_eq!(balances(&folder, "140"), expected);
        assert_eq!(["2026-01", "2026-02"].map(|month| asked(&folder, month).len()), [0, 0]);
    }
}

#[test]
fn a_later_month_asks_only_of_a_schedule_that_still_runs_and_has_lost_its_cost() {
    let folder = booked(&[RENT]);
    let months = || ["2026-01", "2026-02", "2026-03", "2026-04"].map(|month| asked(&folder, month).join(""));
    export_from_erp(&folder, &[], &[RENT]);
    assert_eq!(months(), [""; 4], "it has only left the list of open bills");
    bills(&folder, &[]);
    assert_eq!(months(), ["entry_to_reverse 5900.00", "entry_to_reverse 3100.00", "", ""]);
}

#[test]
fn a_credit_note_for_the_whole_bill_ends_its_schedule() {
    let credit = |day: &str, text: &str| format!("C1,K7700,2026-{day},Orm,{text},-5900,610");
    assert_eq!(balances(&booked(&[RENT, &credit("01-25", "Cancelled")]), "140"), ["0", "0", "0"]);
    for (day, text, expected) in [
        ("01-25", "Credit for G1400", ["0", "0", "0"]),
        ("02-10", "Credit for G1400", ["5900", "0", "0"]),
        ("02-10", "Rent 1 Feb 2026 - 31 Mar 2026", ["5900", "0", "0"]),
        ("02-10", "Credit for G1300", ["5900", "3100", "0"]),
    ] {
        let folder = booked(&[RENT]);
        bills(&folder, &[RENT, &credit(day, text)]);
        for month in ["2026-01", "2026-02", "2026-03"] {
            approve(&folder, month);
            import(&folder);
        }
        assert_eq!(balances(&folder, "140"), expected, "{day} {text}");
    }
}

#[test]
fn a_schedule_follows_its_bill_to_another_account() {
    let folder = booked(&[RENT]);
    bills(&folder, &[&RENT.replace(",610", ",620")]);
    assert_eq!(asked(&folder, "2026-01"), ["prepaid 5900.00"]);
    approve(&folder, "2026-01");
    import(&folder);
    assert_eq!(
        (balances(&folder, "610"), balances(&folder, "620")),
        (["0"; 3].map(Into::into), ["-5900", "-3100", "0"].map(Into::into))
    );
}

#[test]
fn a_booked_estimate_is_taken_back_when_the_bill_arrives() {
    let past = past_bills();
    let mut all: Vec<_> = past.iter().map(String::as_str).collect();
    let folder = booked(&all);
    all.push("B1,G1400,2026-02-10,Orm,Space for January,950,610");
    bills(&folder, &all);
    assert_eq!(asked(&folder, "2026-01"), ["late_bill 950.00", "entry_to_reverse 911.00"]);
    approve(&folder, "2026-01");
    import(&folder);
    assert_eq!(balances(&folder, "220"), ["-950", "0", "0"]);
}
