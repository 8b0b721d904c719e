//! What two lines say for or against being one payment, amounts and dates aside.

use super::likeness::{Grade, best_grade};
use super::line::{Line, Nature};
use super::named::{Named, PartyId};
use super::pool::{NEAR, Pool};
use super::text::Words;
use super::vocabulary::Class;
use crate::coding::words::month_number;

/// Cheque numbers this close to one that the bank has paid are taken to be from the same book.
const CHEQUE_BOOK: u64 = 500;

/// How far into a memo a name may begin.
const MEMO_WORDS: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// The payee or the cheque number differs, or a person said no.
    Contradicted,
    /// Nothing settles it either way, so a person must.
    Likely,
    /// One of them names nobody, and nothing disagrees.
    Silent,
    /// They name the same party, or both are the bank's own charge or interest.
    Named,
    Referenced,
}

/// How much a shared reference proves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shared {
    Nothing,
    /// The same few digits, which two unrelated lines can have.
    Digits,
    Reference,
    Cheque,
}

pub fn shared(bank: &Line, ledger: &Line) -> Shared {
    if bank.number.is_some() && bank.number == ledger.number {
        return Shared::Cheque;
    }
    let pairs = bank.references.iter().flat_map(|a| ledger.references.iter().map(move |b| (a, b)));
    let proofs = pairs.filter(|(a, b)| a.core == b.core).map(|(a, b)| match (a.prefix(), b.prefix()) {
        (x, y) if x == y && x != 0 || a.length >= 8 || !a.numeric && a.length >= 6 => Shared::Reference,
        (0, y) if y != 0 && y == a.letters => Shared::Reference,
        (0, _) | (_, 0) if a.length >= 3 && !(1990..2100).contains(&a.core) => Shared::Digits,
        _ => Shared::Nothing,
    });
    proofs.max().unwrap_or(Shared::Nothing)
}

/// Whether they cite different documents of one series.
fn cite_different_documents(bank: &Line, ledger: &Line) -> bool {
    let own = ledger.own_reference().filter(|(_, prefix)| *prefix != 0);
    own.is_some_and(|(_, prefix)| bank.references.iter().any(|cited| cited.prefix() == prefix))
}

impl Pool<'_> {
    pub fn fit(&self, bank: &Line, ledger: &Line) -> Fit {
        if self.is_declined(bank, ledger) || bank.number.zip(ledger.number).is_some_and(|(a, b)| a != b) {
            return Fit::Contradicted;
        }
        let names = self.fit_of_names(bank, ledger);
        let names_another = names == Fit::Contradicted && self.is_certain(&bank.named);
        match shared(bank, ledger) {
            // Anyone may settle a customer's invoice, but a payment must reach its payee.
            Shared::Digits | Shared::Reference if bank.amount == ledger.amount && bank.amount.is_positive() => {
                Fit::Referenced
            }
            // A shop's number is not a cheque's.
            Shared::Digits if names == Fit::Likely && bank.nature != Nature::Cheque && self.is_cheque(ledger) => names,
            Shared::Cheque | Shared::Reference if names_another => Fit::Likely,
            Shared::Cheque | Shared::Reference => Fit::Referenced,
            Shared::Digits if names > Fit::Contradicted => Fit::Referenced,
            Shared::Digits if !names_another => Fit::Likely,
            _ if self.is_cheque(ledger) && bank.nature != Nature::Cheque => match names {
                Fit::Named if ledger.nature != Nature::Cheque => Fit::Named,
                Fit::Named | Fit::Silent => Fit::Likely,
                _ => Fit::Contradicted,
            },
            _ if names == Fit::Silent && self.cheques_astray.contains(&bank.record()) => Fit::Likely,
            _ if names == Fit::Named && self.are_for_other_months(bank, ledger) => Fit::Likely,
            _ if cite_different_documents(bank, ledger) => names.min(Fit::Likely),
            _ => names,
        }
    }

    pub fn fit_of_names(&self, bank: &Line, ledger: &Line) -> Fit {
        if let Some(party) = bank.named.shared_with(&ledger.named) {
            return if self.directory.is_numbered_otherwise(party, &bank.references) {
                Fit::Likely
            } else {
                Fit::Named
            };
        }
        if self.is_banks_own(bank) {
            return self.fit_of_charge(bank, ledger);
        }
        let memo_names_it = || self.memo_grade(bank, ledger) >= Some(Grade::Abbreviated);
        if bank.stem != 0
            && ledger.stem != 0
            && self.books.ledger[ledger.row as usize].party.is_empty()
            && memo_names_it()
        {
            return Fit::Named;
        }
        let bank_is_certain = self.names_somebody(bank);
        match (&bank.named, &ledger.named) {
            (Named::Nobody, _) | (_, Named::Nobody) => Fit::Silent,
            (_, Named::Several) if bank_is_certain => Fit::Contradicted,
            (_, Named::Several) if self.may_name_somebody(bank) && ledger.has_own_reference => Fit::Likely,
            (_, Named::Several) if self.may_name_somebody(bank) => Fit::Contradicted,
            (_, Named::Several) if bank.says_batch || ledger.has_own_reference => Fit::Silent,
            (_, Named::Several) => Fit::Likely,
            // Cheques are paid in without their drawers' names, so the words are a branch's or the bank's.
            _ if bank.says_batch && ledger.says_batch && !self.may_name_somebody(bank) => Fit::Silent,
            (Named::Several, named) if self.is_certain(named) => Fit::Likely,
            (Named::Several, _) => Fit::Silent,
            _ if self.are_plainly_different(&bank.named, &ledger.named) => Fit::Contradicted,
            _ => {
                let words = self.words(bank);
                let names = ledger.named.parties().iter().map(|party| &self.directory.party(*party).words);
                let grade = names.filter_map(|name| best_grade(&words, name)).max();
                match (grade, self.is_certain(&bank.named), self.is_certain(&ledger.named)) {
                    (Some(Grade::Whole | Grade::Abbreviated), false, _) => Fit::Named,
                    (Some(Grade::Whole), true, _) => Fit::Likely,
                    (Some(_), false, true) => Fit::Likely,
                    // Where the ledger has a column for parties, a memo without one names nobody.
                    (_, _, false) if self.ledger_has_parties => Fit::Silent,
                    (_, _, true) if bank_is_certain => Fit::Contradicted,
                    _ => Fit::Likely,
                }
            }
        }
    }

    /// Whether they lie far apart, and the memo names a month that the bank line is not for: by its own words, or by
    /// coming before it.
    fn are_for_other_months(&self, bank: &Line, ledger: &Line) -> bool {
        if NEAR.contains(&(bank.day - ledger.day)) {
            return false;
        }
        let months = |line: &Line| {
            line.words(self.books).joined().to_lowercase().split(' ').filter_map(month_number).collect::<Vec<_>>()
        };
        match (months(bank), months(ledger)) {
            (_, booked) if booked.is_empty() => false,
            (paid, booked) if paid.is_empty() => {
                bank.date < ledger.date.first_of_month() && booked == [ledger.date.month()]
            }
            (paid, booked) => paid.iter().all(|month| !booked.contains(month)),
        }
    }

    /// For a bank line that is a charge or interest.
    fn fit_of_charge(&self, bank: &Line, ledger: &Line) -> Fit {
        let by_account = self.nature_by_account(ledger);
        let accounts_tell = self.books.settings.accounts.bank_fees.is_some() && self.other_account(ledger).is_some();
        let says_so = bank.nature == ledger.nature;
        match self.is_certain(&ledger.named) {
            _ if by_account == Some(bank.nature)
                || says_so && ledger.stem == bank.stem && ledger.named == Named::Nobody =>
            {
                Fit::Named
            }
            true if self.names_a_bank(ledger) => Fit::Named,
            true if !says_so => Fit::Contradicted,
            false if says_so && !accounts_tell => Fit::Named,
            false if ledger.named == Named::Nobody && !accounts_tell => Fit::Silent,
            _ => Fit::Likely,
        }
    }

    /// How well the bank spells a name that stands somewhere in a memo: `DD taken by Elm Logistics`.
    fn memo_grade(&self, bank: &Line, ledger: &Line) -> Option<Grade> {
        let (text, memo) = (self.words(bank), ledger.words(self.books));
        let is_name = |at: usize| memo.class(at) == Class::Name;
        let starts = (0..memo.len().min(MEMO_WORDS)).filter(|at| is_name(*at) && !self.directory.is_trade(&memo, *at));
        let names = starts.map(|start| (start, memo.only(|at| at >= start && is_name(at))));
        // The last word alone is a name only if no other leads up to it.
        let whole = names.filter(|(start, name)| name.len() > 1 || (0..*start).rev().take(2).all(|at| !is_name(at)));
        whole.filter_map(|(_, name)| best_grade(&text, &name)).max()
    }

    fn words(&self, bank: &Line) -> Words {
        let mut words = bank.words(self.books);
        words.know_usual(&self.usual_words);
        words
    }

    /// Two known names that do not even begin alike, which spares spelling them out.
    fn are_plainly_different(&self, a: &Named, b: &Named) -> bool {
        let start = |party: &PartyId| self.directory.party(*party).start;
        let begin_alike = a.parties().iter().any(|one| b.parties().iter().any(|other| start(one) == start(other)));
        self.is_certain(a) && self.is_certain(b) && !begin_alike
    }

    /// Whether this is surely somebody's name, and not just unfamiliar words.
    pub fn is_certain(&self, named: &Named) -> bool {
        named.parties().iter().any(|party| self.directory.is_certain(*party))
    }

    /// A bank line with words that are neither the bank's own nor a known name.
    pub fn is_unfamiliar(&self, line: &Line) -> bool {
        line.is_bank() && line.stem != 0 && !self.is_certain(&line.named)
    }

    pub fn names_somebody(&self, line: &Line) -> bool {
        self.is_certain(&line.named) || line.named == Named::Stranger { firm: true }
    }

    /// Also true of unfamiliar words that stand where this bank puts names.
    pub fn may_name_somebody(&self, line: &Line) -> bool {
        let in_a_names_place =
            line.is_bank() && line.named != Named::Nobody && self.naming_wordings.contains(&line.wording);
        in_a_names_place || self.names_somebody(line)
    }

    /// A charge or interest of the bank's own, unlike `HALL & CO LEGAL FEES`.
    pub fn is_banks_own(&self, line: &Line) -> bool {
        line.nature.is_the_banks_own() && (!self.names_somebody(line) || self.names_a_bank(line))
    }

    /// Whether a bank line has a word that is not the bank's, nor in the name of the company or of the accounts of
    /// `beside`. It may be a payee's: `SCHOOL FEES`, `TRANSFER TO J SMITH`.
    pub fn has_strange_words(&self, bank: &Line, beside: &[&Line]) -> bool {
        let accounts =
            beside.iter().map(|it| self.books.account_title(&self.books.cash_accounts[it.account as usize].code));
        let own = Words::of(&accounts.fold(self.books.settings.company.to_string(), |all, title| all + " " + &title));
        let is_known = |word: &[u8]| word.iter().all(|letter| *letter == b'X') || own.iter().any(|it| it.0 == word);
        !self.known_charges.contains(&bank.stem) && !self.words(bank).unknown().all(is_known)
    }

    /// A ledger line is a charge or interest if that is the account on its other side.
    pub fn nature_by_account(&self, ledger: &Line) -> Option<Nature> {
        let roles = &self.books.settings.accounts;
        let natures = [(&roles.bank_fees, Nature::Fee), (&roles.interest, Nature::Interest)];
        natures
            .into_iter()
            .find(|(role, _)| role.is_some() && role.as_ref() == self.other_account(ledger))
            .map(|it| it.1)
    }

    pub fn names_a_bank(&self, line: &Line) -> bool {
        let names = line.named.parties().iter().map(|party| &self.directory.party(*party).words);
        names
            .flat_map(|name| name.iter())
            .any(|(word, _)| word.starts_with(b"BAN") && word.len() <= 6 || word.ends_with(b"BANK"))
    }

    /// Whether a ledger line is a numbered cheque that the company wrote.
    pub fn is_cheque(&self, ledger: &Line) -> bool {
        let in_a_book = |number: u64| {
            let near = number.saturating_sub(CHEQUE_BOOK)..number + CHEQUE_BOOK;
            self.cheques_paid.range(near).next().is_some()
        };
        ledger.amount.is_negative()
            && ledger.named != Named::Several
            && ledger.number.is_some_and(|it| ledger.nature == Nature::Cheque || in_a_book(it.get()))
    }
}
