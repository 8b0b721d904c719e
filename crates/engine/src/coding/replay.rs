//! How reliable the rules have been: what they would have done in each past month, knowing only the months before.

use books::Period;
use serde::Serialize;

/// However well the replay went, a line that is less sure than this asks.
const LEAST_CONFIDENCE: f32 = 0.8;
const POOLED_MONTHS: usize = 3;
/// The settings of `policy.max_error` that a backtest compares with the company's own.
const SETTINGS: [f64; 5] = [0.002, 0.005, 0.01, 0.02, 0.05];
const BACKTEST_MONTHS: usize = 12;

/// One past line, as the replay met it.
#[derive(Clone, Copy)]
pub struct Trial {
    pub month: Period,
    pub confidence: f32,
    /// A rule covered it and nothing held it.
    pub eligible: bool,
    pub right: bool,
    /// tieout coded it, so it is right only in that nobody corrected it.
    pub own: bool,
}

impl Trial {
    pub fn is_coded(&self, cut: f32) -> bool {
        self.eligible && self.confidence >= cut
    }
}

fn months(trials: &[Trial]) -> impl DoubleEndedIterator<Item = &[Trial]> {
    trials.chunk_by(|a, b| a.month == b.month)
}

/// The least confidence at which the last months' pooled error stays within `max_error`. Months that tieout coded
/// itself can raise it and never lower it.
pub fn cut(trials: &[Trial], max_error: f64) -> f32 {
    let by_people = months(trials).rev().filter(|month| month.iter().all(|trial| !trial.own));
    let latest = cut_of(months(trials).rev().take(POOLED_MONTHS), max_error);
    latest.max(cut_of(by_people.take(POOLED_MONTHS), max_error))
}

fn cut_of<'a>(months: impl Iterator<Item = &'a [Trial]>, max_error: f64) -> f32 {
    let mut pool: Vec<_> = months.flatten().filter(|trial| trial.is_coded(LEAST_CONFIDENCE)).collect();
    pool.sort_unstable_by(|a, b| b.confidence.total_cmp(&a.confidence));
    let (mut coded, mut wrong, mut cut) = (0, 0, f32::INFINITY);
    for equal in pool.chunk_by(|a, b| a.confidence == b.confidence) {
        coded += equal.len();
        wrong += equal.iter().filter(|trial| !trial.right).count();
        if wrong as f64 <= max_error * coded as f64 {
            cut = equal[0].confidence;
        }
    }
    if wrong as f64 <= max_error * coded as f64 { LEAST_CONFIDENCE } else { cut }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Replayed {
    pub lines: usize,
    pub coded: usize,
    pub wrong: usize,
    pub first_guess_right: usize,
}

impl Replayed {
    pub fn add(&mut self, trial: &Trial, cut: f32) {
        self.lines += 1;
        self.coded += usize::from(trial.is_coded(cut));
        self.wrong += usize::from(trial.is_coded(cut) && !trial.right);
        self.first_guess_right += usize::from(trial.right);
    }
}

#[derive(Debug, Serialize)]
pub struct Backtest {
    /// At the company's own setting.
    pub months: Vec<(Period, Replayed)>,
    pub settings: Vec<Setting>,
}

#[derive(Debug, Serialize)]
pub struct Setting {
    pub max_error: f64,
    pub in_use: bool,
    #[serde(flatten)]
    pub total: Replayed,
}

/// Codes each of the last months at the cut that the months before it gave. Lines that tieout coded are left out.
pub fn backtest(trials: &[Trial], max_error: f64) -> Backtest {
    let all: Vec<&[Trial]> = months(trials).collect();
    let tested = &all[all.len().saturating_sub(BACKTEST_MONTHS).max(1).min(all.len())..];
    let run = |max_error| {
        let (mut total, mut by_month) = (Replayed::default(), Vec::new());
        for month in tested {
            let cut = cut(&trials[..trials.partition_point(|trial| trial.month < month[0].month)], max_error);
            let mut record = Replayed::default();
            for trial in month.iter().filter(|trial| !trial.own) {
                record.add(trial, cut);
                total.add(trial, cut);
            }
            by_month.push((month[0].month, record));
        }
        (total, by_month)
    };
    let mut settings = [&SETTINGS[..], &[max_error]].concat();
    settings.sort_by(f64::total_cmp);
    settings.dedup();
    let setting = |setting: f64| Setting { max_error: setting, in_use: setting == max_error, total: run(setting).0 };
    Backtest { months: run(max_error).1, settings: settings.into_iter().map(setting).collect() }
}
