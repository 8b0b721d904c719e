//! A company's statements and ledger in the formats of banks and of QuickBooks, for tests that read them back.

mod bai2;
mod camt;
mod mt940;
mod ofx;
mod quickbooks;

use books::{BankLine, Currency, Date, Money, Period, Statement};

use crate::Company;
pub use quickbooks::general_ledger;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BankFormat {
    Ofx,
    Mt940,
    Camt,
    Bai2,
}

/// Lines in date order, with the balance before them and the last day that they cover.
pub struct Extract<'a> {
    pub number: &'a str,
    pub opening: Money,
    pub lines: &'a [BankLine],
    pub end: Date,
}

impl<'a> Extract<'a> {
    /// One month of a statement that has its opening balance.
    pub fn of(statement: &'a Statement, month: Period) -> Self {
        let [from, to] =
            [month, month.plus(1)].map(|month| statement.lines.partition_point(|line| Period::of(line.date) < month));
        let start = statement.opening.map_or(Money::zero(statement.currency), |opening| opening.amount);
        let opening = start + net(statement.currency, &statement.lines[..from]);
        Self { number: &statement.number, opening, lines: &statement.lines[from..to], end: month.last_day() }
    }

    fn currency(&self) -> Currency {
        self.opening.currency()
    }

    fn start(&self) -> Date {
        self.lines.first().map_or(self.end, |line| line.date).first_of_month()
    }

    fn closing(&self) -> Money {
        self.opening + net(self.currency(), self.lines)
    }
}

fn net(currency: Currency, lines: &[BankLine]) -> Money {
    Money::total(currency, lines.iter().map(|line| line.amount))
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

impl BankFormat {
    pub const ALL: [Self; 4] = [Self::Ofx, Self::Mt940, Self::Camt, Self::Bai2];

    pub fn write(self, extract: &Extract) -> String {
        match self {
            Self::Ofx => ofx::write(extract),
            Self::Mt940 => mt940::write(extract),
            Self::Camt => camt::write(extract),
            Self::Bai2 => bai2::write(extract),
        }
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Ofx => "ofx",
            Self::Mt940 => "sta",
            Self::Camt => "xml",
            Self::Bai2 => "bai",
        }
    }
}

impl Company {
    /// The folder of `files_through`, with its statements in `format` and its ledger as QuickBooks reports.
    pub fn files_in_formats(&self, period: Period, format: BankFormat) -> Vec<(String, Vec<u8>)> {
        let mut files = self.files_through(period);
        files.retain(|(path, _)| !path.starts_with("bank/") && !path.starts_with("ledger/"));
        for month in self.plan.first.through(period) {
            for (account, statement) in self.bank_accounts.iter().zip(&self.records.statements) {
                let path = format!("bank/{}-{month}.{}", account.name, format.extension());
                files.push((path, format.write(&Extract::of(statement, month)).into()));
            }
        }
        let first = self.records.ledger.first().map_or(period, |line| Period::of(line.date));
        let months = self.plan.first.through(period).map(|month| (month, month));
        for (from, to) in
            std::iter::once((first, self.plan.first.plus(-1))).chain(months).filter(|(from, to)| from <= to)
        {
            files.push((format!("ledger/{to}.csv"), general_ledger(&self.name, &self.records, from, to)));
        }
        files
    }
}
