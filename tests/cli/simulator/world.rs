//! The bank and the ledger system outside tieout: what is true, and the exports that tell of it.

use std::collections::{BTreeMap, BTreeSet};

use books::{Date, Decimal, EntryLine, LedgerLine, Marker, Money, Period, Text, format_text};
use fastrand::Rng;

use crate::folder::{Folder, table};

pub struct World {
    pub folder: Folder,
    pub company: demo::Company,
    pub month: Period,
    pub ledger: Vec<LedgerLine>,
    /// The ledger exports in the folder, each with its places in `ledger`.
    exports: Vec<(String, Vec<usize>)>,
    extra_statements: Vec<String>,
    serial: usize,
}

impl World {
    pub fn new(company: demo::Company) -> Self {
        let (folder, month) = (Folder::new(), company.plan.first.plus(-1));
        let (ledger, exports, extra_statements) = Default::default();
        let mut world = Self { folder, company, month, ledger, exports, extra_statements, serial: 0 };
        world.next_month();
        world
    }

    pub fn next_month(&mut self) {
        let (month, is_first) = (self.month.plus(1), self.ledger.is_empty());
        self.month = month;
        let is_kept_here = |path: &str| path.starts_with("ledger/") || path.starts_with("trial-balance/");
        for (path, bytes) in self.company.files_through(month).iter().filter(|(path, _)| !is_kept_here(path)) {
            self.folder.write(path, bytes);
        }
        let is_new = |line: &&LedgerLine| month.contains(line.date) || is_first && line.date < month.first_day();
        self.post(self.company.records.ledger.iter().filter(is_new).cloned().collect());
    }

    /// Each bank row and cash ledger row up to `end`: its account, date and how far it puts the bank above the ledger.
    pub fn cash_rows(&self, end: Date) -> BTreeMap<Text, (Text, Date, Decimal)> {
        let mut rows = BTreeMap::new();
        for (bank, statement) in self.company.bank_accounts.iter().zip(&self.company.records.statements) {
            let banked = statement.lines.iter().map(|it| (&it.id, it.date, it.amount));
            let booked = self.ledger.iter().filter(|it| it.account == bank.account);
            let lines = banked.chain(booked.map(|it| (&it.id, it.date, -it.amount))).filter(|it| it.1 <= end);
            rows.extend(lines.map(|(id, date, gap)| (id.clone(), (bank.account.clone(), date, gap.decimal()))));
        }
        rows
    }

    pub fn bank_balance(&self, account: &str, end: Date) -> Option<Money> {
        let place = self.company.bank_accounts.iter().position(|bank| bank.account == account)?;
        self.company.records.statements[place].lines.iter().rfind(|line| line.date <= end)?.balance
    }

    pub fn ledger_balance(&self, account: &str, end: Date) -> Money {
        let lines = self.ledger.iter().filter(|line| line.account == account && line.date <= end);
        Money::total(self.company.currency, lines.map(|line| line.amount))
    }

    pub fn markers(&self) -> BTreeSet<Marker> {
        self.ledger.iter().filter_map(LedgerLine::marker).collect()
    }

    /// Imports a file of tieout's, less the entries that are there. Each keeps its marker in one field only.
    pub fn book(&mut self, exported: &[LedgerLine], random: &mut Rng) {
        let (held, mut lines) = (self.markers(), Vec::new());
        for entry in exported.chunk_by(|a, b| a.entry == b.entry).filter(|it| !held.contains(&it[0].marker().unwrap()))
        {
            let (kept, number) = (random.u8(..3), self.name("J"));
            for line in entry {
                lines.push(LedgerLine {
                    id: self.name("N"),
                    entry: if kept == 0 { line.entry.clone() } else { number.clone() },
                    reference: if kept == 1 { line.reference.clone() } else { Text::default() },
                    memo: if kept == 2 { line.memo.clone() } else { "Imported".into() },
                    ..line.clone()
                });
            }
        }
        self.post(lines);
    }

    pub fn key_by_hand(&mut self, lines: &[EntryLine], memo: &str) {
        let (entry, date) = (self.name("J"), self.month.last_day());
        let line = |line: &EntryLine| {
            let (id, entry, account) = (self.name("N"), entry.clone(), line.account.clone());
            LedgerLine { id, entry, date, account, amount: line.amount, memo: memo.into(), ..LedgerLine::default() }
        };
        let lines = lines.iter().map(line).collect();
        self.post(lines);
    }

    /// Changes the memo, or both amounts, of the entry that holds `id`. The old exports are written anew, or stay
    /// beside a newer one.
    pub fn correct(&mut self, id: &str, random: &mut Rng) {
        let Some(line) = self.ledger.iter().find(|line| line.id == id && line.marker().is_none()).cloned() else {
            return;
        };
        let mut entry: Vec<_> = self.ledger.iter_mut().filter(|it| it.entry == line.entry).collect();
        if entry.len() == 2 && random.bool() {
            let more = random.i128(1..3000);
            entry
                .iter_mut()
                .for_each(|it| it.amount += Money::from_minor(more * it.amount.minor().signum(), it.amount.currency()));
        } else {
            entry.iter_mut().for_each(|it| it.memo.push_str(" (checked)"));
        }
        if random.bool() {
            self.exports.iter().for_each(|(path, places)| self.write_ledger(path, places));
            self.write_trial_balances();
        } else {
            self.export_where(|it| it.date >= line.date.first_of_month());
        }
    }

    pub fn overlap_ledger(&mut self, random: &mut Rng) {
        let mut days = [(); 2].map(|()| random.choice(&self.ledger).unwrap().date);
        days.sort();
        self.export_where(|line| (days[0]..=days[1]).contains(&line.date));
    }

    /// Adds a statement that repeats any run of an account's lines, or takes such a one away again.
    pub fn overlap_bank(&mut self, random: &mut Rng) {
        if let Some(path) = self.extra_statements.pop_if(|_| random.u8(..3) == 0) {
            return std::fs::remove_file(self.folder.path(&path)).unwrap();
        }
        let place = random.usize(..self.company.bank_accounts.len());
        let path = format!("bank/{1}-{0}.csv", self.name("again"), self.company.bank_accounts[place].name);
        let lines = &self.company.records.statements[place].lines;
        let lines = &lines[..lines.partition_point(|line| line.date <= self.month.last_day())];
        if !lines.is_empty() {
            let from = random.usize(..lines.len());
            let rows = lines[from..=random.usize(from..lines.len())].iter().map(|it| {
                let (amount, balance) = (it.amount.plain(), it.balance.unwrap().plain());
                [it.id.clone(), format_text!("{}", it.date), it.description.clone(), amount, balance]
            });
            self.folder.write(&path, table("id,date,description,amount,balance", rows));
            self.extra_statements.push(path);
        }
    }

    fn post(&mut self, lines: Vec<LedgerLine>) {
        let ids: BTreeSet<_> = lines.iter().map(|line| line.id.clone()).collect();
        self.ledger.extend(lines);
        self.export_where(|line| ids.contains(&line.id));
    }

    fn export_where(&mut self, holds: impl Fn(&LedgerLine) -> bool) {
        let places: Vec<_> = (0..self.ledger.len()).filter(|at| holds(&self.ledger[*at])).collect();
        if !places.is_empty() {
            let path = format!("ledger/{}.csv", self.name("export"));
            self.write_ledger(&path, &places);
            self.exports.push((path, places));
        }
        self.write_trial_balances();
    }

    fn write_ledger(&self, path: &str, places: &[usize]) {
        let rows = places.iter().map(|at| self.ledger[*at].clone()).map(|it| {
            let (day, [debit, credit]) = (format_text!("{}", it.date), sides(it.amount));
            [it.id, it.entry, day, it.account, debit, credit, it.party, it.reference, it.memo, it.department]
        });
        self.folder.write(path, table("id,entry,date,account,debit,credit,party,reference,memo,department", rows));
    }

    fn write_trial_balances(&self) {
        for month in self.company.plan.first.through(self.month) {
            let rows = self.company.records.accounts.iter().map(|account| {
                let [debit, credit] = sides(self.ledger_balance(&account.code, month.last_day()));
                [account.code.clone(), debit, credit]
            });
            self.folder.write(&format!("trial-balance/{month}.csv"), table("account,debit,credit", rows));
        }
    }

    fn name(&mut self, prefix: &str) -> Text {
        self.serial += 1;
        format_text!("{prefix}{:05}x", self.serial)
    }
}

fn sides(amount: Money) -> [Text; 2] {
    if amount.is_negative() { [Text::default(), amount.abs().plain()] } else { [amount.plain(), Text::default()] }
}
