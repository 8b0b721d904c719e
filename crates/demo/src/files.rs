//! A company's folder in the plain layout.

use std::fmt::{Display, Write};

use books::{
    Account, BankLine, BillLine, LedgerLine, Money, OrderLine, Payment, Period, Rate, Receipt, TrialBalanceLine, Vendor,
};

use crate::Company;

type File = (String, Vec<u8>);

impl Company {
    /// The folder as it stands at the end of `period`: each file's relative path and its bytes. A later month adds
    /// files and changes none.
    pub fn files_through(&self, period: Period) -> Vec<File> {
        let (records, mut folder) = (&self.records, Folder { first: self.plan.first, period, files: Vec::new() });
        folder.files.push(("README.txt".into(), self.readme().into()));
        folder.files.push(("tieout.toml".into(), self.settings().into()));
        folder.files.push(("accounts.csv".into(), table(&records.accounts)));
        folder.by_month("ledger/", &records.ledger, |row| Period::of(row.date));
        for (account, statement) in self.bank_accounts.iter().zip(&records.statements) {
            folder.by_month(&format!("bank/{}-", account.name), &statement.lines, |row| Period::of(row.date));
        }
        folder.by_month("trial-balance/", &records.trial_balance, |row| row.period);
        folder.by_month("vendors/", &records.vendors, |row| self.plan.first.plus(row.origin.file as i32));
        folder.by_month("orders/", &records.orders, |row| Period::of(row.date));
        folder.by_month("receipts/", &records.receipts, |row| Period::of(row.date));
        folder.by_month("bills/", &records.bills, |row| Period::of(row.date));
        folder.by_month("payments/", &records.payments, |row| Period::of(row.date));
        folder.by_month("rates/", &records.rates, |row| Period::of(row.date));
        let documents = self.documents.iter().filter(|document| document.period <= period);
        folder.files.extend(documents.map(|document| (document.path.clone(), document.text.clone().into())));
        folder.files
    }

    fn readme(&self) -> String {
        format!(
            "{} does not exist.\n\nEvery name, account and amount in this folder was made up by tieout's demo \
             generator (seed {}),\nand some of the mistakes in it were planted for the close to find.\n",
            self.name, self.plan.seed
        )
    }

    fn settings(&self) -> String {
        let mut lines = vec![format!("company = \"{}\"\ncurrency = \"{}\"", self.name, self.currency)];
        for bank in &self.bank_accounts {
            lines.push(format!("\n[[bank]]\naccount = \"{}\"\nfiles = \"bank/{}-*\"", bank.account, bank.name));
        }
        lines.push("\n[accounts]".into());
        lines.extend(self.roles.iter().map(|(role, code)| format!("{role} = \"{code}\"")));
        if !self.policy.is_empty() {
            lines.push(format!("\n[policy]\n{}", self.policy.join("\n")));
        }
        lines.join("\n") + "\n"
    }
}

struct Folder {
    first: Period,
    period: Period,
    files: Vec<File>,
}

impl Folder {
    /// One file for each month of `rows`, which are in date order, and one for all that is before the first month.
    fn by_month<T: Row>(&mut self, prefix: &str, rows: &[T], month: impl Fn(&T) -> Period) {
        let file_of = |row: &T| month(row).max(self.first.plus(-1));
        for rows in rows.chunk_by(|a, b| file_of(a) == file_of(b)).take_while(|rows| file_of(&rows[0]) <= self.period) {
            let month = file_of(&rows[0]);
            let name = if month < self.first { "history".into() } else { month.to_string() };
            self.files.push((format!("{prefix}{name}.csv"), table(rows)));
        }
    }
}

fn table<T: Row>(rows: &[T]) -> Vec<u8> {
    const IN_MEMORY: &str = "writing to memory cannot fail";
    let (mut writer, mut text) = (csv::Writer::from_writer(Vec::new()), String::new());
    writer.write_record(T::HEADINGS).expect(IN_MEMORY);
    for row in rows {
        row.cells(|cell| {
            text.clear();
            write!(text, "{cell}").expect(IN_MEMORY);
            writer.write_field(&text).expect(IN_MEMORY);
        });
        writer.write_record(None::<&[u8]>).expect(IN_MEMORY);
    }
    writer.into_inner().expect(IN_MEMORY)
}

trait Row {
    const HEADINGS: &[&str];

    fn cells(&self, write: impl FnMut(&dyn Display));
}

/// States a part's columns: each heading with its cell.
macro_rules! columns {
    ($record:ty, $row:ident => $($heading:ident: $cell:expr),* $(,)?) => {
        impl Row for $record {
            const HEADINGS: &[&str] = &[$(stringify!($heading)),*];

            fn cells(&self, mut write: impl FnMut(&dyn Display)) {
                let $row = self;
                $(write(&$cell);)*
            }
        }
    };
}

fn or_blank(value: Option<impl Display>) -> impl Display {
    std::fmt::from_fn(move |f| value.as_ref().map_or(Ok(()), |value| value.fmt(f)))
}

fn debit(amount: Money) -> impl Display {
    or_blank((!amount.is_negative()).then(|| amount.decimal()))
}

fn credit(amount: Money) -> impl Display {
    or_blank(amount.is_negative().then(|| amount.abs().decimal()))
}

columns!(Account, row =>
    code: row.code, name: row.name, type: or_blank(row.class.map(|class| format!("{class:?}").to_lowercase())));
columns!(LedgerLine, row =>
    id: row.id, entry: row.entry, date: row.date, account: row.account, debit: debit(row.amount),
    credit: credit(row.amount), party: row.party, reference: row.reference, memo: row.memo, department: row.department);
columns!(BankLine, row =>
    id: row.id, date: row.date, description: row.description, amount: row.amount.decimal(),
    balance: or_blank(row.balance.map(Money::decimal)));
columns!(TrialBalanceLine, row => account: row.account, debit: debit(row.amount), credit: credit(row.amount));
columns!(Vendor, row =>
    id: row.id, name: row.name, tax_id: row.tax_id, currency: or_blank(row.currency), bank_account: row.bank_account);
columns!(OrderLine, row =>
    id: row.id, line: row.line, date: row.date, vendor_id: row.vendor_id, currency: row.currency,
    description: row.description, quantity: row.quantity, unit_price: row.unit_price);
columns!(Receipt, row =>
    id: row.id, date: row.date, order: row.order, order_line: or_blank(row.order_line), quantity: row.quantity);
columns!(BillLine, row =>
    id: row.id, line: row.line, number: row.number, date: row.date, vendor_id: row.vendor_id, vendor: row.vendor,
    currency: row.amount.currency(), order: row.order, order_line: or_blank(row.order_line),
    description: row.description, quantity: or_blank(row.quantity), unit_price: or_blank(row.unit_price),
    amount: row.amount.decimal(), account: row.account, department: row.department,
    service_start: or_blank(row.service_start), service_end: or_blank(row.service_end),
    entered_by: row.entered_by, approved_by: row.approved_by);
columns!(Payment, row =>
    id: row.id, date: row.date, vendor_id: row.vendor_id, bill: row.bill, amount: row.amount.decimal(),
    currency: row.amount.currency(), method: row.method, reference: row.reference, payee_account: row.payee_account);
columns!(Rate, row => date: row.date, currency: row.currency, rate: row.rate);
