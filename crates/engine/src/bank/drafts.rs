//! Turns an exception into a finding with its draft entry.

use books::event::Signature;
use books::{Entry, EntryLine, LedgerLine, Money, Text};

use super::CONTROL;
use super::exceptions::Exception;
use super::line::Line;
use super::pool::{At, Pool};
use super::vocabulary::Class;
use crate::finding::{BankFacts, Candidate, Gaps};
use crate::{Finding, Standing};

/// How many lines on each side of a cash line are read to find the other side of a long entry.
const ENTRY_REACH: usize = 32;

/// What takes the other side of the cash line.
#[derive(Clone, Copy)]
pub enum Offset {
    None,
    Role(Role),
    /// The account that this ledger line's entry used.
    Original(At),
    /// Each of the exception's lines is reversed.
    Originals,
}

#[derive(Clone, Copy)]
pub enum Role {
    BankFees,
    Interest,
    Rounding,
    Suspense,
    Receivables,
}

/// Why no draft could be made.
type Lacking = String;

impl<'a> Pool<'a> {
    pub fn finding(&self, exception: &Exception) -> Finding {
        let lines = &exception.lines;
        let gaps = self.gaps(lines);
        let first = self.line(lines[0]);
        let amount = match gaps.as_slice() {
            [(_, gap)] if !gap.is_zero() => *gap,
            _ => first.amount,
        };
        let candidates =
            exception.candidates.iter().map(|(lines, why)| Candidate { lines: self.records(lines), why: why.clone() });
        let mut finding = Finding {
            records: self.records(lines),
            supporting: self.records(&exception.supporting),
            explanation: exception.explanation.clone(),
            remedy: exception.remedy.to_string(),
            standing: exception.standing.clone(),
            ..Finding::with_id(exception.id, &CONTROL, exception.kind, first.date, amount)
        };
        if exception.standing != Standing::Timing {
            match self.draft(exception, &gaps) {
                Ok(entry) => finding.entries.extend(entry),
                Err(lacking) => (finding.standing, finding.remedy) = (Standing::Incomplete, lacking),
            }
        }
        if finding.standing == Standing::Proved
            && !finding.entries.is_empty()
            && self.books.settings.accounts.rounding.is_none()
        {
            finding.standing = Standing::Drafted; // its account is only a suggestion
        }
        let signature = (finding.standing != Standing::Doubtful && first.is_bank() && gaps.len() == 1)
            .then(|| self.signature(lines[0], gaps[0].1));
        let facts = BankFacts { gaps, is_timing: exception.is_timing(), candidates: candidates.collect(), signature };
        Finding { bank: Some(Box::new(facts)), ..finding }
    }

    /// For each account among `lines`, how far they put the bank above the ledger.
    pub fn gaps(&self, lines: &[At]) -> Gaps {
        let mut gaps = Gaps::new();
        for line in lines.iter().map(|at| self.line(*at)) {
            let code = &self.books.cash_accounts[line.account as usize].code;
            match gaps.iter_mut().find(|(account, _)| account == code) {
                Some((_, gap)) => *gap += line.gap(),
                None => gaps.push((code.clone(), line.gap())),
            }
        }
        gaps
    }

    fn signature(&self, at: At, gap: Money) -> Signature {
        let line = self.line(at);
        let party = line.named.parties().first().filter(|_| self.is_certain(&line.named));
        let words = line.words(self.books);
        // A bank spells a party's name in many ways, and the party stands for them all.
        let pattern = words.only(|at| party.is_none() || !matches!(words.class(at), Class::Name | Class::Legal));
        Signature {
            cash_account: self.books.cash_accounts[line.account as usize].code.clone(),
            pattern: pattern.joined().into(),
            party: party.map(|party| self.directory.party(*party).title.clone()).unwrap_or_default(),
            money_in: gap.is_positive(),
        }
    }

    fn draft(&self, exception: &Exception, gaps: &[(Text, Money)]) -> Result<Option<Entry>, Lacking> {
        let date = self.line(exception.lines[0]).date;
        let cash = gaps
            .iter()
            .filter(|(_, gap)| !gap.is_zero())
            .map(|(account, gap)| self.books.cash_line(account, *gap, date));
        let mut lines = cash.collect::<Result<Vec<_>, _>>()?;
        let Some(moved) = lines.first().map(|line| line.amount) else { return Ok(None) };
        match exception.offset {
            Offset::None => {}
            Offset::Role(role) => lines.push(EntryLine::new(&self.role_account(role)?, -moved)),
            Offset::Original(at) => lines.extend(self.like_the_original(at, moved)?),
            Offset::Originals if lines[0].foreign.is_some() => {
                lines.extend(self.like_the_original(exception.lines[0], moved)?)
            }
            Offset::Originals => {
                for at in &exception.lines {
                    lines.extend(self.like_the_original(*at, self.line(*at).gap())?);
                }
            }
        }
        if let Some(unknown) = lines.iter().find(|line| !self.books.allows_account(&line.account)) {
            return Err(format!("Account {} is not in the chart. Approve with another account.", unknown.account));
        }
        lines.sort_by_key(|line| line.amount.is_negative());
        Ok(Some(Entry { period: self.period, lines }))
    }

    /// With no chart of accounts there is nothing to check against, so a plain name stands in.
    fn role_account(&self, role: Role) -> Result<Text, Lacking> {
        let roles = &self.books.settings.accounts;
        let (account, key, name) = match role {
            Role::BankFees => (&roles.bank_fees, "bank_fees", "Bank charges"),
            Role::Interest => (&roles.interest, "interest", "Interest income"),
            Role::Rounding => (&roles.rounding, "rounding", "Rounding"),
            Role::Suspense => (&roles.suspense, "suspense", "Suspense"),
            Role::Receivables => (&roles.receivables, "receivables", "Accounts receivable"),
        };
        let lacking =
            || format!("Set `{key}` under [accounts] in tieout.toml for a draft, or approve with an account.");
        account.clone().or_else(|| self.books.accounts.is_empty().then(|| name.into())).ok_or_else(lacking)
    }

    /// The lines that balance `moved` in the accounts of the original entry. Undoing it, once or twice over, keeps its split.
    fn like_the_original(&self, at: At, moved: Money) -> Result<Vec<EntryLine>, Lacking> {
        let booked = self.books.ledger[self.line(at).row as usize].amount;
        let others = self.other_side(self.line(at));
        let is_whole = Money::total(booked.currency(), others.iter().map(|line| line.amount)) == -booked;
        let like = |line: &LedgerLine, amount| EntryLine {
            department: line.department.clone(),
            ..EntryLine::new(&line.account, amount)
        };
        // Another bank account answers to its own statement. If it has the same fault, its own item clears suspense.
        Ok(match others.first().filter(|_| !others.iter().any(|line| self.books.is_cash(&line.account))) {
            None => vec![EntryLine::new(&self.role_account(Role::Suspense)?, -moved)],
            Some(_) if is_whole && moved == -booked => others.iter().map(|it| like(it, -it.amount)).collect(),
            Some(_) if is_whole && moved == -booked - booked => {
                others.iter().map(|it| like(it, -it.amount - it.amount)).collect()
            }
            Some(main) => vec![like(main, -moved)],
        })
    }

    /// The lines on the other side of a ledger line's entry, the main one first.
    fn other_side(&self, line: &Line) -> Vec<&'a LedgerLine> {
        let (books, row) = (self.books, line.row);
        let (cash, entry) = (&books.ledger[row as usize], books.entry_of(row));
        let place = entry.partition_point(|it| *it < row);
        let near = entry[place.saturating_sub(ENTRY_REACH)..(place + ENTRY_REACH).min(entry.len())].iter();
        let mut others: Vec<_> =
            near.map(|it| &books.ledger[*it as usize]).filter(|it| it.account != cash.account).collect();
        let exact =
            others.iter().filter(|line| line.amount == -cash.amount).min_by_key(|line| line.party != cash.party);
        if let Some(exact) = exact.filter(|_| entry.len() > others.len() + 1) {
            return vec![*exact];
        }
        others.sort_by_key(|line| (line.amount.minor() * cash.amount.minor().signum(), &line.account));
        others
    }

    pub fn other_account(&self, line: &Line) -> Option<&'a Text> {
        self.other_side(line).first().map(|line| &line.account)
    }

    /// Whether the ledger lines among these go both ways, as sales and their fees do.
    pub fn has_deductions(&self, lines: &[At]) -> bool {
        let ledger = lines.iter().map(|at| self.line(*at)).filter(|line| !line.is_bank());
        ledger.clone().any(|line| line.amount.is_positive())
            && ledger.clone().any(|line| line.amount.is_negative() && line.nature.is_the_banks_own())
    }
}
