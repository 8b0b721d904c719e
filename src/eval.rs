//! Closes generated companies under one set-up, and marks the results against their keys.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, Instant};

use app::{Company, Error, Result};
use books::event::StoredEntry;
use books::models::{Advice, Check};
use books::{Decimal, Money};
use demo::{Key, Plan, Ratio, Score};
use engine::{Close, Finding, Status};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::Terminal;

#[derive(Serialize)]
pub struct Marks {
    pub setup: String,
    #[serde(flatten, serialize_with = "as_map")]
    pub measures: Vec<(&'static str, Value)>,
    /// One line for each thing that was wrong or missed.
    pub misses: Vec<String>,
}

fn as_map<S: Serializer>(pairs: &[(&'static str, Value)], serializer: S) -> std::result::Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().cloned())
}

#[derive(Default)]
struct Tally {
    score: Score,
    reviews: usize,
    verified: usize,
    handed_over: usize,
    invented_citations: usize,
    /// Each verified advice that the key can judge: its confidence in hundredths, and whether it was right.
    advice: Vec<(u8, bool)>,
    time: Duration,
    tokens: u64,
    cost: Decimal,
}

/// `models` is added to each company's settings.
pub fn evaluate(setup: &str, models: &[u8], plans: &[Plan], terminal: &Terminal) -> Result<Marks> {
    let (mut tally, mut warnings) = (Tally::default(), BTreeSet::new());
    for plan in plans {
        terminal.stage(&format!("{setup}: company {}", plan.seed));
        let (made, folder) =
            (demo::generate(plan), tempfile::tempdir().map_err(Error::io(Path::new("a temporary folder")))?);
        for period in plan.periods() {
            for (path, bytes) in made.files_through(period) {
                let added = if path == "tieout.toml" { models } else { &[] };
                crate::commands::write(&folder.path().join(path), &[&bytes, added].concat())?;
            }
            let started = Instant::now();
            let mut company = Company::import(folder.path(), &|_| {})?;
            company.close(period, &|_| {})?;
            let run = company.investigate(period, false, &|_| {})?.unwrap_or_default();
            tally.time += started.elapsed();
            (tally.tokens, tally.cost) = (tally.tokens + run.tokens, tally.cost + run.cost);
            (tally.verified, tally.handed_over) = (tally.verified + run.verified, tally.handed_over + run.handed_over);
            warnings.extend(run.warnings);
            let close = company.result(period)?;
            demo::grade(
                &made,
                period,
                &serde_json::from_slice(&close.json()).expect("a close is JSON"),
                &mut tally.score,
            );
            tally.mark_advice(&close, &made.key);
        }
    }
    warnings.iter().for_each(|warning| terminal.warn(format_args!("Warning: {warning}")));
    Ok(Marks { setup: setup.to_owned(), measures: tally.measures(), misses: tally.score.misses })
}

impl Tally {
    fn mark_advice(&mut self, close: &Close, key: &Key) {
        for item in close.with_status(Status::Review) {
            self.reviews += 1;
            let Some(found) = close.context.found(item.finding) else { continue };
            let failures = found.investigation.attempts.iter().flat_map(|attempt| &attempt.failures);
            self.invented_citations += failures.filter(|it| it.check == Check::InventedCitation).count();
            self.advice.extend(
                found
                    .advice()
                    .and_then(|it| is_right(close, item.finding, it, key))
                    .map(|right| (found.confidence, right)),
            );
        }
    }

    fn measures(&self) -> Vec<(&'static str, Value)> {
        let Score { bank, payables, coding, .. } = &self.score;
        let rounded = |it: f64| (it * 1e5).round() / 1e5;
        let share = |right: usize, of: usize| json!((of > 0).then(|| rounded(right as f64 / of as f64)));
        let ratio = |it: Ratio| share(it.right, it.of);
        let (found, planted) =
            (bank.exceptions_named.right + payables.findings.right, bank.exceptions_named.of + payables.findings.of);
        let wrong_actions = bank.wrong_matches
            + bank.wrongly_cleared
            + payables.cleared_unseen
            + coding.wrong_accounts
            + coding.wrong_periods;
        vec![
            ("matches", json!(bank.matches)),
            ("wrong_matches", json!(bank.wrong_matches)),
            ("match_precision", share(bank.matches - bank.wrong_matches, bank.matches)),
            ("match_recall", ratio(bank.matched)),
            ("exception_f1", share(2 * found, found + planted + bank.needless_reviews + payables.false_alarms)),
            ("amounts_right", ratio(payables.amounts_right)),
            ("entries_right", ratio(bank.entries_right)),
            ("bills_coded", ratio(coding.coded)),
            ("wrong_automatic_actions", json!(wrong_actions)),
            ("reviews_left", json!(self.reviews)),
            ("verified", json!(self.verified)),
            ("handed_over", json!(self.handed_over)),
            ("advice_right", share(self.advice.iter().filter(|it| it.1).count(), self.advice.len())),
            ("invented_citations", json!(self.invented_citations)),
            ("calibration_error", json!(calibration_error(&self.advice).map(rounded))),
            ("seconds", json!(rounded(self.time.as_secs_f64()))),
            ("tokens", json!(self.tokens)),
            ("cost", json!(self.cost)),
        ]
    }
}

/// The key holds the right match and the right entry for bank items only.
fn is_right(close: &Close, finding: &Finding, advice: &Advice, key: &Key) -> Option<bool> {
    let (books, period) = (close.context.books, close.context.period);
    let first = books.name(*finding.bank.as_ref().and(finding.records.first())?);
    let story = key.stories.iter().find(|story| story.lines(period).any(|line| line.id == first))?;
    let entry = match advice {
        Advice::Match { lines } => return Some(lines.iter().all(|id| story.lines(period).any(|line| line.id == id))),
        Advice::NoEntry => return Some(story.fault.is_none() || story.gap(period) == 0),
        Advice::ApproveDraft => StoredEntry::of(finding.entries.first()?),
        Advice::OtherEntry { entry } => entry.clone(),
    };
    let net = |account: &str| {
        entry.lines.iter().filter(|line| line.account == account).map(|line| line.amount).sum::<Decimal>()
    };
    let gap = Money::from_minor(story.gap(period), books.currency()).decimal();
    Some(
        story
            .fault
            .as_ref()
            .is_some_and(|fault| net(&story.account) == gap && fault.offset.iter().all(|it| net(it) == -gap)),
    )
}

/// The mean gap between confidence and accuracy, over tenths of confidence.
fn calibration_error(advice: &[(u8, bool)]) -> Option<f64> {
    let mut gaps = [0.0; 10];
    for &(confidence, right) in advice {
        gaps[usize::from(confidence / 10).min(9)] += f64::from(confidence) / 100.0 - f64::from(right);
    }
    (!advice.is_empty()).then(|| gaps.iter().map(|gap: &f64| gap.abs()).sum::<f64>() / advice.len() as f64)
}
