//! Two files, no settings, nothing stored.

use std::path::Path;

use books::settings::{BankAccount, Layout};
use books::{Currency, Part, Period, Problem, Settings, Statement};
use engine::{Analysis, Books, Close, Context, Decisions};

use crate::load::{self, Input};
use crate::{File, Progress, Result};

pub struct Reconciled {
    books: Books,
    decisions: Decisions,
    analysis: Analysis,
}

impl Reconciled {
    pub fn result(&self) -> Close<'_> {
        Close::new(&self.books, &self.decisions, &self.analysis)
    }
}

/// Reconciles up to the end of the statement's last month.
pub fn reconcile(
    bank: &Path,
    ledger: &Path,
    account: Option<&str>,
    currency: Currency,
    layout: &Layout,
    progress: Progress,
) -> Result<Reconciled> {
    progress("Reading the files");
    // Inside the pool, each parallel step starts without waking a thread first.
    rayon::scope(|_| {
        let (bank, ledger) = rayon::join(|| File::at(bank), || File::at(ledger));
        let (books, period) = read_books(bank?, ledger?, account, currency, layout)?;
        progress("Matching");
        let decisions = Decisions::default();
        let analysis = engine::analyse_bank(Context { books: &books, decisions: &decisions, period });
        Ok(Reconciled { books, decisions, analysis })
    })
}

fn read_books(
    bank: File,
    ledger: File,
    account: Option<&str>,
    currency: Currency,
    layout: &Layout,
) -> Result<(Books, Period)> {
    let bank_accounts = account.map(|account| BankAccount { account: account.into(), ..BankAccount::default() });
    let settings = Settings { currency, bank: Vec::from_iter(bank_accounts), ..Settings::default() };
    let inputs =
        [(&bank, Part::Bank), (&ledger, Part::Ledger)].map(|(file, part)| Input { file, part, layout: layout.clone() });
    let (mut settings, mut sources, notices) = load::sources(settings, &inputs, 0)?;
    refuse_a_ledger(&bank, &sources[0].records.statements, layout)?;
    load::name_cash_book(&mut settings, &mut sources);
    let lines = &sources[1].records.ledger;
    if let Some(account) =
        account.filter(|account| !lines.is_empty() && lines.iter().all(|line| line.account != *account))
    {
        let remedy = "give the cash account as the ledger writes it, or leave it out";
        return Err(Problem::new(&ledger.path, "no line of the ledger is in this account", remedy)
            .found(account)
            .hint("--account CODE")
            .into());
    }
    let (books, _) = load::assemble(settings, sources, notices)?;
    let Some(last) = books.cash_accounts.iter().filter_map(|it| Some(books.bank[it.lines.clone()].last()?.date)).max()
    else {
        return Err(Problem::new(&bank.path, "the statement has no lines", "export a period that has some").into());
    };
    Ok((books, Period::of(last)))
}

/// A ledger's table also reads as statements, one for each account, and these add up to nothing.
fn refuse_a_ledger(bank: &File, statements: &[Statement], layout: &Layout) -> Result<()> {
    let net = || statements.iter().flat_map(|it| &it.lines).map(|line| line.amount.minor()).sum::<i128>();
    let request = read::Request { name: &bank.path, file: 0, part: None, currency: Currency::UNSTATED, layout };
    if statements.len() > 1
        && net() == 0
        && read::read(&bank.bytes, &request).is_ok_and(|reading| reading.part == Part::Ledger)
    {
        let remedy = "give the statement first, then the ledger";
        return Err(Problem::new(&bank.path, "this is a ledger, not a statement", remedy).into());
    }
    Ok(())
}
