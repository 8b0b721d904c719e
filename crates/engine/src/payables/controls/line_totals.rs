//! A bill line's amount is no more than its quantity times its price.

use books::{BillLine, Decimal, Money, Part, format_text};

use crate::payables::Checked;
use crate::payables::subledger::Subledger;
use crate::{Control, Finding, Record, Standing};

pub static CONTROL: Control = Control { name: "line_totals", label: "AP-02", needs: &[Part::Bills] };

/// With more such lines than this, and a quarter of all, the export's amounts include tax.
const FEW: usize = 5;

pub fn check(subledger: &Subledger) -> Checked {
    let bills = subledger.bills.iter().filter(|bill| bill.counts());
    let lines = bills.flat_map(|bill| bill.lines.iter().map(move |&at| (bill, at, subledger.line(at))));
    let priced = lines.filter_map(|(bill, at, line)| Some((bill, at, line, line.quantity?, line.unit_price?)));
    let mut count = 0;
    let over: Vec<_> =
        priced.inspect(|_| count += 1).filter(|(_, _, line, count, price)| is_over(line, *count, *price)).collect();
    if count == 0 {
        return Err("no bill line has a quantity and a price".into());
    } else if over.len() > FEW && over.len() * 4 > count {
        return Err("the bills' amounts seem to include tax".into());
    }
    let findings = over.into_iter().map(|(bill, at, line, quantity, price)| {
        let product = Money::rounded(quantity.saturating_mul(price).abs(), line.amount.currency());
        let subject = format_text!("{}/{}", bill.subject(), line.line);
        Finding {
            explanation: format!(
                "{} line {}: {quantity} at {price} is {}, and the line charges {}.",
                line.id,
                line.line,
                subledger.show(product),
                subledger.show(line.amount)
            ),
            remedy: "Check the line against the vendor's bill. Correct it at source, or ask for a credit note.".into(),
            records: vec![Record::Bill(at)],
            standing: Standing::Incomplete,
            ..Finding::new(&CONTROL, "line_total", &subject, line.date, line.amount - product)
        }
    });
    Ok(findings.collect())
}

/// An export may round the price, so half of its last digit is allowed on each unit.
fn is_over(line: &BillLine, quantity: Decimal, price: Decimal) -> bool {
    let most = |price: Decimal| Money::rounded(quantity.abs().saturating_mul(price), line.amount.currency());
    let half_digit = || Decimal::new(5, price.scale().clamp(2, 20) + 1);
    let is_priced = !quantity.is_zero() && !price.is_zero();
    is_priced && line.amount > most(price.abs()) && line.amount > most(price.abs().saturating_add(half_digit()))
}
