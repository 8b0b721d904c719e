//! What was received and not yet billed is accrued, by tieout or by the ERP.

use std::collections::BTreeMap;

use books::{Date, Decimal, Entry, LedgerLine, Money, Part, Text, format_text};
use rustc_hash::FxHashMap;

use crate::payables::accrual::{Accruals, Cost, with_reversal};
use crate::payables::subledger::{Position, Subledger, Supplier};
use crate::payables::{Checked, listed};
use crate::{Control, Finding, Record, Standing};

pub static CONTROL: Control =
    Control { name: "received_not_billed", label: "ACC-01", needs: &[Part::Orders, Part::Receipts, Part::Bills] };

pub fn check(subledger: &Subledger) -> Checked {
    let (books, end) = (subledger.books, subledger.period.last_day());
    let clearing = books.settings.accounts.received_not_billed.as_ref();
    let is_the_erps =
        |line: &LedgerLine| Some(&line.account) == clearing && line.date <= end && line.marker().is_none();
    let lines: Vec<_> =
        books.ledger.iter().zip(0..).filter(|(line, _)| clearing.is_some() && is_the_erps(line)).collect();
    match clearing.filter(|_| !lines.is_empty()) {
        Some(account) => reconcile(subledger, account, &lines),
        None => Ok(accrue(subledger, clearing.or(books.settings.accounts.accrued.as_ref()))),
    }
}

fn unbilled(position: &Position) -> Decimal {
    position.received.saturating_sub(position.quantity_billed.max(Decimal::ZERO))
}

fn last_receipt(subledger: &Subledger, position: &Position) -> Date {
    position.receipts.last().map_or(position.order.date, |&at| subledger.books.receipts[at as usize].date)
}

/// One accrual for each order, at the order's prices and the closing rate.
fn accrue(subledger: &Subledger, account: Option<&Text>) -> Vec<Finding> {
    let (books, period) = (subledger.books, subledger.period);
    let is_open = |position: &&Position| {
        position.received > position.quantity_billed && position.value(unbilled(position)).is_positive()
    };
    let open: Vec<&Position> = subledger.positions.iter().filter(is_open).collect();
    let (usual, mut accruals) = (usual_accounts(subledger), Accruals::to(account, subledger));
    let orders = open.chunk_by(|a, b| (&a.order.id, a.order.currency) == (&b.order.id, b.order.currency));
    let findings = orders.map(|lines| {
        let order = lines[0].order;
        let supplier = subledger.suppliers.find("", &order.vendor_id);
        let total = Money::total(order.currency, lines.iter().map(|it| it.value(unbilled(it))));
        let cost = |position: &&Position| {
            let billed =
                position.billed.last().map(|billed| &subledger.line(billed.line).account).filter(|it| !it.is_empty());
            let account =
                billed.or(usual.get(&supplier).copied().flatten()).or(books.settings.accounts.inventory.as_ref());
            Some(Cost {
                account,
                department: "",
                amount: books.in_own_currency(position.value(unbilled(position)), period.last_day())?,
            })
        };
        let costs: Option<Vec<Cost>> = lines.iter().map(cost).collect();
        let amount =
            costs.as_ref().map_or(total, |costs| Money::total(books.currency(), costs.iter().map(|it| it.amount)));
        let terms =
            lines.iter().map(|it| format_text!("{} at {}", unbilled(it).round_dp(4).normalize(), it.order.unit_price));
        let subject = format_text!("{period}/{}/{}", order.id, order.line);
        let finding = Finding {
            explanation: format!(
                "{} from {}: received and not billed by {}: {}, {} in all.",
                order.id,
                subledger.suppliers.name(supplier),
                period.last_day(),
                listed(terms),
                subledger.show(total)
            ),
            records: lines.iter().flat_map(|position| position.records()).collect(),
            supporting: lines.iter().flat_map(|it| &it.billed).map(|billed| Record::Bill(billed.line)).collect(),
            ..Finding::new(&CONTROL, "received_not_billed", &subject, period.last_day(), amount)
        };
        match costs {
            Some(costs) => accruals.draft(finding, supplier, &costs),
            None => accruals.lacking_rate(finding, order.currency),
        }
    });
    findings.collect()
}

/// For each supplier, the account of its order lines so far, if they all have the same one.
fn usual_accounts<'a>(subledger: &Subledger<'a>) -> FxHashMap<Supplier, Option<&'a Text>> {
    let mut usual = FxHashMap::default();
    for billed in subledger.positions.iter().flat_map(|position| &position.billed) {
        let account = &subledger.line(billed.line).account;
        if !account.is_empty() {
            let known = usual.entry(subledger.bill(billed.bill).supplier).or_insert(Some(account));
            *known = known.filter(|known| *known == account);
        }
    }
    usual
}

/// The ERP credits this account on receipt and debits it on billing, so its balance should be what is not billed.
/// Some also debit it for what is billed beyond receipt, which the three-way match reports.
fn reconcile(subledger: &Subledger, account: &Text, lines: &[(&LedgerLine, u32)]) -> Checked {
    let (books, period, zero) = (subledger.books, subledger.period, subledger.zero());
    let forward =
        books.brought_forward.iter().filter(|balance| balance.account == *account).map(|balance| balance.amount);
    let balance = -Money::total(books.currency(), lines.iter().map(|(line, _)| line.amount).chain(forward));
    let (mut expected, mut overbilled, mut gaps) = (zero, zero, BTreeMap::<&str, Money>::new());
    let mut order_named: FxHashMap<&str, &str> = FxHashMap::default();
    for position in subledger.positions.iter().filter(|position| !position.is_service) {
        let (order, day) = (position.order, last_receipt(subledger, position));
        let value = books.in_own_currency(position.value(unbilled(position)), day);
        let value = value.ok_or_else(|| format!("there is no {} rate for {day}", order.currency))?;
        *(if value.is_positive() { &mut expected } else { &mut overbilled }) += value;
        *gaps.entry(&order.id).or_insert(zero) += value;
        let bills =
            position.billed.iter().map(|billed| subledger.line(billed.line)).flat_map(|line| [&line.id, &line.number]);
        let names = position.receipts.iter().map(|&at| &books.receipts[at as usize].id).chain(bills).chain([&order.id]);
        order_named.extend(names.filter(|name| !name.is_empty()).map(|name| (name.as_str(), order.id.as_str())));
    }
    if balance == expected || balance == expected + overbilled {
        return Ok(Vec::new());
    }
    let order_of = |line: &LedgerLine| order_named.get(line.reference.as_str()).copied();
    lines
        .iter()
        .for_each(|(line, _)| order_of(line).into_iter().for_each(|it| *gaps.entry(it).or_insert(zero) += line.amount));
    gaps.retain(|_, gap| !gap.is_zero());
    let is_cited =
        |line: &LedgerLine| order_of(line).map_or(period.contains(line.date), |order| gaps.contains_key(order));
    let orders = subledger.positions.iter().filter(|position| gaps.contains_key(position.order.id.as_str()));
    let (short, inventory) = (expected - balance, books.settings.accounts.inventory.as_ref());
    Ok(vec![Finding {
        explanation: format!(
            "{} holds {balance}, and {expected} was received and not billed: {} too {}.{}",
            books.account_title(account),
            short.abs(),
            if short.is_positive() { "little" } else { "much" },
            match listed(gaps.iter().map(|(order, gap)| format!("{order} ({gap})"))) {
                orders if orders.is_empty() => orders,
                orders => format!(" The ledger's references fall short of {orders}."),
            }
        ),
        remedy: "Post the missing receipts or bills at source. The draft bridges the difference for this month only."
            .into(),
        records: orders.map(|position| Record::Order(position.at)).collect(),
        supporting: lines.iter().filter(|(line, _)| is_cited(line)).map(|(_, at)| Record::Ledger(*at)).collect(),
        entries: inventory
            .map(|stock| with_reversal(Entry::between(period, stock, account, short)))
            .unwrap_or_default(),
        standing: Standing::Doubtful,
        ..Finding::new(&CONTROL, "accrual_difference", &format_text!("{period}"), period.last_day(), short)
    }])
}
