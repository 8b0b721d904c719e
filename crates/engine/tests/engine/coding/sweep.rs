//! Made-up companies, closed month after month while a person answers. `TIEOUT_SEEDS=100` sweeps more of them.

use std::sync::Arc;

use books::Money;
use books::event::Event;
use books::policy::{Ruling, RulingKind, Scope};
use demo::{CodingKey, Company, Plan, Score, generate, grade};
use serde_json::json;
use tieout_engine::analyse;
use tieout_engine::coding::{KeptPolicy, Reason, Reply, Status};

use super::Desk;

fn company(seed: u64, months: u32) -> Company {
    generate(&Plan { only: vec!["coding".into()], months, ..Plan::new(seed) })
}

/// Whether an earlier answer already decides the line. Nearer to a threshold than any answer, it does not.
fn is_settled(key: &CodingKey, amount: Money, answered: &[(&CodingKey, Money)]) -> bool {
    let decides = |(earlier, size): &(&CodingKey, Money)| {
        earlier.rule == key.rule && key.edge.is_none_or(|edge| (*size - edge).abs() <= (amount - edge).abs())
    };
    key.rule.is_some() && answered.iter().any(decides)
}

#[test]
fn nothing_is_coded_wrongly_and_no_settled_question_returns() {
    let (mut score, mut repeats, mut questions) = (Score::default(), Vec::new(), 0);
    for seed in 0..std::env::var("TIEOUT_SEEDS").map_or(1, |seeds| seeds.parse().unwrap()) {
        let (company, mut answered, mut desk) = (company(seed, 5), Vec::new(), Desk::default());
        for period in company.plan.periods() {
            desk.open(&company.files_through(period), period);
            let mut codings = desk.close().0;
            grade(&company, period, &json!({"codings": codings}), &mut score);
            // Each answer may settle other lines, so the month is closed again after it.
            while let Some(asked) = codings.iter().find(|coding| coding.status == Status::Review) {
                let key = company.key.codings.iter().find(|key| key.bill == asked.bill).unwrap();
                let amount = desk.books.bills[asked.place as usize].amount;
                // Whether a bill falls under the capitalisation limit is a question of its own.
                let meets_limit =
                    key.edge.is_none() && asked.reason == Some(Reason::Ambiguous) && !asked.passages.is_empty();
                if is_settled(key, amount, &answered) && !meets_limit {
                    repeats.push(format!("seed {seed} {} {amount}: {}", key.scenario, asked.why));
                }
                desk.answer(asked.question.unwrap().as_str(), &key.account);
                answered.push((key, amount));
                (codings, questions) = (desk.close().0, questions + 1);
            }
            let mut after = Score::default();
            grade(&company, period, &json!({"codings": codings}), &mut after);
            score.misses.extend(after.misses);
            desk.record_own(&codings);
        }
    }
    score.misses.retain(|miss| miss.contains("CodingKey"));
    println!("{}, questions {questions}, settled ones asked again {}", score.coding, repeats.len());
    assert!(score.misses.is_empty() && repeats.is_empty(), "{:#?}\n{repeats:#?}", score.misses);
    assert!(score.coding.coded.share() > 0.85, "{}", score.coding);
}

#[test]
fn what_is_kept_across_rulings_equals_what_is_made_afresh() {
    let (company, mut desk, mut rng) = (company(2, 2), Desk::default(), fastrand::Rng::with_seed(2));
    let (first, last) = (company.plan.first, company.plan.last());
    desk.open(&company.files_through(first), first);
    desk.record_own(&desk.close().0);
    // The ledger now holds the first month's bills, so correcting one of them changes the evidence.
    desk.open(&company.files_through(last), last);
    let (mut analysis, mut studies) = (analyse(desk.context()), 0);
    let mut kept = KeptPolicy::new(&desk.books, &desk.decisions.coding, desk.period);
    for round in 0..14 {
        let pick = |rng: &mut fastrand::Rng| rng.choice(&*analysis.codings).unwrap();
        let (line, account) = (pick(&mut rng), pick(&mut rng).account.clone());
        let stated = |kind, scope| Event::PolicyStated(Box::new(Ruling::new(kind, scope, &account, last)));
        match round {
            4 => desk.log(Event::PolicyWithdrawn { version: 1 }),
            6 => {
                desk.period = Some(first);
                let coded = desk.close().0.into_iter().find(|it| it.status == Status::Coded).unwrap();
                let (about, account) = (coded.bill, Some(account));
                desk.reply(Reply { about, account, this_bill_only: true, ..Reply::default() });
                desk.period = Some(last);
            }
            8 => desk.log(stated(RulingKind::Threshold, Scope { from: Some(900.into()), ..Scope::default() })),
            10 => desk.log(stated(RulingKind::Rule, Scope { department: line.department.clone(), ..Scope::default() })),
            _ => desk.answer(&format!("{}:{}", line.bill, line.line), &account),
        }
        let study = analysis.study.clone();
        analysis.update(desk.context());
        studies += usize::from(!Arc::ptr_eq(&study, &analysis.study));
        kept.update(&desk.books, &desk.decisions.coding);
        let fresh = KeptPolicy::new(&desk.books, &desk.decisions.coding, desk.period);
        assert_eq!(json!(analysis.codings), json!(desk.close().0), "round {round}");
        assert_eq!(json!((&kept.policy, &kept.backtest)), json!((fresh.policy, fresh.backtest)), "round {round}");
    }
    assert_eq!(studies, 1, "only the correction makes it mine again");
}

#[test]
fn the_grader_counts_a_wrong_account_and_a_wrong_period() {
    let (company, mut desk, mut score) = (company(0, 1), Desk::default(), Score::default());
    desk.open(&company.files_through(company.plan.first), company.plan.first);
    let mut codings = json!(desk.close().0.into_iter().filter(|it| it.status == Status::Coded).collect::<Vec<_>>());
    (codings[0]["account"], codings[1]["periods"]) = (json!("0"), json!({"2020-01": "1.00"}));
    grade(&company, company.plan.first, &json!({"codings": codings}), &mut score);
    assert_eq!((score.coding.wrong_accounts, score.coding.wrong_periods), (1, 1));
}

#[test]
fn the_order_of_rows_changes_nothing() {
    let (company, mut rng) = (company(4, 2), fastrand::Rng::with_seed(4));
    let mut files = company.files_through(company.plan.last());
    let closed = |files: &[_]| {
        let mut desk = Desk::default();
        desk.open(files, company.plan.last());
        json!(desk.close().0)
    };
    let in_order = closed(&files);
    for (_, bytes) in files.iter_mut().filter(|(path, _)| path.starts_with("ledger") || path.starts_with("bills")) {
        let mut rows: Vec<&[u8]> = bytes.split_inclusive(|byte| *byte == b'\n').collect();
        rng.shuffle(&mut rows[1..]);
        *bytes = rows.concat();
    }
    assert_eq!(closed(&files), in_order);
}
