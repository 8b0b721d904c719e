//! A company's books: every file's rows, each once, under unique names.

use std::ops::Range;

use books::{
    Account, BankLine, BillLine, BroughtForward, Currency, Date, Decimal, LedgerLine, Marker, Money, Note, OrderLine,
    Part, Payment, Rate, Receipt, Settings, Text, TrialBalanceLine, Vendor,
};
use rustc_hash::FxHashMap;

use crate::entries::Entries;

/// Rows keep their files' order, and include those dated after the month being closed.
#[derive(Default)]
pub struct Books {
    pub settings: Settings,
    /// The path and part of each file; `Origin::file` is a place in this list.
    pub files: Vec<(String, Part)>,
    pub cash_accounts: Vec<CashAccount>,
    pub bank: Vec<BankLine>,
    pub ledger: Vec<LedgerLine>,
    pub withdrawn: Vec<crate::intake::Withdrawn>,
    pub brought_forward: Vec<BroughtForward>,
    /// By code.
    pub accounts: Vec<Account>,
    pub trial_balance: Vec<TrialBalanceLine>,
    /// Oldest export first. A vendor comes again where its record changed, and its last record holds today.
    pub vendors: Vec<Vendor>,
    pub orders: Vec<OrderLine>,
    pub receipts: Vec<Receipt>,
    pub bills: Vec<BillLine>,
    pub payments: Vec<Payment>,
    /// By currency, then date.
    pub rates: Vec<Rate>,
    pub notes: Vec<Note>,
    /// What intake did that a person should hear of, such as a row that a later export changed.
    pub notices: Vec<String>,
    /// The place in `vendors` of each id's last record.
    pub(crate) vendor_places: FxHashMap<Text, usize>,
    pub(crate) entries: Entries,
    pub(crate) marked: Vec<(Marker, u32)>,
}

/// A ledger account that has bank statements.
#[derive(Clone, Debug)]
pub struct CashAccount {
    pub code: Text,
    pub currency: Currency,
    /// Its lines in `Books::bank`, oldest first.
    pub lines: Range<usize>,
    /// Its ledger lines, oldest first: each one's place, date and amount. The amount is in the company's currency where
    /// the line gives none in the account's.
    pub(crate) booked: Vec<Booking>,
    /// The first day that a statement says it covers.
    pub opens: Option<Date>,
    /// The last such day.
    pub closes: Option<Date>,
    /// Every balance that the bank states, in order.
    pub balances: Vec<StatedBalance>,
    /// Lines that one statement has and a newer one of the same days does not. They do not count.
    pub disputed: Vec<BankLine>,
}

pub(crate) type Booking = (u32, Date, Money);

#[derive(Clone, Copy, Debug)]
pub struct StatedBalance {
    /// How many of the account's lines come before it.
    pub after: usize,
    pub date: Date,
    pub amount: Money,
    pub origin: books::Origin,
}

impl Books {
    /// How old a rate may be and still count as the day's rate; it spans weekends and holidays.
    const RATE_AGE_DAYS: i32 = 7;

    pub fn currency(&self) -> Currency {
        self.settings.currency
    }

    /// A figure from the settings, in the company's currency.
    pub fn money(&self, amount: Decimal) -> Money {
        Money::rounded(amount, self.currency())
    }

    /// Whether the folder holds a file of this part, even an empty one.
    pub fn has(&self, part: Part) -> bool {
        self.files.iter().any(|(_, held)| *held == part)
    }

    pub fn account(&self, code: &str) -> Option<&Account> {
        self.accounts
            .binary_search_by(|account| account.code.bytes().cmp(code.bytes()))
            .ok()
            .map(|at| &self.accounts[at])
    }

    /// The vendor list's name for `party` if that is a vendor's id, and else `party` itself.
    pub(crate) fn vendor_name<'a>(&'a self, party: &'a Text) -> &'a Text {
        let listed = self.vendor_places.get(party).map(|&at| &self.vendors[at].name);
        listed.filter(|name| !name.is_empty()).unwrap_or(party)
    }

    /// Whose bill it is. The name is not written into the row, whose fingerprint must not depend on the vendor list.
    pub fn vendor_of<'a>(&'a self, line: &'a BillLine) -> &'a Text {
        self.vendor_name(if line.vendor.is_empty() { &line.vendor_id } else { &line.vendor })
    }

    /// Whether the account has statements.
    pub(crate) fn is_cash(&self, code: &str) -> bool {
        self.cash_accounts.iter().any(|account| account.code == code)
    }

    /// Whether an entry may use this account: the chart lists it or, with no chart, nothing says otherwise.
    pub fn allows_account(&self, code: &str) -> bool {
        !code.is_empty() && (self.accounts.is_empty() || self.account(code).is_some())
    }

    /// `6900 Bank Charges`, or the code alone.
    pub fn account_title(&self, code: &str) -> String {
        match self.account(code) {
            Some(account) if !account.name.is_empty() && account.name != code => format!("{code} {}", account.name),
            _ => code.to_owned(),
        }
    }

    /// The latest rate on or shortly before `day`; 1 for the company's own currency.
    pub fn rate(&self, currency: Currency, day: Date) -> Option<Decimal> {
        if currency == self.currency() {
            return Some(Decimal::ONE);
        }
        self.rate_place(currency, day).map(|at| self.rates[at].rate)
    }

    /// The place in `rates` of the rate that converts `currency` on `day`.
    pub(crate) fn rate_place(&self, currency: Currency, day: Date) -> Option<usize> {
        let at = self.rates.partition_point(|rate| (rate.currency, rate.date) <= (currency, day)).checked_sub(1)?;
        let is_fresh = books::day_number(day) - books::day_number(self.rates[at].date) <= Self::RATE_AGE_DAYS;
        (self.rates[at].currency == currency && currency != self.currency() && is_fresh).then_some(at)
    }

    /// `amount` in the company's currency at the rate of `day`.
    pub fn in_own_currency(&self, amount: Money, day: Date) -> Option<Money> {
        if amount.currency() == self.currency() {
            return Some(amount);
        }
        Some(amount.converted(self.rate(amount.currency(), day)?, self.currency()))
    }

    /// A ledger line's amount in its cash account's currency. A revaluation moves none of a foreign one.
    #[inline]
    pub fn amount_in(&self, line: &LedgerLine, account: &CashAccount) -> Option<Money> {
        [Some(&line.amount), line.foreign.as_deref()]
            .into_iter()
            .flatten()
            .find(|it| it.currency() == account.currency)
            .copied()
    }

    /// An entry line that moves `amount` through a cash account, at the rate of `day` if the account is foreign.
    pub fn cash_line(&self, account: &str, amount: Money, day: Date) -> Result<books::EntryLine, String> {
        let no_rate = || format!("Add the rate of {} on {day} to `rates` for a draft.", amount.currency());
        let own = self.in_own_currency(amount, day).ok_or_else(no_rate)?;
        let foreign = (amount.currency() != self.currency()).then_some(amount);
        Ok(books::EntryLine { foreign, ..books::EntryLine::new(account, own) })
    }

    /// The places in `ledger` of each journal entry's lines.
    pub fn entries(&self) -> impl Iterator<Item = &[u32]> {
        self.entries.all()
    }

    pub fn par_entries(&self) -> impl rayon::iter::ParallelIterator<Item = &[u32]> {
        self.entries.par_all()
    }

    /// The places of all lines in the same entry as ledger line `line`, itself included.
    pub fn entry_of(&self, line: u32) -> &[u32] {
        self.entries.holding(line)
    }

    /// The ledger lines that tieout drafted, by marker.
    pub fn marked_lines(&self) -> &[(Marker, u32)] {
        &self.marked
    }

    /// The lines of the entry that carries `marker`; none until it is seen in the ledger.
    pub fn lines_marked(&self, marker: Marker) -> impl Iterator<Item = &LedgerLine> {
        self.places_marked(marker).map(|line| &self.ledger[line as usize])
    }

    /// Their places in `ledger`.
    pub(crate) fn places_marked(&self, marker: Marker) -> impl Iterator<Item = u32> {
        let marked = self.marked_lines();
        let from = marked[marked.partition_point(|(seen, _)| *seen < marker)..].iter();
        from.take_while(move |(seen, _)| *seen == marker).map(|&(_, line)| line)
    }
}
