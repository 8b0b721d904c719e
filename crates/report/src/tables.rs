//! Records in the plain layouts of a company folder.

use books::{Account, BillLine, LedgerLine, Money, Payment, TrialBalanceLine, Vendor};

use crate::as_text;

/// A record that has a plain layout.
pub trait Row {
    const HEADINGS: &str;

    fn cells(&self) -> Vec<String>;
}

pub fn table_csv<T: Row>(rows: &[T]) -> Vec<u8> {
    let mut file = csv::Writer::from_writer(format!("{}\n", T::HEADINGS).into_bytes());
    rows.iter().for_each(|row| file.write_record(row.cells()).expect("writing to memory succeeds"));
    file.into_inner().expect("writing to memory succeeds")
}

macro_rules! columns {
    ($record:ty, $row:ident => $first:ident: $first_cell:expr $(, $heading:ident: $cell:expr)* $(,)?) => {
        impl Row for $record {
            const HEADINGS: &str = concat!(stringify!($first) $(, ",", stringify!($heading))*);

            fn cells(&self) -> Vec<String> {
                let $row = self;
                vec![$first_cell.to_string() $(, $cell.to_string())*]
            }
        }
    };
}

fn or_blank(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn side(amount: Money, is_credit: bool) -> String {
    or_blank((amount.is_negative() == is_credit).then(|| amount.abs().plain()))
}

columns!(Account, it => code: as_text(&it.code), name: as_text(&it.name),
    type: or_blank(it.class.map(|class| format!("{class:?}").to_lowercase())));
columns!(TrialBalanceLine, it =>
    account: as_text(&it.account), debit: side(it.amount, false), credit: side(it.amount, true));
columns!(LedgerLine, it =>
    id: as_text(&it.id), entry: as_text(&it.entry), date: it.date, account: as_text(&it.account),
    debit: side(it.amount, false), credit: side(it.amount, true), party: as_text(&it.party),
    reference: as_text(&it.reference), memo: as_text(&it.memo), department: as_text(&it.department),
    currency: or_blank(it.foreign.as_ref().map(|amount| amount.currency())),
    foreign_amount: or_blank(it.foreign.as_ref().map(|amount| amount.plain())));
columns!(Vendor, it =>
    id: as_text(&it.id), name: as_text(&it.name), tax_id: as_text(&it.tax_id), currency: or_blank(it.currency),
    bank_account: as_text(&it.bank_account));
columns!(BillLine, it =>
    id: as_text(&it.id), line: it.line, number: as_text(&it.number), date: it.date, vendor_id: as_text(&it.vendor_id),
    vendor: as_text(&it.vendor), currency: it.amount.currency(), description: as_text(&it.description),
    quantity: or_blank(it.quantity), unit_price: or_blank(it.unit_price), amount: it.amount.plain(),
    account: as_text(&it.account), department: as_text(&it.department));
columns!(Payment, it =>
    id: as_text(&it.id), date: it.date, vendor_id: as_text(&it.vendor_id), bill: as_text(&it.bill),
    amount: it.amount.plain(), currency: it.amount.currency(), method: as_text(&it.method),
    reference: as_text(&it.reference), payee_account: as_text(&it.payee_account));
