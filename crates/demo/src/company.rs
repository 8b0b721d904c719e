//! A finished company: its lines in date order with their ids, its balances and its key.

use std::collections::BTreeMap;

use books::{Balance, Currency, Date, Money, Origin, Period, Records, Statement, Text, TrialBalanceLine};

use crate::chart::Gl;
use crate::world::{Told, World};
use crate::{Key, Line, Plan, StatementKey, Story};

pub struct Company {
    pub plan: Plan,
    pub name: Text,
    pub currency: Currency,
    /// In the order of `records.statements`.
    pub bank_accounts: Vec<BankAccount>,
    /// Every part through the last month, in date order, with one statement for each bank account. A vendor's
    /// `origin.file` is the month of the export that shows it, from 0 for the first.
    pub records: Records,
    pub documents: Vec<Document>,
    pub key: Key,
    pub(crate) roles: Vec<(&'static str, Text)>,
    pub(crate) policy: Vec<String>,
}

pub struct BankAccount {
    /// The cash account's code.
    pub account: Text,
    /// Its statements are `bank/{name}-{month}.csv`.
    pub name: &'static str,
}

/// A file that is not a table, such as a memo.
pub struct Document {
    /// The month by whose end it exists.
    pub period: Period,
    pub path: String,
    pub text: String,
}

impl From<World> for Company {
    fn from(mut world: World) -> Self {
        number_lines(&mut world);
        let told = std::mem::take(&mut world.told);
        world.key.stories = told.into_iter().filter_map(|told| story(&world, told)).collect();
        world.records.accounts = world.chart.accounts.clone();
        put_in_order(&mut world.records, world.plan.last().last_day());
        world.records.statements = statements(&mut world);
        world.records.trial_balance = trial_balance(&world);
        let bank_account =
            |((account, _), name): (&(Gl, Text), _)| BankAccount { account: world.chart.code(*account), name };
        let mut company = Self {
            bank_accounts: world.cash_accounts.iter().zip(["main", "wages", "reserve"]).map(bank_account).collect(),
            roles: Gl::ROLES.map(|(role, account)| (role, world.chart.code(account))).into(),
            plan: world.plan,
            name: world.name,
            currency: world.currency,
            records: world.records,
            documents: world.documents,
            key: world.key,
            policy: world.policy,
        };
        company.key.statements = company.plan.periods().flat_map(|period| company.statement_keys(period)).collect();
        company
    }
}

/// Places from 0 in date order. Within a day they are scattered, so that a story's lines do not stand together.
fn by_date(dates: impl Iterator<Item = Date>) -> impl Iterator<Item = usize> {
    let scatter = |place: usize| fastrand::Rng::with_seed(place as u64).u32(..);
    let mut order: Vec<_> = dates.enumerate().map(|(place, date)| (date, scatter(place), place)).collect();
    order.sort_unstable();
    order.into_iter().map(|(.., place)| place)
}

/// Gives each line its id, and its rank in `origin.line`.
fn number_lines(world: &mut World) {
    let (ledger, style) = (&mut world.records.ledger, &mut world.style);
    let dates: Vec<_> = world.entries.iter().map(|lines| ledger[lines.start].date).collect();
    let mut rank = 0;
    for place in by_date(dates.into_iter()) {
        let entry = style.entries.next();
        for line in &mut ledger[world.entries[place].clone()] {
            rank += 1;
            (line.id, line.entry, line.origin.line) = (style.ledger_ids.next(), entry.clone(), rank);
        }
    }
    let dates: Vec<_> = world.banked.iter().map(|(_, line)| line.date).collect();
    for (rank, place) in (1..).zip(by_date(dates.into_iter())) {
        let (_, line) = &mut world.banked[place];
        (line.id, line.origin.line) = (style.bank_ids.next(), rank);
    }
}

/// The story as far as the files go, unless it was over before the first statement or starts after the last.
fn story(world: &World, told: Told) -> Option<Story> {
    let line = |id: &Text, date, amount| Line { id: id.clone(), date, amount };
    let banked = told.bank.iter().map(|place| &world.banked[place.0]);
    let booked = told.ledger.iter().map(|place| &world.records.ledger[place.0]);
    let account = banked.clone().map(|(account, _)| world.chart.code(*account)).next();
    let account = account.or_else(|| booked.clone().map(|line| line.account.clone()).next())?;
    let mut bank: Vec<_> = banked.map(|(_, found)| line(&found.id, found.date, found.amount)).collect();
    let mut ledger: Vec<_> = booked.map(|found| line(&found.id, found.date, found.amount)).collect();
    let over = bank.iter().chain(&ledger).all(|line| Period::of(line.date) < world.plan.first);
    for lines in [&mut bank, &mut ledger] {
        lines.retain(|line| Period::of(line.date) <= world.plan.last());
    }
    let shown = !over && bank.len() + ledger.len() > 0;
    shown.then_some(Story { scenario: told.scenario, account, bank, ledger, fault: told.fault })
}

fn put_in_order(records: &mut Records, end: Date) {
    fn until<T>(rows: &mut Vec<T>, end: Date, date: fn(&T) -> Date) {
        rows.retain(|row| date(row) <= end);
        rows.sort_by_cached_key(date);
    }
    records.ledger.retain(|line| line.date <= end);
    records.ledger.sort_by_cached_key(|line| line.origin.line);
    until(&mut records.orders, end, |row| row.date);
    until(&mut records.receipts, end, |row| row.date);
    until(&mut records.bills, end, |row| row.date);
    until(&mut records.payments, end, |row| row.date);
    until(&mut records.rates, end, |row| row.date);
    records.vendors.sort_by_key(|vendor| vendor.origin.file);
}

/// Each account opens at its ledger balance, less what was booked before the first statement and not yet banked.
fn statements(world: &mut World) -> Vec<Statement> {
    let mut banked = std::mem::take(&mut world.banked);
    banked.retain(|(_, line)| (world.plan.first..=world.plan.last()).contains(&Period::of(line.date)));
    banked.sort_by_cached_key(|(_, line)| line.origin.line);
    let before = world.plan.first.plus(-1);
    let statement = |(account, number): &(Gl, Text)| {
        let code = world.chart.code(*account);
        let past = world.records.ledger.iter().take_while(|line| Period::of(line.date) <= before);
        let booked: i128 = past.filter(|line| line.account == code).map(|line| line.amount.minor()).sum();
        let stories = world.key.stories.iter().filter(|story| story.account == code);
        let opening = Money::from_minor(booked + stories.map(|story| story.gap(before)).sum::<i128>(), world.currency);
        let mut lines: Vec<_> = banked.extract_if(.., |(on, _)| on == account).map(|(_, line)| line).collect();
        let mut balance = opening;
        for line in &mut lines {
            balance += line.amount;
            line.balance = Some(balance);
        }
        Statement {
            number: number.clone(),
            currency: world.currency,
            opening: Some(Balance { date: Some(before.last_day()), amount: opening }),
            closing: Some(Balance { date: Some(world.plan.last().last_day()), amount: balance }),
            lines,
            ..Statement::default()
        }
    };
    world.cash_accounts.iter().map(statement).collect()
}

fn trial_balance(world: &World) -> Vec<TrialBalanceLine> {
    let mut lines = world.records.ledger.iter().peekable();
    let (mut balances, mut rows) = (BTreeMap::new(), Vec::new());
    for period in world.plan.periods() {
        while let Some(line) = lines.next_if(|line| Period::of(line.date) <= period) {
            *balances.entry(&line.account).or_insert(Money::zero(world.currency)) += line.amount;
        }
        for (&account, &amount) in &balances {
            rows.push(TrialBalanceLine { period, account: account.clone(), amount, origin: Origin::default() });
        }
    }
    rows
}

impl Company {
    fn statement_keys(&self, period: Period) -> impl Iterator<Item = StatementKey> {
        self.bank_accounts.iter().zip(&self.records.statements).map(move |(BankAccount { account, .. }, statement)| {
            let lines = statement.lines.iter().take_while(|line| Period::of(line.date) <= period);
            let banked =
                statement.opening.map(|opening| opening.amount).into_iter().chain(lines.map(|line| line.amount));
            let booked = self.records.trial_balance.iter().filter(|row| row.period == period && row.account == account);
            let open = self.key.stories.iter().filter(|story| story.account == account && story.needs_review(period));
            StatementKey {
                period,
                account: account.clone(),
                bank_balance: Money::total(self.currency, banked),
                ledger_balance: Money::total(self.currency, booked.map(|row| row.amount)),
                difference: Money::from_minor(open.map(|story| story.gap(period)).sum(), self.currency),
            }
        })
    }
}
