use books::Period;
use tieout_engine::coding::{Policy, backtest};

use super::{Sketch, sketch};

fn rule(sketch: Sketch) -> String {
    sketch.desk().close().0.remove(0).rule.unwrap().text
}

#[test]
fn a_steady_vendor_is_coded_however_its_name_is_spelt_and_a_stranger_asks() {
    let desk = sketch().bill("QUILLON SOFT LIMITED,820,Plan,").bill("Stranger,820,Plan,Shop").desk();
    assert_eq!(desk.coded(), ["610", "NoRule"]);
    let codings = desk.close().0;
    assert_eq!((codings[0].department.as_str(), codings[1].ask.as_str()), ("Shop", "Ines Varga"));
}

#[test]
fn a_split_is_explained_by_department_words_amount_or_date() {
    let split = |one: (i64, &str), other: (i64, &str)| {
        sketch().monthly(1..=12, "Orm", "610", one.0, one.1).monthly(1..=12, "Orm", "630", other.0, other.1)
    };
    assert_eq!(
        rule(split((500, "Days,Shop"), (500, "Days,Lab")).bill("Orm,505,Days,Lab")),
        "Orm, department Lab → 630 Hand Tools"
    );
    let by_words = split((500, "App,Shop"), (500, "Saw,Shop")).bill("Orm,505,2 saw blades,Shop");
    assert_eq!(rule(by_words), "Orm, described with \"saw\" → 630 Hand Tools");
    assert_eq!(
        rule(split((500, "Kit,Shop"), (900, "Kit,Shop")).bill("Orm,950,Kit,Shop")),
        "Orm, from 901.00 → 630 Hand Tools"
    );
    let moved = sketch().monthly(1..=7, "Orm", "610", 500, "Kit,Shop").monthly(8..=12, "Orm", "620", 500, "Kit,Shop");
    assert_eq!(rule(moved.bill("Orm,505,Kit,Shop")), "Orm, since 2025-08-10 → 620 Cloud Hosting");
}

#[test]
fn a_threshold_is_an_interval_and_a_majority_never_overrules_a_large_exception() {
    let history = sketch().entry("2025-03-20", "140", "210", 20_000, "Quillon Soft Ltd,L1,Plan,Shop");
    let amounts = [805, 813, 9_000, 21_000];
    let desk =
        amounts.iter().fold(history, |it, amount| it.bill(&format!("Quillon Soft Ltd,{amount},Plan,Shop"))).desk();
    assert_eq!(desk.coded()[..3], ["610", "Ambiguous", "Ambiguous"]);
    assert_ne!(desk.coded()[3], "610");
    assert!(desk.close().0[2].why.contains("up to 812.00 and 140 Prepayments from 20,000.00"));
}

#[test]
fn far_and_material_amounts_ask() {
    let rent = sketch()
        .steady("Landlord", "620", 40_000)
        .bill("Tessary Foods,900,Plan,Shop")
        .bill("Tessary Foods,2,Plan,Shop");
    assert_eq!(rent.bill("Landlord,60000,Plan,Shop").desk().coded(), ["LowConfidence", "LowConfidence", "Materiality"]);
}

#[test]
fn a_cost_counts_where_it_ended_up() {
    let slipped = sketch().steady("Orm", "610", 500).bill("Orm,505,Plan,Shop");
    let corrected = |correct: fn(Sketch, i64) -> Sketch| (1..=12).fold(slipped.clone(), correct).desk().coded();
    assert_eq!(corrected(|it, n| it.entry("2025-12-31", "620", "610", 500 + n, &format!(",,Move N500-{n},"))), ["620"]);
    assert_eq!(corrected(|it, n| it.entry("2025-12-31", "620", "610", 500 + n, "Orm,,Review,")), ["620"]);
    assert_eq!(
        corrected(|it, n| it.entry("2025-12-31", "210", "610", 500 + n, &format!("Orm,N500-{n},Void,"))),
        ["NoRule"]
    );
    assert_eq!(slipped.clone().entry("2025-12-31", "620", "610", 6078, "Orm,,Whole year,").desk().coded(), ["620"]);
    // Deferring part of each bill is no correction.
    assert_eq!(corrected(|it, n| it.entry("2025-12-31", "140", "610", 200, &format!("Orm,N500-{n},Defer,"))), ["610"]);
}

#[test]
fn what_tieout_coded_is_no_evidence() {
    let marked = sketch().monthly(1..=12, "Orm", "610", 500, "TIEOUT-7KQ2M9XD,Shop").bill("Orm,505,Plan,Shop");
    assert_eq!(marked.desk().coded(), ["NoRule"]);

    let january = sketch().bill("Tessary Foods,290,Plan,Shop");
    let february = january.clone().entry("2026-02-02", "640", "210", 290, "Tessary Foods,X1,Plan,Shop");
    let february = february.bill_on("2026-02-09", "Tessary Foods,700,Plan,Shop");
    let mut desk = january.desk();
    desk.record_own(&desk.close().0);
    assert_eq!(february.reopen(desk, "2026-02").coded(), ["LowConfidence"]);
    assert_eq!(february.reopen(Default::default(), "2026-02").coded(), ["640"]);
}

/// Vendors that keep to one account for months and then all jump.
fn fickle() -> Sketch {
    (0..30).fold(sketch(), |sketch, vendor| {
        let (name, turn) = (format!("Fickle {vendor}"), 10 + vendor % 3);
        sketch.monthly(1..turn, &name, "610", 300, "Kit,Shop").monthly(turn..=12, &name, "630", 300, "Kit,Shop")
    })
}

#[test]
fn rules_that_failed_in_the_replay_do_not_code() {
    assert_eq!(fickle().bill("Quillon Soft Ltd,805,Plan,Shop").desk().coded(), ["LowConfidence"]);
    let desk = fickle().bill("Orm,1,Kit,Shop").desk();
    let months = backtest(&desk.books, &desk.decisions.coding, None).months;
    let (_, october) = months.iter().find(|(month, _)| month.to_string() == "2025-10").unwrap();
    assert_eq!((october.lines, october.coded, october.wrong), (32, 32, 10));
}

#[test]
fn the_document_lists_exceptions_conflicts_and_what_changed() {
    let history = sketch().entry("2025-02-20", "630", "210", 95, "Tessary Foods,S1,Plan,Shop");
    let history = history.monthly([1, 3, 4, 7, 9, 12], "Orm", "610", 500, "Kit,Shop").monthly(
        [2, 5, 6, 8, 10, 11],
        "Orm",
        "630",
        500,
        "Kit,Shop",
    );
    let desk = history.bill("Orm,505,Kit,Shop").desk();
    let policy = |period: &str| Policy::of(&desk.books, &desk.decisions.coding, period.parse::<Period>().ok());
    let now = policy("2026-01");
    let foods = now.rules.iter().find(|it| it.rule.account == "640").unwrap();
    assert_eq!((foods.agreeing, foods.exceptions.len(), foods.exceptions[0].account.as_str()), (12, 1, "630"));
    assert_eq!((now.conflicted[0].vendor.as_str(), desk.coded()), ("Orm", vec!["Conflicted".into()]));
    assert_eq!(now.since(&policy("2025-02")).added.len(), 2);
}

#[test]
fn one_amount_in_two_accounts_is_no_threshold() {
    let both = |sketch: Sketch, month| {
        let date = format!("2025-{month:02}-10");
        sketch.entry(&date, "610", "210", 400, "Orm,,Kit,Shop").entry(&date, "630", "210", 400, "Orm,,Kit,Shop")
    };
    assert_eq!((1..=3).fold(sketch(), both).bill("Orm,410,Kit,Shop").desk().coded(), ["Conflicted"]);
}

#[test]
fn a_reclass_of_a_months_total_may_name_its_vendor_in_the_memo_alone() {
    let months = (3..=12).fold(sketch(), |sketch, month| {
        sketch
            .entry(&format!("2025-{month:02}-03"), "610", "210", 500 + month, "Orm Data Ltd,,Kit,Shop")
            .entry(&format!("2025-{month:02}-04"), "610", "210", 700 + month, "Orm Data Ltd,,Kit,Shop")
            .entry(&format!("2025-{month:02}-28"), "620", "610", 1200 + 2 * month, ",,Move Orm Data Ltd to hosting,")
    });
    assert_eq!(months.bill("Orm Data Ltd,600,Kit,Shop").desk().coded(), ["620"]);
}
