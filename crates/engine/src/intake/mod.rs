//! Assembles a company's books from what its files hold.

mod cash_accounts;
mod names;
mod overlap;
mod reexports;
mod roles;
mod signs;
mod statements;
mod survey;

use std::collections::BTreeMap;
use std::mem::take;

use books::{Part, Problem, Records, Settings, Text};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::Books;
use crate::entries::Entries;
pub use cash_accounts::Placement;
pub use reexports::Withdrawn;
use survey::Survey;

/// One file as a reader gave it. Its place in the list of sources is its records' `Origin::file`.
pub struct Source {
    pub path: String,
    pub part: Part,
    pub records: Records,
    /// The places in `Settings::bank` of the accounts whose `files` match this path.
    pub bank_accounts: Vec<usize>,
}

impl Source {
    pub fn new(path: &str, part: Part, records: Records) -> Self {
        Self { path: path.to_owned(), part, records, bank_accounts: Vec::new() }
    }
}

/// The books, and which account each statement went to. Of undated files, the later in `sources` is the newer.
pub fn assemble(settings: Settings, mut sources: Vec<Source>) -> Result<(Books, Vec<Placement>), Vec<Problem>> {
    let files = sources.iter().map(|source| (source.path.clone(), source.part)).collect();
    let mut books = Books { settings, files, ..Books::default() };
    let mut files: Vec<&mut Records> = sources.iter_mut().map(|source| &mut source.records).collect();
    gather_lists(&mut books, &mut files);
    use_account_codes(&mut books, &mut files);
    gather_rows(&mut books, &mut files);
    let Survey { ids_stray, runs, entries_stray, marked, named_accounts } = Survey::of(&books.ledger);
    let mut problems = roles::fill(&mut books, &named_accounts);
    problems.extend(unknown_controls(&books.settings));
    let placements = cash_accounts::place(&books, &sources, &mut problems);
    let mut bookings = cash_accounts::bookings(&books, &sources, &placements);
    signs::settle(&mut books, &bookings, &mut sources, &placements, &mut problems);
    let ledger = || {
        if ids_stray {
            names::name_ledger(&mut books.ledger);
        }
        Entries::of(&runs, entries_stray, books.ledger.len())
    };
    let (entries, (bank, mut cash_accounts)) =
        rayon::join(ledger, || statements::gather(&books.files, sources, &placements, &mut problems));
    cash_accounts.iter_mut().for_each(|account| account.booked = bookings.remove(&account.code).unwrap_or_default());
    let mut books = Books { entries, marked, bank, cash_accounts, ..books };
    if !problems.is_empty() {
        return Err(problems);
    }
    names::name_the_rest(&mut books);
    Ok((books, placements))
}

fn unknown_controls(settings: &Settings) -> impl Iterator<Item = Problem> {
    let known = || crate::analysis::controls().map(|control| control.name);
    settings.controls.keys().filter(move |name| known().all(|it| it != *name)).map(move |name| {
        let remedy = format!("use one of {}", known().collect::<Vec<_>>().join(", "));
        Problem::new("tieout.toml", "[controls] names a control that does not exist", remedy).found(name)
    })
}

fn take_each<T>(files: &mut [&mut Records], list: fn(&mut Records) -> &mut Vec<T>) -> Vec<Vec<T>> {
    files.iter_mut().map(|records| take(list(records))).filter(|rows| !rows.is_empty()).collect()
}

/// One row for each key, the newest file's, in the order of the keys.
fn newest<T, K: Ord>(files: Vec<Vec<T>>, key: impl Fn(&T) -> K) -> Vec<T> {
    files.into_iter().flatten().map(|row| (key(&row), row)).collect::<BTreeMap<_, _>>().into_values().collect()
}

fn gather_lists(books: &mut Books, files: &mut [&mut Records]) {
    books.accounts = newest(take_each(files, |file| &mut file.accounts), |account| account.code.clone());
    books.rates = newest(take_each(files, |file| &mut file.rates), |rate| (rate.currency, rate.date));
    books.notes = take_each(files, |file| &mut file.notes).concat();
    let mut last: FxHashMap<Text, usize> = FxHashMap::default();
    for vendor in take_each(files, |file| &mut file.vendors).into_iter().flatten() {
        let unchanged = last.get(&vendor.id).map(|&at| &books.vendors[at]).is_some_and(|known| {
            (&known.name, &known.tax_id, known.currency, &known.bank_account)
                == (&vendor.name, &vendor.tax_id, vendor.currency, &vendor.bank_account)
        });
        if !unchanged {
            last.insert(vendor.id.clone(), books.vendors.len());
            books.vendors.push(vendor);
        }
    }
    books.vendor_places = last;
}

/// Reports name accounts where other files give codes: `Checking`, `1000 Checking`, `Assets:Checking`.
fn use_account_codes(books: &mut Books, files: &mut [&mut Records]) {
    let mut codes: FxHashMap<String, Option<Text>> = FxHashMap::default();
    for books::Account { code, name, .. } in &books.accounts {
        for title in
            [name.to_string(), format!("{code} {name}"), format!("{code} - {name}"), format!("{name} ({code})")]
        {
            // A name that two accounts share names neither.
            codes.entry(title.to_lowercase()).and_modify(|taken| *taken = None).or_insert(Some(code.clone()));
        }
    }
    let mut seen: FxHashMap<Text, Option<Text>> = books.accounts.iter().map(|it| (it.code.clone(), None)).collect();
    let mut use_code = |account: &mut Text| {
        if account.is_empty() || seen.get(account) == Some(&None) {
            return;
        }
        let code = seen.entry(account.clone()).or_insert_with(|| {
            let title = account.to_lowercase();
            let leaf = title.rsplit(':').next().unwrap_or_default().trim();
            codes.get(title.as_str()).or_else(|| codes.get(leaf))?.clone()
        });
        if let Some(code) = code {
            account.clone_from(code);
        }
    };
    for file in files.iter_mut().filter(|_| !books.accounts.is_empty()) {
        file.ledger.iter_mut().for_each(|line| use_code(&mut line.account));
        file.brought_forward.iter_mut().for_each(|line| use_code(&mut line.account));
        file.trial_balance.iter_mut().for_each(|line| use_code(&mut line.account));
        file.bills.iter_mut().for_each(|line| use_code(&mut line.account));
    }
    books.settings.bank.iter_mut().for_each(|bank| use_code(&mut bank.account));
    books.settings.accounts.each().filter_map(|(_, account)| account.as_mut()).for_each(use_code);
}

fn gather_rows(books: &mut Books, files: &mut [&mut Records]) {
    let mut changes = overlap::Changes::default();
    books.ledger = overlap::ledger(take_each(files, |file| &mut file.ledger), &mut changes);
    books.orders = overlap::documents(take_each(files, |file| &mut file.orders), &mut changes);
    books.receipts = overlap::documents(take_each(files, |file| &mut file.receipts), &mut changes);
    books.bills = overlap::documents(take_each(files, |file| &mut file.bills), &mut changes);
    books.payments = overlap::documents(take_each(files, |file| &mut file.payments), &mut changes);
    books.notices.extend(changes.notices(&books.files));
    books.withdrawn = changes.withdrawn;

    // Only the earliest report's balances count: later ones repeat lines that the ledger holds.
    let mut forward = take_each(files, |file| &mut file.brought_forward).concat();
    forward.sort_by(|a, b| (&a.account, a.date).cmp(&(&b.account, b.date)));
    forward.dedup_by(|later, first| later.account == first.account);
    if !forward.is_empty() {
        let mut first_lines: FxHashMap<&str, books::Date> = FxHashMap::default();
        for line in &books.ledger {
            first_lines.entry(&line.account).and_modify(|day| *day = line.date.min(*day)).or_insert(line.date);
        }
        forward.retain(|balance| first_lines.get(balance.account.as_str()).is_none_or(|day| *day >= balance.date));
    }
    books.brought_forward = forward;

    let trial_balances = newest(vec![take_each(files, |file| &mut file.trial_balance)], |lines| lines[0].period);
    books.trial_balance = trial_balances.concat();

    // A trial balance from before the ledger begins gives its opening balances.
    let may_open = books.brought_forward.is_empty() && !trial_balances.is_empty();
    let begins = may_open.then(|| books.ledger.par_iter().map(|line| line.date).min()).flatten();
    if let Some(opening) = trial_balances.iter().rfind(|lines| Some(lines[0].period.last_day()) < begins) {
        let forward = |line: &books::TrialBalanceLine| books::BroughtForward {
            account: line.account.clone(),
            date: line.period.last_day(),
            amount: line.amount,
            origin: line.origin,
        };
        books.brought_forward = opening.iter().map(forward).collect();
    }
}
