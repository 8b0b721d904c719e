//! What the package says, and what an auditor's run of it catches.

use books::sha256;
use calamine::{Reader, Xlsx};
use serde_json::{Value, json};

use crate::folder::{Folder, items};
use crate::small_books::{SETTINGS, books, id_of};

const BANK: &str = "B1 | 01-05 | 500.00 | ACME\nB2 | 01-06 | 500.00 | BOLT\nB3 | 01-07 | 70.00 | CRANE
    B4 | 01-31 | -25.00 | MONTHLY SERVICE FEE";
const LEDGER: &str = "L1 | 01-05 | 500.00 | Acme\nL2 | 01-06 | 500.00 | Bolt\nL3 | 01-07 | 70.00 | Crane
    L4 | 01-30 | -40.00 | Dynamo | 1042";

fn packaged(folder: Folder, period: &str) -> Folder {
    folder.close(period);
    folder.text(&format!("package . --period {period} --out .out"));
    folder
}

/// The PDF's words, as tieout's own reader finds them.
fn printed(folder: &Folder) -> String {
    let (part, currency, layout) = (Some(books::Part::Memos), Default::default(), &Default::default());
    let request = read::Request { name: "close.pdf", file: 0, part, currency, layout };
    let notes = read::read(&std::fs::read(folder.path(".out/close.pdf")).unwrap(), &request).unwrap().records.notes;
    notes.iter().flat_map(|note| note.text.split_whitespace()).collect::<Vec<_>>().join(" ")
}

/// Each row of a sheet, with `|` between the cells that hold something.
fn sheet(folder: &Folder, name: &str) -> Vec<String> {
    let mut workbook: Xlsx<_> = calamine::open_workbook(folder.path(".out/close.xlsx")).unwrap();
    let row = |row: &[calamine::Data]| {
        row.iter().map(ToString::to_string).filter(|it| !it.is_empty()).collect::<Vec<_>>().join("|")
    };
    workbook.worksheet_range(name).unwrap().rows().map(row).collect()
}

/// Changes a file of a draft and makes the manifest fit, as a forger would.
fn forge(folder: &Folder, name: &str, change: impl FnOnce(&mut Value)) {
    let rewrite = |name: &str, change: Box<dyn FnOnce(&mut Value) + '_>| {
        let mut content = serde_json::from_str(&folder.read(&format!(".out/{name}"))).unwrap();
        change(&mut content);
        folder.write(&format!(".out/{name}"), content.to_string());
        sha256(content.to_string().as_bytes())
    };
    let mut hash = rewrite(name, Box::new(change));
    if name != "manifest.json" {
        hash = rewrite("manifest.json", Box::new(|it| it["files"][name] = json!(hash)));
    }
    folder.write(".out/manifest.sha256", format!("{hash}  manifest.json\n"));
}

#[test]
fn names_in_any_script_are_read_back_from_the_pdf() {
    let names = ["Łódź Żółć", "Çağla Yıldız", "Αθηνά Α.Ε.", "Ёлка Ґудзик", "Nguyễn", "株式会社", "שלום", "Jose\u{301}"];
    let cheques = names.iter().zip(1..).map(|(name, at)| format!("L{at}c | 01-30 | -{at}.00 | {name} | 20{at}\n"));
    let text = printed(&packaged(books(BANK, &format!("{}{LEDGER}", cheques.collect::<String>())), "2026-01"));
    names[..7].iter().chain(&["José", "□ stands for"]).for_each(|name| assert!(text.contains(name), "{name}"));
    assert!(!printed(&packaged(books(BANK, &LEDGER.replace("Dynamo", names[0])), "2026-01")).contains('□'));
}

#[test]
fn a_comment_longer_than_a_page_is_printed_whole() {
    let folder = books(BANK, LEDGER);
    let words: Vec<_> = (0..700).map(|at| format!("w{at}x")).collect();
    let mut command = folder.command(&format!("comment . {} --as Ada", id_of(&folder, "2026-01", "B4")));
    assert!(command.arg(words.join(" ")).output().unwrap().status.success());
    let text = printed(&packaged(folder, "2026-01"));
    words.iter().for_each(|word| assert_eq!(text.matches(word).count(), 1, "{word}"));
}

#[test]
fn a_long_list_is_cut_in_the_pdf_with_its_total_and_whole_in_the_workbook() {
    let cheques: String = (1..=300).map(|at| format!("C{at} | 01-30 | -{at}.50 | Dynamo | 2{at:03}\n")).collect();
    let folder = packaged(books(BANK, &(cheques + LEDGER)), "2026-01");
    assert!(printed(&folder).contains("The workbook has 51 more rows here. Total -45,340.00"));
    assert_eq!(sheet(&folder, "Reconciling items").iter().filter(|row| row.contains("Dynamo")).count(), 301);
}

#[test]
fn the_reconciling_items_add_up_to_the_statement_and_each_line_is_ticked() {
    let folder = books(BANK, &LEDGER.replace("Dynamo", "=Dynamo"));
    let fee = id_of(&folder, "2026-01", "B4");
    folder.text(&format!("approve . {fee} --account 610 --note repairs --as Ada"));
    folder.text("export . --out .entries.csv --as Bo");
    let folder = packaged(folder, "2026-01");
    let amounts = |name| {
        sheet(&folder, name)[4..].iter().map(|row| row.rsplit('|').next().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(amounts("Bank reconciliations"), ["91045", "0", "-40", "91005", "91030", "-25", "91005", "0"]);
    assert_eq!(amounts("Reconciling items"), ["-40", "-40", "-25", "-25"]);
    assert!(
        sheet(&folder, "Overrides and edits")[4]
            .ends_with(&format!("Ada|{fee}|edited the entry and approved it: repairs"))
    );
    let cash = sheet(&folder, "Balance movements").remove(4);
    assert!(cash.starts_with("110 Main Account|• 500.00") && cash.ends_with("|90000|1030|91030|-25|91005"), "{cash}");
    assert!(folder.text("log .").lines().any(|line| line.contains(" Bo ") && line.contains("exported")));
    let ticks = folder.read(".out/cash-lines.csv");
    let ticks = csv::Reader::from_reader(ticks.as_bytes()).into_records().map(Result::unwrap);
    let ticks: Vec<_> = ticks.map(|row| format!("{} {}{}", &row[2], &row[6], &row[7])).collect();
    assert_eq!(
        ticks.join(", "),
        "B1 matched1, B2 matched2, B3 matched3, B4 item, L1 matched1, L2 matched2, L3 matched3, L4 item"
    );
}

#[test]
fn a_schedule_stays_in_later_packages_until_its_last_entry() {
    let folder = books(BANK, LEDGER);
    folder.write("tieout.toml", format!("{SETTINGS}[accounts]\npayables = '200'\naccrued = '220'\nprepaid = '120'\n"));
    let headings = "id,number,date,vendor,description,amount,account,service_start,service_end";
    folder.write("bills.csv", format!("{headings}\nP1,F-7,2026-01-02,Fixit,Cover,900.00,610,2026-01-01,2026-03-31\n"));
    folder.write("ledger/bill.csv", "id,entry,date,account,debit,credit,party,reference\nX1,JX,2026-01-02,610,900.00,,Fixit,F-7\nX2,JX,2026-01-02,200,,900.00,Fixit,F-7\n");
    folder.text(&format!(
        "approve . {} --as Ada",
        crate::folder::id(items(&folder.close("2026-01"), "kind", "prepaid")[0])
    ));
    let folder = packaged(folder, "2026-02");
    let rows = sheet(&folder, "Accruals and prepayments");
    let ends = ["|590|590", "|280|310", "|310|0", "|Prepaid|310"];
    assert!(rows.len() == 8 && rows[4..].iter().zip(ends).all(|(row, end)| row.ends_with(end)), "{rows:?}");
    assert_eq!(sheet(&folder, "Entries").last().unwrap(), "Total|280|280");
    assert_eq!(sheet(&packaged(folder, "2026-04"), "Accruals and prepayments")[2], "None.");
}

#[test]
fn the_policy_holds_the_threshold_and_the_rules_that_coded_the_month() {
    let folder = Folder::generated(&demo::Plan { months: 1, only: vec!["coding".into()], ..demo::Plan::new(1) });
    let result = folder.close("2026-01");
    let policy = sheet(&packaged(folder, "2026-01"), "Policy in force").join("\n");
    let coded = result["codings"].as_array().unwrap().iter().filter(|it| it["status"] == "coded");
    let rules: Vec<_> = coded.map(|it| it["rule"]["text"].as_str().unwrap()).collect();
    assert!(rules.len() > 10 && rules.iter().all(|rule| policy.contains(rule)), "{policy}");
    assert!(policy.contains("Capitalisation thresholds|Any vendor, from"), "{policy}");
}

#[test]
fn a_forged_result_fails_though_its_hashes_fit() {
    type Change = fn(&mut Value);
    let swap: Change = |it| (it["matches"][0]["ledger"], it["matches"][1]["ledger"]) = (json!(["L2"]), json!(["L1"]));
    // With whether it is caught without a re-run, and so by any version.
    let forgeries: [(&str, Change, &str, bool); 8] = [
        ("close.json", |it| it["matches"][0]["ledger"] = json!(["L3"]), "the match of B1 does not add up", true),
        ("close.json", |it| it["matches"][1]["ledger"] = json!(["L1"]), "L1 is accounted for twice", true),
        ("close.json", |it| it["matches"][0]["ledger"] = json!(["L9"]), "no cash line L9", true),
        ("close.json", |it| _ = it["matches"].as_array_mut().unwrap().pop(), "B3 is in no match and no item", true),
        (
            "close.json",
            |it| _ = it["items"].as_array_mut().unwrap().remove(0),
            "line B4 is in no match does not hold",
            true,
        ),
        ("figures.json", |it| it["unmatched"][1]["reason"] = json!("opening"), "do not make up the difference", true),
        ("close.json", swap, "another result for the match of B1 and 1 more", false),
        ("close.json", |it| it["items"][0]["status"] = json!("approved"), "another result for item", false),
    ];
    let honest = packaged(books(BANK, LEDGER), "2026-01");
    let verified = honest.json("verify .out");
    assert_eq!(
        [&verified["matches"], &verified["cash_lines"], &verified["differences"]],
        [&json!(3), &json!(8), &json!([])]
    );
    for (name, change, fault, is_proved) in forgeries {
        let folder = honest.copy();
        forge(&folder, name, change);
        assert!(folder.refusal("verify .out").contains(fault), "{fault}");
        forge(&folder, "manifest.json", |it| it["version"] = json!("0.0.1"));
        match is_proved {
            true => assert!(folder.refusal("verify .out").contains(fault), "{fault}"),
            false => assert!(folder.text("verify .out").contains("Running the close again differs"), "{fault}"),
        }
    }
}

#[test]
fn a_package_carries_the_overwritten_vendor_list_that_an_item_rests_on() {
    let folder = books(BANK, LEDGER);
    for account in ["11112222", "33334444"] {
        folder.write("vendors.csv", format!("id,name,bank_account\nV1,Dynamo,{account}\n"));
        folder.close("2026-01");
    }
    assert_eq!(items(&folder.close("2026-01"), "kind", "bank_details_changed").len(), 1);
    let folder = packaged(folder, "2026-01");
    assert!(folder.read(".out/former/0001/vendors.csv").contains("11112222"));
    assert_eq!(folder.json("verify .out")["differences"], json!([]));
}
