//! Two files, no settings, nothing stored.

use books::settings::{BankAccount, Layout};
use books::{Currency, Part, Period, Problem, Settings};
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
    bank: &File,
    ledger: &File,
    account: Option<&str>,
    currency: Currency,
    layout: &Layout,
    progress: Progress,
) -> Result<Reconciled> {
    progress("Reading the files");
    let bank_accounts = account.map(|account| BankAccount { account: account.into(), ..BankAccount::default() });
    let settings = Settings { currency, bank: Vec::from_iter(bank_accounts), ..Settings::default() };
    let inputs =
        [(bank, Part::Bank), (ledger, Part::Ledger)].map(|(file, part)| Input { file, part, layout: layout.clone() });
    let (mut settings, mut sources, notices) = load::sources(settings, &inputs, 0)?;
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
    let Some(last) = books.bank.iter().map(|line| line.date).max() else {
        return Err(Problem::new(&bank.path, "the statement has no lines", "export a period that has some").into());
    };
    progress("Matching");
    let decisions = Decisions::default();
    let analysis = engine::analyse_bank(Context { books: &books, decisions: &decisions, period: Period::of(last) });
    Ok(Reconciled { books, decisions, analysis })
}
