//! Vendors whose bills follow an unwritten policy, with a year of postings that show it and bills that ask for it.

pub mod notes;
pub mod vendors;

use std::collections::BTreeMap;

use books::{BillLine, Date, Period, Text, Vendor, day_number, format_text};
use jiff::ToSpan;

use crate::CodingKey;
use crate::chart::Gl;
use crate::world::{Cents, Label, Method, Party, Payable, World};

const DEPARTMENTS: [&str; 3] = ["Workshop", "Field Sales", "Head Office"];

/// One purchase, and where it truly belongs.
struct Bought {
    description: Text,
    department: &'static str,
    amount: Cents,
    account: Gl,
    /// Which of the vendor's rules decides the account. A vendor with no pattern has none.
    rule: Option<Text>,
    /// The amount at which that rule gives way to another.
    edge: Option<Cents>,
    /// Whether its bill may give service dates.
    is_service: bool,
}

impl Bought {
    fn new(world: &mut World, descriptions: &[&str], amount: Cents, account: Gl) -> Self {
        let (description, department) = (world.pick(descriptions).into(), world.pick(&DEPARTMENTS));
        let rule = Some(format_text!("{account:?}"));
        Self { description, department, amount, account, rule, edge: None, is_service: false }
    }
}

struct Biller {
    id: Text,
    party: Party,
    /// The percentage of its past bills that were first posted to a wrong account and then corrected.
    slips: u8,
}

impl Biller {
    fn new(world: &mut World) -> Self {
        let (party, id) = (world.party(Gl::Payables), format_text!("S{}", 201 + world.records.vendors.len()));
        let bank_account = format_text!("{}", world.rng.u64(1_000_000_000..10_000_000_000));
        let currency = Some(world.currency);
        world.records.vendors.push(Vendor {
            id: id.clone(),
            name: party.name.clone(),
            currency,
            bank_account,
            ..Vendor::default()
        });
        Self { id, party, slips: 0 }
    }

    /// Bills `times` in every month, past and to close.
    fn trade(&self, world: &mut World, times: usize, buy: impl Fn(&mut World, Period) -> Bought) {
        self.trade_from(world, world.plan.first.plus(-(world.plan.history as i32)), times, buy);
    }

    fn trade_from(&self, world: &mut World, first: Period, times: usize, buy: impl Fn(&mut World, Period) -> Bought) {
        for month in first.through(world.plan.last()) {
            let mut owed = 0;
            for _ in 0..times {
                let (bought, date) = (buy(world, month), world.early_day(month));
                let number = format_text!("N{}", 300_000 + world.records.ledger.len() * 3);
                let label = Label {
                    department: bought.department.into(),
                    ..Label::new(&self.party.name, &number, &bought.description)
                };
                owed += bought.amount;
                if month < world.plan.first {
                    self.post_past(world, date, &label, &bought)
                } else {
                    self.file(world, date, &label, bought)
                }
            }
            if month < world.plan.first {
                let day = world.day_in(month, 20..=24);
                world.pay(day, Method::Transfer, &Payable::new(self.party.clone(), owed));
            }
        }
    }

    fn post_past(&self, world: &mut World, date: Date, label: &Label, bought: &Bought) {
        let (amount, right) = (bought.amount, bought.account);
        let wrong = world.pick(&Gl::OVERHEADS);
        if wrong == right || !world.chance(self.slips) {
            world.post(date, label, &[(right, amount), (Gl::Payables, -amount)]);
            return;
        }
        world.post(date, label, &[(wrong, amount), (Gl::Payables, -amount)]);
        let (later, moved) = (Period::of(date).last_day(), [(right, amount), (wrong, -amount)]);
        match world.rng.u8(..4) {
            0 => world.post(later, &Label { memo: "Posted to the wrong account".into(), ..label.clone() }, &moved),
            1 => world.post(later, &Label::new("", "", &format!("Correction of {}", label.reference)), &moved),
            2 => world.post(later, &Label::new(&label.party, "", "Month-end review"), &moved),
            _ => {
                world.post(
                    later,
                    &Label { memo: "Cancelled".into(), ..label.clone() },
                    &[(Gl::Payables, amount), (wrong, -amount)],
                );
                world.post(later, label, &[(right, amount), (Gl::Payables, -amount)])
            }
        };
    }

    /// Files a bill with no account. It reaches the ledger, rightly coded, early in the next month.
    fn file(&self, world: &mut World, date: Date, label: &Label, bought: Bought) {
        let mut line = BillLine {
            id: format_text!("PB{}", 70_001 + world.records.bills.len()),
            line: 1,
            number: label.reference.clone(),
            date,
            vendor_id: self.id.clone(),
            vendor: label.party.clone(),
            description: bought.description,
            amount: world.money(bought.amount),
            department: label.department.clone(),
            entered_by: "Accounts Clerk".into(),
            approved_by: "Purchasing Manager".into(),
            ..BillLine::default()
        };
        let (first, last) =
            if bought.is_service && world.chance(40) { date_service(world, &mut line) } else { (date, date) };
        let periods = by_days(bought.amount, first, last).into_iter().map(|(month, part)| (month, world.money(part)));
        world.key.codings.push(CodingKey {
            scenario: world.scenario(),
            bill: line.id.clone(),
            month: Period::of(date),
            account: world.chart.code(bought.account),
            periods: periods.collect(),
            rule: bought.rule.map(|rule| format_text!("{} {rule}", self.id)),
            edge: bought.edge.map(|edge| world.money(edge)),
        });
        world.records.bills.push(line);
        let posted = world.day_in(Period::of(date).plus(1), 1..=4);
        world.post(posted, label, &[(bought.account, bought.amount), (Gl::Payables, -bought.amount)]);
    }
}

/// Gives the line service dates, in its columns or in its description.
fn date_service(world: &mut World, line: &mut BillLine) -> (Date, Date) {
    let (before, days) = (Period::of(line.date).plus(-1), world.pick(&[29, 30, 90, 364]));
    let in_arrears = world.rng.bool();
    let (first, last) =
        if in_arrears { (before.first_day(), before.last_day()) } else { (line.date, line.date + days.days()) };
    let written = |form: &str, joiner: &str| format!("{}{joiner}{}", first.strftime(form), last.strftime(form));
    let dates = match world.rng.u8(..6) {
        0 => written("%b %-d", " - "),
        1 => written("%-d %B %Y", " to "),
        2 if in_arrears => first.strftime("for %B %Y").to_string(),
        2 => written("%Y-%m-%d", " – "),
        _ => {
            (line.service_start, line.service_end) = (Some(first), Some(last));
            return (first, last);
        }
    };
    line.description = format_text!("{} {dates}", line.description);
    (first, last)
}

fn by_days(amount: Cents, first: Date, last: Date) -> BTreeMap<Period, Cents> {
    let mut days: BTreeMap<Period, Cents> = BTreeMap::new();
    first.series(1.day()).take_while(|day| *day <= last).for_each(|day| *days.entry(Period::of(day)).or_default() += 1);
    let all = Cents::from(day_number(last) - day_number(first) + 1);
    days.values_mut().for_each(|part| *part = (2 * amount * *part + all) / (2 * all));
    let rounding = amount - days.values().sum::<Cents>();
    *days.entry(Period::of(last)).or_default() += rounding;
    days
}
