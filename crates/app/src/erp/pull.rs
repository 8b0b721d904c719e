//! Brings the system's books into the company's files, under `pulled/` in each part.

use std::collections::{BTreeMap, BTreeSet};

use books::erp::{Remote, Step};
use books::event::{ENGINE, Event};
use books::{Account, AccountClass, Date, Decimal, LedgerLine, Money, Part, Period, Text, TrialBalanceLine};
use connect::erp::{Chart, Erp, Payables};
use report::{Row, table_csv};
use serde::Serialize;

use crate::error::refuse;
use crate::folder::{self, File, Parts};
use crate::{Company, Progress, Result, load};

/// The history that a first pull brings, and how far before that it looks for bills.
const MONTHS_BACK: i32 = 12;
const MOST_MONTHS: i32 = 240;

#[derive(Clone, Copy, Default)]
pub struct Pull {
    /// By default as in the last pull, or a year before `through`.
    pub from: Option<Period>,
    /// By default this month. Months that were pulled before are always read again.
    pub through: Option<Period>,
    /// Keep a ledger that does not tie to the trial balance.
    pub accept_gaps: bool,
}

#[derive(Serialize)]
pub struct Pulled {
    pub remote: Remote,
    pub from: Period,
    pub through: Period,
    /// `None` where the system does not let the ledger be read.
    pub ledger_lines: Option<usize>,
    pub files: Vec<String>,
    pub gaps: Vec<Gap>,
    pub notices: Vec<String>,
}

/// The trial balance's movement in a month, less the ledger's.
#[derive(Serialize)]
pub struct Gap {
    pub period: Period,
    pub account: Text,
    pub amount: Decimal,
}

type Balances = BTreeMap<Period, Vec<(Text, Money)>>;

fn is_pulled(path: &str) -> bool {
    path.split('/').nth(1) == Some("pulled")
}

fn file<T: Row>(part: Part, name: impl std::fmt::Display, rows: &[T]) -> Option<File> {
    (!rows.is_empty()).then(|| File { path: format!("{}/pulled/{name}.csv", part.name()), bytes: table_csv(rows) })
}

fn monthly<T: Row>(part: Part, mut rows: Vec<T>, date: fn(&T) -> Date) -> Vec<File> {
    rows.sort_by_key(date);
    let months = rows.chunk_by(|a, b| Period::of(date(a)) == Period::of(date(b)));
    months.filter_map(|rows| file(part, Period::of(date(&rows[0])), rows)).collect()
}

impl Company {
    /// Replaces what earlier pulls brought. If the system holds nothing new, nothing changes, the log included.
    pub fn pull(&mut self, asked: Pull, progress: Progress) -> Result<Pulled> {
        self.with_erp(|company, remote, erp| company.pull_from(remote, erp, asked, progress))
    }

    fn pull_from(&mut self, remote: &Remote, erp: &dyn Erp, asked: Pull, progress: Progress) -> Result<Pulled> {
        let (from, through) = self.months_to_pull(asked)?;
        let present = self.folder.as_deref().map_or_else(|| self.stored(self.files()), folder::read_folder)?;
        let (earlier, own): (Vec<_>, Vec<_>) = present.into_iter().partition(|file| is_pulled(&file.path));
        let has_own =
            |parts: &[Part]| own.iter().any(|file| Parts::named(&file.path).is_some_and(|it| parts.contains(&it)));

        progress("Pulling the ledger and the trial balance");
        let ledger = erp.ledger(from, through)?;
        let balances = from.plus(-1).through(through).map(|month| Ok((month, erp.trial_balance(month)?)));
        let balances = balances.collect::<Result<Balances>>()?;
        let gaps = ledger.as_ref().map_or(Vec::new(), |ledger| gaps(erp.chart(), ledger, &balances));
        if let Some(Gap { period, account, amount }) = gaps.first().filter(|_| !asked.accept_gaps) {
            refuse!(
                hint "--accept-gaps",
            "the ledger that {} sent differs from its trial balance in {} places, first in account {account} for \
                 {period} by {amount}. Nothing was changed. Pull again, or choose to keep a ledger that does not tie",
                remote.system,
                gaps.len()
            );
        }
        let (ledger_lines, mut notices) = (ledger.as_ref().map(Vec::len), Vec::new());
        if ledger.is_none() {
            let advice = "Xero does not let this connection read the ledger. Export its Journal report into ledger/";
            if !has_own(&[Part::Ledger]) {
                refuse!("{advice}, and pull again for the rest");
            }
            notices.push(format!("{advice} each month; the close ties it to the trial balance."));
        }
        let mut files = ledger_files(erp.chart(), ledger.unwrap_or_default(), balances);
        if has_own(&[Part::Vendors, Part::Bills, Part::Payments]) {
            notices.push(
                "Vendors, bills and payments were not pulled, since the company has files of its own for them.".into(),
            );
        } else {
            progress("Pulling vendors, bills and payments");
            files.extend(payables_files(erp.payables(from.plus(-MONTHS_BACK).first_day(), through.last_day())?, from));
        }
        if ledger_lines.is_some() && has_own(&[Part::Ledger]) {
            refuse_overlap([own, files.clone()].concat(), from, through)?;
        }

        let paths: Vec<_> = files.iter().map(|file| file.path.clone()).collect();
        let stale: Vec<_> = earlier.into_iter().map(|file| file.path).filter(|path| !paths.contains(path)).collect();
        let before = self.files().to_vec();
        self.add_files(&files, &stale)?;
        self.write(&[], |company| {
            let is_news = company.files() != before || company.last_pull() != Some((from, through));
            Ok((Vec::from_iter(is_news.then(|| (ENGINE.into(), Event::Erp(Step::Pulled { from, through })))), ()))
        })?;
        Ok(Pulled { remote: remote.clone(), from, through, ledger_lines, files: paths, gaps, notices })
    }

    fn last_pull(&self) -> Option<(Period, Period)> {
        self.erp_steps()
            .rev()
            .find_map(|it| if let Step::Pulled { from, through } = it { Some((*from, *through)) } else { None })
    }

    fn months_to_pull(&self, asked: Pull) -> Result<(Period, Period)> {
        let (last_from, last_through) = self.last_pull().unzip();
        let through = asked
            .through
            .unwrap_or_else(|| Period::of(jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date()));
        let through = last_through.map_or(through, |last| last.max(through));
        let from = asked.from.or(last_from).unwrap_or(through.plus(-MONTHS_BACK));
        if !(0..MOST_MONTHS).contains(&through.months_since(from)) {
            refuse!("a pull covers 1 to {MOST_MONTHS} months, and {from} to {through} does not");
        }
        Ok((from, through))
    }
}

/// An export names its lines otherwise than a pull does, so a month that both held would count twice.
fn refuse_overlap(files: Vec<File>, from: Period, through: Period) -> Result<()> {
    let (books, _) = load::company(&[], &files)?;
    let path = |line: &LedgerLine| &books.files[line.origin.file as usize].0;
    let both = books.ledger.iter().filter(|it| (from..=through).contains(&Period::of(it.date)) && !is_pulled(path(it)));
    if let Some(line) = both.max_by_key(|line| line.date) {
        let month = Period::of(line.date);
        refuse!(
            hint format!("--from {}", month.plus(1)),
        "{} holds lines of {month} too. Remove that file, or pull from {}",
            path(line),
            month.plus(1)
        );
    }
    Ok(())
}

fn gaps(chart: &Chart, ledger: &[LedgerLine], balances: &Balances) -> Vec<Gap> {
    // For each month and account: the balance before, the ledger's movement and the balance after.
    let mut months: BTreeMap<Period, BTreeMap<&Text, [Decimal; 3]>> = BTreeMap::new();
    let stated =
        balances.iter().flat_map(|(month, rows)| rows.iter().map(move |(code, amount)| (*month, code, *amount)));
    let before = stated.clone().map(|(month, code, amount)| (month.plus(1), code, amount, 0));
    let moved = ledger.iter().map(|line| (Period::of(line.date), &line.account, line.amount, 1));
    for (month, code, amount, at) in before.chain(moved).chain(stated.map(|it| (it.0, it.1, it.2, 2))) {
        months.entry(month).or_default().entry(code).or_default()[at] += amount.decimal();
    }
    months.retain(|month, _| balances.contains_key(month) && balances.contains_key(&month.plus(-1)));
    let of_month = |(&period, accounts): (&Period, &BTreeMap<&Text, [Decimal; 3]>)| {
        // In a financial year's first month, income and expense start again and equity takes what they held.
        let reading = |is_new_year: bool| {
            let gap = |(code, [before, moved, after]): (&&Text, &[Decimal; 3])| {
                let amount = match chart.account(code).and_then(|it| it.class).filter(|_| is_new_year) {
                    Some(AccountClass::Income | AccountClass::Expense) => after - moved,
                    Some(AccountClass::Equity) => Decimal::ZERO,
                    _ => after - before - moved,
                };
                (!amount.is_zero()).then(|| Gap { period, account: (*code).clone(), amount })
            };
            accounts.iter().filter_map(gap).collect::<Vec<_>>()
        };
        std::cmp::min_by_key(reading(false), reading(true), Vec::len)
    };
    months.iter().flat_map(of_month).collect()
}

fn ledger_files(chart: &Chart, ledger: Vec<LedgerLine>, balances: Balances) -> Vec<File> {
    let account = |it: &connect::erp::Account| Account {
        code: it.code.clone(),
        name: it.name.clone(),
        class: it.class,
        ..Account::default()
    };
    let mut files = monthly(Part::Ledger, ledger, |line| line.date);
    files.extend(file(Part::Accounts, "chart", &chart.accounts().iter().map(account).collect::<Vec<_>>()));
    for (period, rows) in balances {
        let line = |(account, amount)| TrialBalanceLine { period, account, amount, origin: Default::default() };
        files.extend(file(Part::TrialBalance, period, &rows.into_iter().map(line).collect::<Vec<_>>()));
    }
    files
}

/// An earlier bill is kept, with all its payments, if it was paid since `from`.
fn payables_files(Payables { vendors, mut bills, mut payments }: Payables, from: Period) -> Vec<File> {
    let since = from.first_day();
    let paid: BTreeSet<_> =
        payments.iter().filter(|it| it.date >= since && !it.bill.is_empty()).map(|it| it.bill.clone()).collect();
    bills.retain(|bill| bill.date >= since || paid.contains(&bill.id));
    payments.retain(|payment| payment.date >= since || paid.contains(&payment.bill));
    let mut files =
        [monthly(Part::Bills, bills, |it| it.date), monthly(Part::Payments, payments, |it| it.date)].concat();
    files.extend(file(Part::Vendors, "list", &vendors));
    files
}
