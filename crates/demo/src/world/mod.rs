//! A company while it is being made up. Scenarios post entries, put lines on statements and tell the key about them.

mod cash;
mod draw;

use std::ops::Range;

use books::{BankLine, Currency, Date, LedgerLine, Money, Records, Text, format_text};
use fastrand::Rng;
use rustc_hash::FxHashSet;

pub use cash::{Method, Payable};
pub use draw::after;

use crate::chart::{Chart, Gl};
use crate::dialect::{Phrases, fill};
use crate::names::{Names, Spelling};
use crate::style::{Style, pick};
use crate::{Document, Fault, Key, Plan};

/// Minor units of the company's currency.
pub type Cents = i64;

#[derive(Clone)]
pub struct Party {
    pub name: Text,
    /// The account that its entries usually go to.
    pub account: Gl,
}

/// What every line of an entry says.
#[derive(Clone, Default)]
pub struct Label {
    pub party: Text,
    pub reference: Text,
    pub memo: Text,
    pub department: Text,
}

impl Label {
    pub fn new(party: &str, reference: &str, memo: &str) -> Self {
        Self { party: party.into(), reference: reference.into(), memo: memo.into(), ..Self::default() }
    }
}

/// A line's place in `World::banked`. Lines get their ids at the end, in date order, so that ids give nothing away.
#[derive(Clone, Copy)]
pub struct Banked(pub usize);

/// A line's place in the ledger, likewise.
#[derive(Clone, Copy)]
pub struct Booked(pub usize);

/// A story whose lines have no ids yet.
pub struct Told {
    pub scenario: &'static str,
    pub bank: Vec<Banked>,
    pub ledger: Vec<Booked>,
    pub fault: Option<Fault>,
}

pub struct World {
    pub plan: Plan,
    pub name: Text,
    pub currency: Currency,
    pub chart: Chart,
    pub style: Style,
    /// The running scenario's own stream.
    pub rng: Rng,
    /// Scenarios add to the ledger through `post`, and to the other parts directly, in any order.
    pub records: Records,
    /// Files that are not tables.
    pub documents: Vec<Document>,
    pub key: Key,
    /// The lines of `[policy]` in `tieout.toml`.
    pub policy: Vec<String>,
    /// Each cash account with the bank's number for it.
    pub cash_accounts: Vec<(Gl, Text)>,
    pub banked: Vec<(Gl, BankLine)>,
    /// The ledger lines of each entry.
    pub entries: Vec<Range<usize>>,
    pub told: Vec<Told>,
    pub names: Names,
    scenario: &'static str,
    customers: Vec<Party>,
    suppliers: Vec<Party>,
    amounts: draw::Amounts,
    /// The party and size of each transfer so far.
    transferred: FxHashSet<(Text, Cents)>,
}

impl World {
    pub fn new(plan: &Plan) -> Self {
        let mut rng = stream(plan.seed, "company");
        let (style, mut names) = (Style::new(plan.seed, &mut rng), Names::default());
        let cash = [Gl::Operating, Gl::PayrollBank, Gl::Savings].into_iter().take(rng.u8(2..=3).into());
        let mut world = Self {
            plan: Plan { scale: plan.scale.max(1), ..plan.clone() },
            name: names.company(&mut rng, style.dialect.legal_forms),
            currency: style.dialect.currency.parse().expect("dialects name real currencies"),
            chart: Chart::new(&mut rng),
            cash_accounts: cash
                .map(|account| (account, format_text!("{}", rng.u32(10_000_000..100_000_000))))
                .collect(),
            style,
            rng,
            names,
            records: Records::default(),
            documents: Vec::new(),
            key: Key::default(),
            policy: Vec::new(),
            banked: Vec::new(),
            entries: Vec::new(),
            told: Vec::new(),
            scenario: "company",
            customers: Vec::new(),
            suppliers: Vec::new(),
            amounts: draw::Amounts::default(),
            transferred: FxHashSet::default(),
        };
        world.found();
        world
    }

    /// Gives the company its regular parties and its capital.
    fn found(&mut self) {
        self.customers = (0..self.many(28)).map(|_| self.party(Gl::Receivables)).collect();
        self.suppliers = (0..self.many(20)).map(|n| self.party(Gl::OVERHEADS[n % Gl::OVERHEADS.len()])).collect();
        let day = self.plan.first.plus(-(self.plan.history as i32)).first_day();
        let day = day.min(self.plan.first.plus(-1).last_day());
        for (account, _) in self.cash_accounts.clone() {
            let thousands = if account == Gl::Operating { self.many(1_500) as Cents } else { 40 };
            let amount = thousands * 100_000 + self.rng.i64(0..2_000_000);
            self.post(day, &Label::new("", "", "Brought forward"), &[(account, amount), (Gl::Capital, -amount)]);
        }
    }

    pub fn begin(&mut self, scenario: &'static str) {
        self.scenario = scenario;
        self.rng = stream(self.plan.seed, scenario);
    }

    pub fn scenario(&self) -> &'static str {
        self.scenario
    }

    pub fn money(&self, amount: Cents) -> Money {
        Money::from_minor(amount.into(), self.currency)
    }

    /// A party that nobody has met before.
    pub fn party(&mut self, account: Gl) -> Party {
        Party { name: self.names.company(&mut self.rng, self.style.dialect.legal_forms), account }
    }

    pub fn customer(&mut self) -> Party {
        pick(&mut self.rng, &self.customers)
    }

    /// A supplier that is paid straight from the bank, with no bill on file.
    pub fn supplier(&mut self) -> Party {
        pick(&mut self.rng, &self.suppliers)
    }

    /// Posts a balanced entry, debits positive, and gives its first line.
    pub fn post(&mut self, date: Date, label: &Label, lines: &[(Gl, Cents)]) -> Booked {
        assert_eq!(lines.iter().map(|(_, amount)| amount).sum::<Cents>(), 0, "{} must balance", self.scenario);
        let first = self.records.ledger.len();
        for &(account, amount) in lines {
            let Label { party, reference, memo, department } = label.clone();
            let (account, amount) = (self.chart.code(account), self.money(amount));
            let line = LedgerLine { date, account, amount, party, reference, memo, department, ..Default::default() };
            self.records.ledger.push(line);
        }
        self.entries.push(first..self.records.ledger.len());
        Booked(first)
    }

    /// Posts money into the operating account, or out of it when negative, and gives the cash line.
    pub fn book(&mut self, date: Date, label: &Label, amount: Cents, offset: Gl) -> Booked {
        self.amounts.note(amount);
        self.post(date, label, &[(Gl::Operating, amount), (offset, -amount)])
    }

    /// Puts a line on a statement. One dated before the first statement only moves its opening balance.
    pub fn bank_on(&mut self, account: Gl, date: Date, amount: Cents, description: Text) -> Banked {
        self.amounts.note(amount);
        self.banked.push((account, BankLine { date, description, amount: self.money(amount), ..BankLine::default() }));
        Banked(self.banked.len() - 1)
    }

    /// Puts a line on the operating account's statement, in one of the bank's `phrases`.
    pub fn bank(&mut self, date: Date, amount: Cents, phrases: Phrases, name: &str, reference: &str) -> Banked {
        let description = self.phrase(phrases, name, reference);
        self.bank_on(Gl::Operating, date, amount, description)
    }

    pub fn phrase(&mut self, phrases: &[&str], name: &str, reference: &str) -> Text {
        fill(pick(&mut self.rng, phrases), name, reference, &mut self.rng)
    }

    pub fn spell(&self, party: &Party, spelling: Spelling) -> String {
        spelling.of(&party.name, self.style.dialect.legal_forms)
    }

    /// The party's name as the bank might write it, mangled half the time.
    pub fn bank_name(&mut self, party: &Party) -> String {
        let spelling = if self.rng.bool() { Spelling::Full } else { self.pick(&Spelling::MANGLED) };
        self.spell(party, spelling)
    }

    /// Tells the key that these lines belong together. No bank line may fall in an earlier month than a ledger
    /// line or another bank line, or the story would be half told at a month's end.
    pub fn tell(&mut self, bank: &[Banked], ledger: &[Booked]) {
        self.tell_with(bank, ledger, None);
    }

    pub fn tell_with(&mut self, bank: &[Banked], ledger: &[Booked], fault: Option<Fault>) {
        self.told.push(Told { scenario: self.scenario, bank: bank.to_vec(), ledger: ledger.to_vec(), fault });
    }
}

fn stream(seed: u64, name: &str) -> Rng {
    let digest = books::sha256(format!("{seed} {name}").as_bytes());
    Rng::with_seed(u64::from_str_radix(&digest[..16], 16).expect("a digest is hex"))
}
