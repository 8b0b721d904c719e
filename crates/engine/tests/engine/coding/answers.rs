use books::event::Event;
use books::policy::{Quote, Ruling, RulingKind, Scope};
use tieout_engine::analyse;
use tieout_engine::coding::{self, Refusal, Reply};

use super::{Desk, Sketch, sketch};

/// How February's bills are coded after January's were answered with these accounts.
fn after(history: Sketch, answered: &[(&str, &str)], february: &[&str]) -> Vec<String> {
    let january = answered.iter().fold(history, |sketch, (row, _)| sketch.bill(row));
    let mut desk = january.desk();
    (1..).zip(answered).for_each(|(bill, (_, account))| desk.answer(&format!("B{bill}"), account));
    let both = february.iter().fold(january, |sketch, row| sketch.bill_on("2026-02-10", row));
    both.reopen(desk, "2026-02").coded().split_off(answered.len())
}

fn stated(desk: &Desk, kind: RulingKind, scope: Scope, account: &str, quote: Option<Quote>) -> Result<Event, Refusal> {
    let ruling = Ruling { quote, ..Ruling::new(kind, scope, account, desk.period.unwrap()) };
    coding::state(desk.context(), ruling).map(|ruling| Event::PolicyStated(Box::new(ruling)))
}

#[test]
fn like_bills_are_one_question_and_its_answer_lasts() {
    let mut desk = sketch().bill("Orm,500,Kit,Shop").bill("Orm,650,Kit,Lab").bill("Orm,30000,Kit,Shop").desk();
    let questions = desk.close().1;
    assert_eq!(questions.len(), 2);
    desk.answer(questions.iter().find(|it| it.records.len() == 2).unwrap().id.as_str(), "hand tools");
    assert_eq!((desk.coded(), desk.decisions.coding.version()), (["630", "630", "NoRule"].map(String::from).into(), 1));
    assert_eq!(
        after(sketch(), &[("Orm,500,Kit,Shop", "630")], &["Orm,900,Bits,Lab", "Orm,9000,Kit,Shop"]),
        ["630", "NoRule"]
    );
}

#[test]
fn this_bill_only_teaches_nothing() {
    let mut desk = sketch().bill("Orm,500,Kit,Shop").bill("Orm,500,Kit,Shop").desk();
    desk.reply(Reply { about: "B1".into(), account: Some("630".into()), this_bill_only: true, ..Reply::default() });
    assert_eq!(desk.coded(), ["630", "NoRule"]);
}

#[test]
fn an_answer_about_a_large_licence_leaves_the_small_subscriptions() {
    let bills = ["Quillon Soft,806,Plan,Shop", "Quillon Soft,22000,Plan,Shop", "Quillon Soft,15000,Plan,Shop"];
    let coded = after(sketch(), &[("Quillon Soft,20000,Plan,Shop", "140")], &bills);
    assert_eq!(coded, ["610", "140", "LowConfidence"]);
}

#[test]
fn two_departments_do_not_pass_off_a_threshold_as_a_department_rule() {
    let answered = [("Orm,500,Kit,Shop", "630"), ("Orm,20000,Kit,Lab", "150")];
    let bills = ["Orm,450,Kit,Lab", "Orm,21000,Kit,Shop", "Orm,450,Kit,Shop", "Orm,21000,Kit,Lab"];
    assert_eq!(after(sketch(), &answered, &bills), ["NoRule", "NoRule", "630", "150"]);
}

#[test]
fn an_answer_narrows_a_gap_from_its_own_side() {
    let history = sketch().steady("Orm", "630", 900).steady("Orm", "150", 6000);
    let bills = ["Orm,1500,Plan,Shop", "Orm,2500,Plan,Shop", "Orm,6005,Plan,Shop"];
    assert_eq!(after(history, &[("Orm,2000,Plan,Shop", "630")], &bills), ["630", "Ambiguous", "150"]);
}

#[test]
fn an_answer_retires_only_a_rule_as_general_as_itself() {
    let history =
        sketch().monthly(1..=12, "Orm", "610", 500, "Days,Shop").monthly(1..=12, "Orm", "630", 500, "Days,Lab");
    assert_eq!(
        after(history, &[("Orm,505,Days,Shop", "620")], &["Orm,507,Days,Shop", "Orm,507,Days,Lab"]),
        ["620", "630"]
    );
}

#[test]
fn an_answer_settles_a_note_either_way() {
    let noted = sketch().memo("Ines Varga", "2025-12-20", "Quillon goes to 620.");
    for account in ["610", "620"] {
        assert_eq!(
            after(noted.clone(), &[("Quillon Soft,805,Plan,Shop", account)], &["Quillon Soft,790,Seats,Lab"]),
            [account]
        );
    }
}

#[test]
fn rules_and_thresholds_are_stated_and_withdrawn() {
    let history = sketch().steady("Orm", "630", 900).steady("Orm", "150", 6000);
    let mut desk = history.bill("Pell,70,Lunch tray,Shop").bill("Orm,3000,Plan,Shop").desk();
    desk.log(
        stated(&desk, RulingKind::Rule, Scope { words: "lunch".into(), ..Scope::default() }, "640", None).unwrap(),
    );
    desk.log(
        stated(&desk, RulingKind::Threshold, Scope { from: Some(3000.into()), ..Scope::default() }, "150", None)
            .unwrap(),
    );
    assert_eq!(desk.coded(), ["640", "150"]);
    desk.log(Event::PolicyWithdrawn { version: 1 });
    assert_eq!(desk.coded(), ["NoRule", "150"]);
}

#[test]
fn a_quote_must_stand_in_its_note_and_an_account_in_the_chart() {
    let desk = sketch().memo("Bo Lind", "2025-12-20", "Pell feeds\nthe night shift.").bill("Pell,70,Tray,Shop").desk();
    let quoting = |passage: &str, account| {
        let quote = Quote { note: "memos/2025-12-20.md".into(), passage: passage.into() };
        stated(&desk, RulingKind::Rule, Scope { vendor: "Pell".into(), ..Scope::default() }, account, Some(quote)).err()
    };
    assert_eq!(quoting("feeds the night shift", "640"), None);
    assert!(matches!(quoting("feeds the day shift", "640"), Some(Refusal::NotQuoted(_))));
    assert_eq!(quoting("night", "999"), Some(Refusal::UnknownAccount("999".into())));
}

#[test]
fn a_kept_analysis_follows_the_close_of_an_earlier_month() {
    let posted = sketch().entry("2026-01-15", "610", "210", 805, "Quillon Soft,X1,Plan,Shop");
    let both = posted.bill("Quillon Soft,805,Plan,Shop").bill_on("2026-02-10", "Quillon Soft,806,Plan,Shop");
    let mut desk = both.desk();
    let mut january = analyse(desk.context());
    let coded = january.codings.clone();
    desk = both.reopen(desk, "2026-02");
    let mut february = analyse(desk.context());
    let before = february.codings[0].rule.clone();
    desk.record_own(&coded);
    february.update(desk.context());
    assert_ne!(february.codings[0].rule, before);
    assert_eq!(february.codings[0].rule, analyse(desk.context()).codings[0].rule);
    january.update(both.reopen(desk, "2026-01").context());
    assert!(std::sync::Arc::ptr_eq(&january.codings, &coded), "a month's own close does not code it again");
}

#[test]
fn thresholds_are_listed_whether_or_not_a_bill_asks() {
    let noted = sketch().memo("Ines Varga", "2025-12-20", "Capitalise anything over $5,000.");
    for day in ["2026-01-15", "2026-02-15"] {
        let mut desk = noted.clone().bill_on(day, "Orm,500,Kit,Shop").desk();
        let scope = Scope { from: Some(3000.into()), ..Scope::default() };
        desk.log(stated(&desk, RulingKind::Threshold, scope, "150", None).unwrap());
        assert_eq!(coding::thresholds(desk.context(), &desk.study()).len(), 2, "{day}");
    }
}

#[test]
fn two_vendors_rules_with_one_id_stay_two_rules() {
    let desk =
        Sketch::default().steady("Alder", "610", 100).steady("Birch", "610", 200).bill("Orm,500,Kit,Shop").desk();
    let mut policy = coding::Policy::of(&desk.books, &desk.decisions.coding, desk.period);
    policy.rules.iter_mut().for_each(|it| it.rule.id = "RSAME".into());
    assert_eq!(policy.since(&coding::Policy::default()).added.len(), 2);
}
