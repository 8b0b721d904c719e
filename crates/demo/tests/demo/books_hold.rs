//! What must be true of every generated company.

use std::collections::{BTreeMap, BTreeSet};

use books::{Decimal, Period, business_days_between};
use tieout_demo::{Company, Plan, State, generate, scenarios};

fn companies() -> impl Iterator<Item = Company> {
    (0..10).map(|seed| generate(&Plan::new(seed)))
}

/// The rows of every file under `prefix`, by heading.
fn rows(files: &[(String, Vec<u8>)], prefix: &str) -> Vec<BTreeMap<String, String>> {
    let files = files.iter().filter(|(path, _)| path.starts_with(prefix));
    files.flat_map(|(_, bytes)| csv::Reader::from_reader(&bytes[..]).into_deserialize().map(Result::unwrap)).collect()
}

fn net_by(rows: &[BTreeMap<String, String>], heading: &str) -> BTreeMap<String, Decimal> {
    let number = |text: &str| if text.is_empty() { Decimal::ZERO } else { text.parse().unwrap() };
    let mut nets = BTreeMap::new();
    for row in rows {
        *nets.entry(row[heading].clone()).or_default() += number(&row["debit"]) - number(&row["credit"]);
    }
    nets
}

#[test]
fn the_same_seed_gives_the_same_bytes_and_a_later_month_only_adds_files() {
    let plan = Plan::new(7);
    let files = generate(&plan).files_through(plan.last());
    assert!(files == generate(&plan).files_through(plan.last()));
    assert!(files != generate(&Plan::new(12)).files_through(plan.last()));
    let earlier = generate(&plan).files_through(plan.first);
    assert!(earlier.len() < files.len() && earlier.iter().all(|file| files.contains(file)));
}

#[test]
fn entries_balance_and_the_trial_balance_ties() {
    for company in companies() {
        let period = company.plan.first.plus(1);
        let files = company.files_through(period);
        let ledger = rows(&files, "ledger/");
        assert!(net_by(&ledger, "entry").values().all(Decimal::is_zero));
        assert_eq!(net_by(&ledger, "account"), net_by(&rows(&files, &format!("trial-balance/{period}")), "account"));
    }
}

#[test]
fn running_balances_chain_from_month_to_month() {
    for company in companies() {
        let files = company.files_through(company.plan.last());
        for account in &company.bank_accounts {
            let lines = rows(&files, &format!("bank/{}-", account.name));
            let number = |line: usize, heading: &str| lines[line][heading].parse::<Decimal>().unwrap();
            assert!(lines.len() > 1);
            for line in 1..lines.len() {
                assert_eq!(number(line - 1, "balance") + number(line, "amount"), number(line, "balance"));
                assert!(lines[line - 1]["date"] <= lines[line]["date"]);
            }
        }
    }
}

#[test]
fn every_cash_line_is_in_one_story_and_the_stories_explain_each_statement() {
    for company in companies() {
        let (plan, records, key) = (&company.plan, &company.records, &company.key);
        let told: Vec<_> = key.stories.iter().flat_map(|story| story.lines(plan.last())).collect();
        let ids: BTreeSet<_> = told.iter().map(|line| &line.id).collect();
        assert_eq!(ids.len(), told.len());
        assert!(records.statements.iter().flat_map(|statement| &statement.lines).all(|line| ids.contains(&line.id)));
        for want in &key.statements {
            let mut cash = records.ledger.iter().filter(|line| line.account == want.account);
            assert!(cash.all(|line| !want.period.contains(line.date) || ids.contains(&line.id)));
            let stories = key.stories.iter().filter(|story| story.account == want.account);
            let gaps: i128 = stories.map(|story| story.gap(want.period)).sum();
            assert_eq!((want.bank_balance - want.ledger_balance).minor(), gaps);
        }
    }
}

#[test]
fn timing_items_are_fresh_and_unbanked_and_faults_are_whole_in_their_month() {
    for company in companies() {
        for (story, period) in company.key.stories.iter().flat_map(|s| company.plan.periods().map(move |p| (s, p))) {
            if story.state(period) == State::Timing {
                assert!(story.bank.iter().all(|line| Period::of(line.date) > period), "{story:?}");
                let most = if story.gap(period) < 0 { 5 } else { 60 };
                assert!(story.lines(period).all(|line| business_days_between(line.date, period.last_day()) < most));
            }
            if story.fault.is_some() && story.state(period) != State::Future {
                assert!(story.bank.iter().all(|line| Period::of(line.date) <= period), "{story:?}");
            }
        }
    }
}

#[test]
fn two_transfers_of_one_party_and_amount_differ_in_a_reference_that_the_bank_shows() {
    let company = generate(&Plan { only: vec!["bank/equal_amounts".into()], ..Plan::new(2).with_bank_lines(2_000) });
    let ledger: BTreeMap<_, _> = company.records.ledger.iter().map(|line| (&line.id, line)).collect();
    let bank: BTreeMap<_, _> = company.records.statements[0].lines.iter().map(|line| (&line.id, line)).collect();
    let (mut by_name_alone, mut referenced) = (BTreeSet::new(), 0);
    for story in company.key.stories.iter().filter(|story| !story.bank.is_empty()) {
        let booked = ledger[&story.ledger[0].id];
        if bank[&story.bank[0].id].description.contains(booked.reference.as_str()) {
            referenced += 1;
        } else {
            assert!(by_name_alone.insert((&booked.party, booked.amount)), "{story:?}");
        }
    }
    assert!(referenced > 0 && by_name_alone.len() > 10 * referenced);
}

#[test]
fn a_scenario_tells_the_same_stories_without_the_others() {
    let amounts = |plan: &Plan| -> Vec<_> {
        let stories = generate(plan).key.stories.into_iter().filter(|story| story.scenario == "bank/payroll");
        stories.flat_map(|story| story.bank).map(|line| (line.date, line.amount)).collect()
    };
    let alone = amounts(&Plan { only: vec!["bank/payroll".into()], ..Plan::new(3) });
    assert!(!alone.is_empty());
    assert_eq!(alone, amounts(&Plan::new(3)));
    assert!(amounts(&Plan { without: vec!["bank".into()], ..Plan::new(3) }).is_empty());
    assert_eq!(scenarios().collect::<BTreeSet<_>>().len(), scenarios().count());
}

#[test]
fn a_plan_gets_about_the_bank_lines_that_it_asks_for() {
    let company = generate(&Plan { months: 1, only: vec!["bank".into()], ..Plan::new(1).with_bank_lines(6_000) });
    let lines: usize = company.records.statements.iter().map(|statement| statement.lines.len()).sum();
    assert!((5_700..6_400).contains(&lines), "{lines}");
}
