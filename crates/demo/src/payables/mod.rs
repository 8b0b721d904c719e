//! Buying: orders, receipts, bills and payments, with each fault and an innocent look-alike of it.

pub mod bills;
pub mod currencies;
pub mod matching;
pub mod month_end;
pub mod payments;

use books::{BillLine, Currency, Date, Decimal, Money, OrderLine, Payment, Period, Receipt, Text, Vendor, format_text};

use crate::Planted;
use crate::chart::Gl;
use crate::world::{Cents, Label, Method, Party, Payable, World, after};

const CLERK: &str = "Accounts Clerk";
const APPROVER: &str = "Purchasing Manager";

#[derive(Clone)]
struct Seller {
    record: Vendor,
    party: Party,
    currency: Currency,
    /// What stands before the digits of its bill numbers.
    prefix: &'static str,
}

/// A one-line order. Further lines of the same order are further values with the same `id`.
#[derive(Clone)]
struct Order {
    id: Text,
    line: u32,
    description: Text,
    quantity: i64,
    price: Cents,
}

/// A bill that can still be changed before it is entered.
#[derive(Clone)]
struct Draft {
    number: Text,
    date: Date,
    lines: Vec<(Gl, BillLine)>,
    approver: &'static str,
}

struct Bill {
    id: Text,
    total: Cents,
}

/// The everyday purchase that most scenarios start from: ordered early in a month, and due for delivery two days later.
struct Purchase {
    seller: Seller,
    order: Order,
    delivery: Date,
}

impl Seller {
    fn new(world: &mut World, account: Gl) -> Self {
        Self::invoicing_in(world, account, world.currency)
    }

    fn invoicing_in(world: &mut World, account: Gl, currency: Currency) -> Self {
        let party = world.party(account);
        let record = Vendor {
            name: party.name.clone(),
            tax_id: format_text!("{}{:06}", world.rng.u32(100..1000), world.records.vendors.len()),
            currency: Some(currency),
            ..Vendor::default()
        };
        Self { record, party, currency, prefix: world.pick(&["INV-", "", "S", "2026/"]) }.listed(world)
    }

    /// The same seller under a new vendor record.
    fn listed(mut self, world: &mut World) -> Self {
        self.record.id = format_text!("S{}", 201 + world.records.vendors.len());
        self.record.bank_account = account_number(world);
        world.records.vendors.push(self.record.clone());
        self
    }

    fn order(&self, world: &mut World, date: Date, id: Option<&Order>, quantity: i64, price: Cents) -> Order {
        let (id, line) =
            id.map_or((format_text!("PO{}", 4001 + world.records.orders.len()), 1), |it| (it.id.clone(), it.line + 1));
        let goods = world.pick(&["Bearing", "Valve", "Gasket", "Bracket", "Cable drum", "Filter", "Hinge"]);
        let order =
            Order { id, line, description: format_text!("{goods} {}", world.rng.u16(10..999)), quantity, price };
        world.records.orders.push(OrderLine {
            id: order.id.clone(),
            line,
            date,
            vendor_id: self.record.id.clone(),
            currency: self.currency,
            description: order.description.clone(),
            quantity: quantity.into(),
            unit_price: Decimal::new(price, 2),
            ..OrderLine::default()
        });
        order
    }

    fn draft(&self, world: &mut World, date: Date) -> Draft {
        let number = format_text!("{}{}", self.prefix, 10_000 + 7 * world.records.bills.len());
        Draft { number, date, lines: Vec::new(), approver: APPROVER }
    }

    /// Enters a bill and posts it on its own date.
    fn enter(&self, world: &mut World, draft: &Draft) -> Bill {
        let bill = self.file(world, draft);
        self.post(world, draft, draft.date, Decimal::ONE);
        bill
    }

    /// Puts a bill in the bills export only.
    fn file(&self, world: &mut World, draft: &Draft) -> Bill {
        let id = format_text!("PB{}", 70_001 + world.records.bills.len());
        for ((account, line), number) in draft.lines.iter().zip(1..) {
            world.records.bills.push(BillLine {
                id: id.clone(),
                line: number,
                number: draft.number.clone(),
                date: draft.date,
                vendor_id: self.record.id.clone(),
                vendor: self.record.name.clone(),
                amount: Money::from_minor(line.amount.minor(), self.currency),
                account: world.chart.code(*account),
                entered_by: CLERK.into(),
                approved_by: draft.approver.into(),
                ..line.clone()
            });
        }
        Bill { id, total: draft.lines.iter().map(|(_, line)| line.amount.minor() as Cents).sum() }
    }

    fn post(&self, world: &mut World, draft: &Draft, date: Date, rate: Decimal) {
        let mut lines: Vec<_> =
            draft.lines.iter().map(|(account, line)| (*account, at_rate(line.amount.minor() as Cents, rate))).collect();
        lines.push((Gl::Payables, -lines.iter().map(|(_, amount)| amount).sum::<Cents>()));
        world.post(date, &Label::new(&self.record.name, &draft.number, &draft.lines[0].1.description), &lines);
    }

    /// One transfer for these amounts of these bills. Gives the payment's id.
    fn pay(&self, world: &mut World, date: Date, rows: &[(&str, Cents)]) -> Text {
        let total = rows.iter().map(|(_, amount)| amount).sum();
        let reference = world.pay(date, Method::Transfer, &self.payable(&[(Gl::Payables, total)]));
        self.record_payment(world, date, &reference, rows)
    }

    fn settle(&self, world: &mut World, date: Date, bill: &Bill) -> Text {
        self.pay(world, date, &[(&bill.id, bill.total)])
    }

    fn payable(&self, debits: &[(Gl, Cents)]) -> Payable {
        Payable { party: self.party.clone(), debits: debits.to_vec() }
    }

    /// Puts a payment in the payments export only.
    fn record_payment(&self, world: &mut World, date: Date, reference: &str, rows: &[(&str, Cents)]) -> Text {
        let id = format_text!("PM{}", 50_001 + world.records.payments.len());
        world.records.payments.extend(rows.iter().map(|&(bill, amount)| Payment {
            id: id.clone(),
            date,
            vendor_id: self.record.id.clone(),
            bill: bill.into(),
            amount: Money::from_minor(amount.into(), self.currency),
            method: "transfer".into(),
            reference: reference.into(),
            payee_account: self.record.bank_account.clone(),
            ..Payment::default()
        }));
        id
    }

    /// A bill on no order, entered and posted.
    fn charge(&self, world: &mut World, date: Date, description: &str, amount: Cents) -> Bill {
        let draft = self.draft(world, date).plus(self.party.account, description, amount);
        self.enter(world, &draft)
    }
}

impl Order {
    fn receive(&self, world: &mut World, date: Date, quantity: i64) {
        let id = format_text!("GRN{}", 9001 + world.records.receipts.len());
        let (order, order_line, quantity) = (self.id.clone(), Some(self.line), quantity.into());
        world.records.receipts.push(Receipt { id, date, order, order_line, quantity, ..Receipt::default() });
    }
}

impl Draft {
    fn with(self, order: &Order, quantity: i64, price: Cents) -> Self {
        let mut draft = self.plus(Gl::Inventory, &order.description, quantity * price);
        if let Some((_, line)) = draft.lines.last_mut() {
            (line.order, line.order_line) = (order.id.clone(), Some(order.line));
            (line.quantity, line.unit_price) = (Some(quantity.into()), Some(Decimal::new(price, 2)));
        }
        draft
    }

    fn plus(mut self, account: Gl, description: &str, amount: Cents) -> Self {
        let amount = Money::from_minor(amount.into(), Currency::UNSTATED);
        self.lines.push((account, BillLine { description: description.into(), amount, ..BillLine::default() }));
        self
    }
}

impl Purchase {
    fn new(world: &mut World, seller: &Seller, month: Period) -> Self {
        let (date, quantity, price) =
            (world.day_in(month, 1..=7), world.rng.i64(2..=15) * 10, world.rng.i64(400..4_000));
        Self {
            seller: seller.clone(),
            order: seller.order(world, date, None, quantity, price),
            delivery: after(date, 2),
        }
    }

    fn delivered(world: &mut World, seller: &Seller, month: Period) -> Self {
        let purchase = Self::new(world, seller, month);
        purchase.order.receive(world, purchase.delivery, purchase.order.quantity);
        purchase
    }

    /// The day so many business days after delivery. Up to ten stay in the month.
    fn day(&self, business_days: u8) -> Date {
        after(self.delivery, business_days)
    }

    fn draft(&self, world: &mut World, date: Date, quantity: i64, price: Cents) -> Draft {
        self.seller.draft(world, date).with(&self.order, quantity, price)
    }

    fn bill(&self, world: &mut World, date: Date, quantity: i64, price: Cents) -> Bill {
        let draft = self.draft(world, date, quantity, price);
        self.seller.enter(world, &draft)
    }

    fn draft_as_ordered(&self, world: &mut World) -> Draft {
        self.draft(world, self.day(1), self.order.quantity, self.order.price)
    }

    fn bill_as_ordered(&self, world: &mut World) -> Bill {
        self.bill(world, self.day(1), self.order.quantity, self.order.price)
    }
}

fn account_number(world: &mut World) -> Text {
    format_text!("{}", world.rng.u64(1_000_000_000..10_000_000_000))
}

fn at_rate(amount: Cents, rate: Decimal) -> Cents {
    Money::from_minor(amount.into(), Currency::UNSTATED).converted(rate, Currency::UNSTATED).minor() as Cents
}

/// Half the time, a day of the next month on which someone puts a fault right.
fn fix_day(world: &mut World, month: Period) -> Option<Date> {
    world.chance(50).then(|| world.day_in(month.plus(1), 3..=12))
}

/// Tells the key of a fault that stays open from `month` until the day it is fixed.
fn plant(world: &mut World, kind: &'static str, record: &str, amount: Cents, month: Period, fixed: Option<Date>) {
    let (amount, fixed) = (world.money(amount), fixed.map(Period::of));
    let planted =
        Planted { scenario: world.scenario(), kind, record: record.into(), amount, month, fixed, monthly: false };
    world.key.payables.push(planted);
}

/// Tells the key of an item that belongs to `month` alone.
fn plant_monthly(world: &mut World, kind: &'static str, record: &str, amount: Cents, month: Period) {
    plant(world, kind, record, amount, month, None);
    world.key.payables.last_mut().into_iter().for_each(|planted| planted.monthly = true);
}
