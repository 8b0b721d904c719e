//! The grader gives full marks to the key's own answer, and catches each way of spoiling it.

use books::{Money, Period};
use serde_json::{Value, json};
use tieout_demo::{BankScore, Company, Kind, Line, Plan, Score, State, generate, grade};

fn right_answer(company: &Company, period: Period) -> Value {
    let (mut matches, mut items) = (Vec::new(), Vec::new());
    let ids = |lines: &[Line]| lines.iter().map(|line| line.id.clone()).collect::<Vec<_>>();
    for story in &company.key.stories {
        let records: Vec<_> = story.lines(period).map(|line| &line.id).collect();
        let gap = Money::from_minor(story.gap(period), company.currency);
        match (story.state(period), &story.fault) {
            (State::Matched | State::Corrected, _) => {
                matches.push(json!({"bank": ids(&story.bank), "ledger": ids(&story.ledger)}));
            }
            (State::Timing, _) => {
                let kind = if gap.is_positive() { Kind::OutstandingPayment } else { Kind::DepositInTransit };
                items.push(json!({"kind": kind, "status": "reconciling", "records": records}));
            }
            (State::Exception, Some(fault)) => items.push(json!({
                "kind": fault.kind, "status": if fault.automatic { "resolved" } else { "review" }, "records": records,
                "entry": [{"account": story.account, "amount": gap}, {"account": fault.offset, "amount": -gap}],
            })),
            _ => {}
        }
    }
    let mut statements: Vec<_> =
        company.key.statements.iter().filter(|s| s.period == period).map(|s| json!(s)).collect();
    statements.iter_mut().for_each(|statement| statement["unexplained"] = json!("0.00"));
    json!({"matches": matches, "items": items, "statements": statements})
}

fn bank_only(seed: u64) -> Company {
    generate(&Plan { only: vec!["bank".into()], ..Plan::new(seed) })
}

fn spoiled(spoil: impl Fn(&mut Value)) -> BankScore {
    let (company, mut score) = (bank_only(1), Score::default());
    let mut answer = right_answer(&company, company.plan.first);
    spoil(&mut answer);
    grade(&company, company.plan.first, &answer, &mut score);
    assert!(!score.misses.is_empty());
    score.bank
}

fn first_of<'a>(answer: &'a mut Value, kind: &str) -> &'a mut Value {
    answer["items"].as_array_mut().unwrap().iter_mut().find(|item| item["kind"] == kind).unwrap()
}

#[test]
fn the_keys_own_answer_gets_full_marks() {
    let mut score = Score::default();
    for company in (0..5).map(bank_only) {
        company.plan.periods().for_each(|period| grade(&company, period, &right_answer(&company, period), &mut score));
    }
    assert_eq!(score.misses, [""; 0]);
    let bank = score.bank;
    for ratio in [bank.matched, bank.exceptions_named, bank.entries_right, bank.timing_items, bank.corrections_seen] {
        assert!(ratio.of > 20 && ratio.right == ratio.of, "{bank}");
    }
}

#[test]
fn equal_amounts_matched_to_the_wrong_party_are_wrong_matches() {
    let company = bank_only(1);
    let stories = company.key.stories.iter();
    let equal: Vec<_> =
        stories.filter(|story| story.scenario == "bank/equal_amounts" && story.bank.len() == 1).collect();
    let pair = equal.windows(2).find(|pair| pair[0].bank[0].amount == pair[1].bank[0].amount).unwrap();
    let crossed = json!({"matches": [{"bank": [pair[0].bank[0].id], "ledger": [pair[1].ledger[0].id]}]});
    let mut score = Score::default();
    grade(&company, company.plan.last(), &crossed, &mut score);
    assert_eq!(score.bank.wrong_matches, 1);
    assert!(score.misses[0].contains("wrong match") && score.misses[0].contains("bank/equal_amounts"));
}

#[test]
fn a_line_used_twice_or_a_match_that_does_not_add_up_is_wrong() {
    let twice = spoiled(|answer| answer["matches"][1] = answer["matches"][0].clone());
    assert_eq!((twice.wrong_matches, twice.matched.of - twice.matched.right), (1, 1));
    assert_eq!(spoiled(|answer| answer["matches"][0]["ledger"] = json!([])).wrong_matches, 1);
}

#[test]
fn spoiled_items_and_statements_are_caught() {
    let missed = |ratio: tieout_demo::Ratio| ratio.of - ratio.right;
    assert_eq!(spoiled(|answer| first_of(answer, "bank_fee")["status"] = json!("resolved")).wrongly_cleared, 1);
    assert_eq!(
        spoiled(|answer| first_of(answer, "outstanding_payment")["status"] = json!("review")).needless_reviews,
        1
    );
    assert_eq!(
        missed(spoiled(|answer| first_of(answer, "wrong_sign")["kind"] = json!("interest")).exceptions_named),
        1
    );
    assert_eq!(
        missed(spoiled(|answer| first_of(answer, "interest")["entry"][1]["account"] = json!("0")).entries_right),
        1
    );
    assert_eq!(missed(spoiled(|answer| first_of(answer, "deposit_in_transit")["records"] = json!([])).timing_items), 1);
    assert_eq!(missed(spoiled(|answer| answer["statements"][0]["unexplained"] = json!("0.01")).statements_tie), 1);
    assert_eq!(missed(spoiled(|answer| answer["statements"][0]["difference"] = Value::Null).difference_right), 1);
}
