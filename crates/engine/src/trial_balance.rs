//! Ties the ledger to the trial balance, which shows whether its export is whole.

use std::collections::BTreeMap;

use books::{AccountClass, Money, Part, Period, Text};
use rustc_hash::FxHashMap;

use crate::{Books, Context, Control, Finding, Outcome, Standing};

pub static CONTROL: Control =
    Control { name: "trial_balance", label: "GL-04", needs: &[Part::Ledger, Part::TrialBalance] };
const ACCOUNTS_NAMED: usize = 12;

/// One account's balance in the trial balance and its movements in the ledger.
struct Totals {
    stated: Money,
    booked: Money,
    /// The part of `booked` that tieout drafted.
    drafted: Money,
    /// What was booked in the month being closed, and in each of the eleven before it.
    months: [Money; 12],
}

pub fn check(Context { books, period, .. }: Context) -> Outcome {
    Outcome::of(&CONTROL, books, || {
        if !books.trial_balance.iter().any(|line| line.period == period) {
            return Err(format!("no trial balance for {period}"));
        }
        let totals = totals(books, period);
        // Income and expense start again each financial year, and no file says when that begins.
        let readings = [None].into_iter().chain((1..=12).map(Some)).map(|months| gaps(books, &totals, months));
        let gaps = readings.min_by_key(BTreeMap::len).unwrap_or_default();
        Ok(Vec::from_iter((!gaps.is_empty()).then(|| finding(books, period, gaps))))
    })
}

fn totals(books: &Books, period: Period) -> FxHashMap<&Text, Totals> {
    let zero = Money::zero(books.currency());
    let blank = || Totals { stated: zero, booked: zero, drafted: zero, months: [zero; 12] };
    let mut totals = FxHashMap::default();
    for line in books.trial_balance.iter().filter(|line| line.period == period) {
        totals.entry(&line.account).or_insert_with(blank).stated += line.amount;
    }
    let lines = books.ledger.iter().map(|line| (&line.account, line.date, line.amount));
    for (account, date, amount) in lines.chain(books.brought_forward.iter().map(|it| (&it.account, it.date, it.amount)))
    {
        let Ok(age) = usize::try_from(period.months_since(Period::of(date))) else { continue };
        let account = totals.entry(account).or_insert_with(blank);
        account.booked += amount;
        account.months.get_mut(age).into_iter().for_each(|month| *month += amount);
    }
    let drafted = books.marked_lines().iter().map(|(_, line)| &books.ledger[*line as usize]);
    for line in drafted.filter(|line| period.contains(line.date)) {
        totals.entry(&line.account).or_insert_with(blank).drafted += line.amount;
    }
    totals
}

/// Trial balance less ledger for each account that differs, if the financial year is `months` old. A gap that equals
/// tieout's own entries only means that the trial balance is older than they are.
fn gaps<'a>(books: &Books, totals: &FxHashMap<&'a Text, Totals>, months: Option<usize>) -> BTreeMap<&'a Text, Money> {
    let class = |code: &str| books.account(code).and_then(|account| account.class);
    let mut retained = Money::zero(books.currency());
    let mut gaps = BTreeMap::new();
    for (code, totals) in totals {
        let resets = months.filter(|_| matches!(class(code), Some(AccountClass::Income | AccountClass::Expense)));
        let booked = resets
            .map_or(totals.booked, |months| Money::total(books.currency(), totals.months[..months].iter().copied()));
        retained += totals.booked - booked;
        let gap = totals.stated - booked;
        if !gap.is_zero() && gap != -totals.drafted {
            gaps.insert(*code, gap);
        }
    }
    let earnings =
        gaps.iter().find(|(code, gap)| **gap == retained && matches!(class(code), None | Some(AccountClass::Equity)));
    if let Some(code) = earnings.map(|(code, _)| *code) {
        gaps.remove(code);
    }
    gaps
}

fn finding(books: &Books, period: Period, gaps: BTreeMap<&Text, Money>) -> Finding {
    let side = |debit: bool| {
        Money::total(books.currency(), gaps.values().filter(|gap| gap.is_positive() == debit).map(|gap| gap.abs()))
    };
    let mut largest: Vec<_> = gaps.iter().collect();
    largest.sort_by_key(|(_, gap)| -gap.abs());
    let named =
        largest.iter().take(ACCOUNTS_NAMED).map(|(code, gap)| format!("{} by {gap}", books.account_title(code)));
    let others = largest.iter().skip(ACCOUNTS_NAMED).map(|(code, _)| code.to_string());
    let explanation = format!(
        "The trial balance for {period} differs from the ledger in {} accounts: {}. One of the two exports is cut short or older.",
        gaps.len(),
        named.chain(others).collect::<Vec<_>>().join("; ")
    );
    Finding {
        explanation,
        remedy: "Export the ledger and the trial balance again, at the same moment.".into(),
        standing: Standing::Incomplete,
        ..Finding::new(
            &CONTROL,
            "trial_balance_gap",
            &period.to_string(),
            period.last_day(),
            side(true).max(side(false)),
        )
    }
}
