//! From a company's files to its books.

use std::collections::BTreeMap;

use books::settings::Layout;
use books::{Currency, Part, Problem, Records, Settings};
use engine::Books;
use engine::intake::{self, Placement, Source};
use rayon::prelude::*;

use crate::Result;
use crate::folder::{self, File, Parts, glob};

/// A file and what it is read as.
pub struct Input<'a> {
    pub file: &'a File,
    pub part: Part,
    pub layout: Layout,
}

/// `former` are earlier exports of the vendor list, oldest first, which show what changed in it.
pub fn company(former: &[File], files: &[File]) -> Result<(Books, Vec<Placement>)> {
    let settings = folder::settings(files)?;
    let parts = Parts::new(&settings)?;
    let layouts =
        settings.layout.iter().map(|layout| Ok((glob(&layout.files)?, layout))).collect::<Result<Vec<_>>>()?;
    // Of two exports that end on one day the later name counts, and `march (1).csv` is later than `march.csv`.
    let mut files: Vec<_> = files.iter().collect();
    files.sort_by_cached_key(|file| std::path::Path::new(&file.path).with_extension(""));
    let inputs = former.iter().chain(files).filter_map(|file| {
        let layout = layouts.iter().find(|(files, _)| files.is_match(&file.path)).map(|(_, layout)| (*layout).clone());
        Some(Input { file, part: parts.of(&file.path)?, layout: layout.unwrap_or_default() })
    });
    let inputs: Vec<Input> = inputs.collect();
    if !inputs.iter().any(|input| input.part == Part::Ledger) {
        let remedy = "put the ledger export in the folder as `ledger.csv`, or in a folder named `ledger`";
        return Err(Problem::new("ledger", "the company folder has no ledger", remedy).into());
    }
    let (mut settings, mut sources, notices) = sources(settings.clone(), &inputs, former.len())?;
    sources.iter_mut().for_each(|source| source.bank_accounts = parts.bank_accounts(&source.path));
    name_cash_book(&mut settings, &mut sources);
    assemble(settings, sources, notices)
}

pub fn assemble(settings: Settings, sources: Vec<Source>, notices: Vec<String>) -> Result<(Books, Vec<Placement>)> {
    let (mut books, placements) = intake::assemble(settings, sources)?;
    books.notices.extend(notices);
    Ok((books, placements))
}

/// A ledger without a column for accounts is the cash book of the one bank account.
pub fn name_cash_book(settings: &mut Settings, sources: &mut [Source]) {
    let mut lines = sources.iter().flat_map(|source| &source.records.ledger);
    if lines.all(|line| line.account.is_empty()) {
        let account = settings.bank.first().map_or("Bank".into(), |bank| bank.account.clone());
        let lines = sources.iter_mut().flat_map(|source| &mut source.records.ledger);
        lines.for_each(|line| line.account.clone_from(&account));
    }
}

/// Reads every input, or says all that is wrong with them. The first `former` were accepted once and only add history.
pub fn sources(
    mut settings: Settings,
    inputs: &[Input],
    former: usize,
) -> Result<(Settings, Vec<Source>, Vec<String>)> {
    let mut readings = read_all(&settings, inputs)?;
    let stated = || own_currency(readings.iter().flatten().map(|reading| &reading.records));
    if let Some(currency) = (settings.currency == Currency::UNSTATED).then(stated).flatten() {
        settings.currency = currency;
        readings = read_all(&settings, inputs)?;
    }
    let (mut problems, mut notices, mut sources) = (Vec::new(), Vec::new(), Vec::new());
    for (at, (input, reading)) in inputs.iter().zip(readings).enumerate() {
        let records = match reading {
            Ok(read) => {
                notices.extend(read.unproved.iter().take(3).map(notice));
                read.records
            }
            Err(_) if at < former => Records::default(),
            // Notes are evidence that a close can do without.
            Err(found) if matches!(input.part, Part::Memos | Part::Contracts) => {
                notices.extend(found.first().map(|problem| format!("Not read: {}", notice(problem))));
                Records::default()
            }
            Err(found) => {
                problems.extend(found);
                continue;
            }
        };
        sources.push(Source::new(&input.file.path, input.part, records));
    }
    if problems.is_empty() { Ok((settings, sources, notices)) } else { Err(problems.into()) }
}

/// With no currency set, the company's is the one that its statements name, or else that of most bills and payments,
/// leaving aside those that have a rate.
fn own_currency<'a>(files: impl Iterator<Item = &'a Records> + Clone) -> Option<Currency> {
    let is_stated = |currency: &Currency| *currency != Currency::UNSTATED;
    let of_documents = || {
        let mut counts = BTreeMap::<Currency, usize>::new();
        let amounts =
            |it: &'a Records| it.bills.iter().map(|it| it.amount).chain(it.payments.iter().map(|it| it.amount));
        files.clone().flat_map(amounts).for_each(|amount| *counts.entry(amount.currency()).or_default() += 1);
        files.clone().flat_map(|it| &it.rates).for_each(|rate| _ = counts.remove(&rate.currency));
        let all: usize = counts.values().sum();
        counts.into_iter().find(|(_, count)| count * 2 > all).map(|(currency, _)| currency).filter(is_stated)
    };
    files.clone().flat_map(|it| &it.statements).map(|it| it.currency).find(is_stated).or_else(of_documents)
}

fn notice(problem: &Problem) -> String {
    let line = problem.line.map(|line| format!(":{line}")).unwrap_or_default();
    format!("{}{line}: {}.", problem.file, problem.message)
}

#[derive(Default)]
struct Read {
    records: Records,
    /// Proofs that fail without making the file unfit.
    unproved: Vec<Problem>,
}

fn read_all(settings: &Settings, inputs: &[Input]) -> Result<Vec<std::result::Result<Read, Vec<Problem>>>> {
    let parts = Parts::new(settings)?;
    let request = |at: usize| {
        let Input { file, part, layout } = &inputs[at];
        let currency = parts.currency(settings, &file.path, *part);
        read::Request { name: &file.path, file: at as u32, part: Some(*part), currency, layout }
    };
    let slack: Vec<usize> = (0..inputs.len()).filter(|at| inputs[*at].part == Part::Slack).collect();
    let read = |at: usize| match inputs[at].part {
        // An export is read as a whole, since one file holds the names for the others.
        Part::Slack if at == slack[0] => {
            let files: Vec<_> = slack.iter().map(|at| (request(*at), inputs[*at].file.bytes.as_slice())).collect();
            Ok(Read { records: Records { notes: read::slack(&files)?, ..Records::default() }, unproved: Vec::new() })
        }
        Part::Slack => Ok(Read::default()),
        _ => match read::read(&inputs[at].file.bytes, &request(at))? {
            reading if reading.unfit.is_empty() => Ok(Read { records: reading.records, unproved: reading.problems }),
            reading => Err(reading.unfit),
        },
    };
    Ok((0..inputs.len()).into_par_iter().map(read).collect())
}
