//! The rows of a company's files, as readers give them. Empty text means that the file does not say.

use serde::{Deserialize, Serialize};

use crate::{Currency, Date, Decimal, Money, Period, Text};

/// A part of a company folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Part {
    Ledger,
    Bank,
    Accounts,
    TrialBalance,
    Vendors,
    Orders,
    Receipts,
    Bills,
    Payments,
    Rates,
    Memos,
    Contracts,
    Slack,
}

impl Part {
    pub const ALL: [Self; 13] = [
        Self::Ledger,
        Self::Bank,
        Self::Accounts,
        Self::TrialBalance,
        Self::Vendors,
        Self::Orders,
        Self::Receipts,
        Self::Bills,
        Self::Payments,
        Self::Rates,
        Self::Memos,
        Self::Contracts,
        Self::Slack,
    ];

    /// The name of its file or folder.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ledger => "ledger",
            Self::Bank => "bank",
            Self::Accounts => "accounts",
            Self::TrialBalance => "trial-balance",
            Self::Vendors => "vendors",
            Self::Orders => "orders",
            Self::Receipts => "receipts",
            Self::Bills => "bills",
            Self::Payments => "payments",
            Self::Rates => "rates",
            Self::Memos => "memos",
            Self::Contracts => "contracts",
            Self::Slack => "slack",
        }
    }
}

/// Where a record stands: which of the close's files, and the line or row in it, from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Origin {
    pub file: u32,
    pub line: u32,
}

/// What one file holds, or all the files of a company together.
#[derive(Clone, Debug, Default)]
pub struct Records {
    pub statements: Vec<Statement>,
    pub ledger: Vec<LedgerLine>,
    /// The balances that a ledger report brings forward, one for each account.
    pub brought_forward: Vec<BroughtForward>,
    pub accounts: Vec<Account>,
    pub trial_balance: Vec<TrialBalanceLine>,
    pub vendors: Vec<Vendor>,
    pub orders: Vec<OrderLine>,
    pub receipts: Vec<Receipt>,
    pub bills: Vec<BillLine>,
    pub payments: Vec<Payment>,
    pub rates: Vec<Rate>,
    pub notes: Vec<Note>,
}

/// A run of one bank account's booked lines, in the bank's order, oldest first.
#[derive(Clone, Debug, Default)]
pub struct Statement {
    /// The bank's own number for the account.
    pub number: Text,
    pub currency: Currency,
    /// The balance before the first line, where the file states one apart from its lines.
    pub opening: Option<Balance>,
    /// The balance after the last line, likewise.
    pub closing: Option<Balance>,
    pub lines: Vec<BankLine>,
    /// Nothing in the file shows that money in is what it writes as positive.
    pub signs_assumed: bool,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Balance {
    pub date: Option<Date>,
    pub amount: Money,
}

#[derive(Clone, Debug, Default)]
pub struct BankLine {
    pub id: Text,
    /// The booking date.
    pub date: Date,
    /// All that the bank says of the line, the references inside a batch included.
    pub description: Text,
    /// The payer or payee, where the file gives it a field of its own.
    pub party: Text,
    /// A cheque number or payment reference, likewise.
    pub reference: Text,
    /// Money in is positive.
    pub amount: Money,
    /// The running balance after this line.
    pub balance: Option<Money>,
    pub origin: Origin,
}

#[derive(Clone, Debug, Default)]
pub struct LedgerLine {
    pub id: Text,
    /// The journal entry that the line belongs to.
    pub entry: Text,
    pub date: Date,
    /// A code or a name. Once the books are assembled it is the code, where the chart has the name.
    pub account: Text,
    /// In the company's currency; a debit is positive.
    pub amount: Money,
    /// The same amount in the transaction's currency, where that is another one.
    pub foreign: Option<Box<Money>>,
    pub party: Text,
    pub reference: Text,
    pub memo: Text,
    pub department: Text,
    pub origin: Origin,
}

/// An account's balance before `date`; a debit is positive.
#[derive(Clone, Debug, Default)]
pub struct BroughtForward {
    pub account: Text,
    pub date: Date,
    pub amount: Money,
    pub origin: Origin,
}

#[derive(Clone, Debug, Default)]
pub struct Account {
    pub code: Text,
    pub name: Text,
    pub class: Option<AccountClass>,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum AccountClass {
    Asset,
    Liability,
    Equity,
    Income,
    Expense,
}

/// An account's balance at the end of `period`; a debit is positive.
#[derive(Clone, Debug)]
pub struct TrialBalanceLine {
    pub period: Period,
    pub account: Text,
    pub amount: Money,
    pub origin: Origin,
}

/// A vendor as one export shows it. The same id comes again where a later export changed the record.
#[derive(Clone, Debug, Default)]
pub struct Vendor {
    pub id: Text,
    pub name: Text,
    pub tax_id: Text,
    pub currency: Option<Currency>,
    pub bank_account: Text,
    pub origin: Origin,
}

#[derive(Clone, Debug, Default)]
pub struct OrderLine {
    pub id: Text,
    pub line: u32,
    pub date: Date,
    pub vendor_id: Text,
    pub currency: Currency,
    pub description: Text,
    pub quantity: Decimal,
    pub unit_price: Decimal,
    pub origin: Origin,
}

#[derive(Clone, Debug, Default)]
pub struct Receipt {
    pub id: Text,
    pub date: Date,
    pub order: Text,
    pub order_line: Option<u32>,
    /// A return is negative.
    pub quantity: Decimal,
    pub origin: Origin,
}

/// A line of a bill, or of a posting history.
#[derive(Clone, Debug, Default)]
pub struct BillLine {
    pub id: Text,
    pub line: u32,
    /// The vendor's own number for the bill.
    pub number: Text,
    pub date: Date,
    pub vendor_id: Text,
    pub vendor: Text,
    pub order: Text,
    pub order_line: Option<u32>,
    pub description: Text,
    pub quantity: Option<Decimal>,
    pub unit_price: Option<Decimal>,
    /// In the bill's currency; a credit note is negative.
    pub amount: Money,
    /// Empty where the line asks for coding.
    pub account: Text,
    pub department: Text,
    pub entity: Text,
    pub service_start: Option<Date>,
    pub service_end: Option<Date>,
    pub entered_by: Text,
    pub approved_by: Text,
    pub origin: Origin,
}

/// The part of a payment that goes to one bill.
#[derive(Clone, Debug, Default)]
pub struct Payment {
    pub id: Text,
    pub date: Date,
    pub vendor_id: Text,
    pub bill: Text,
    pub amount: Money,
    pub method: Text,
    pub reference: Text,
    pub payee_account: Text,
    pub origin: Origin,
}

/// The company's currency for one unit of `currency`.
#[derive(Clone, Debug, Default)]
pub struct Rate {
    pub date: Date,
    pub currency: Currency,
    pub rate: Decimal,
    pub origin: Origin,
}

/// A memo, a contract or one Slack message.
#[derive(Clone, Debug)]
pub struct Note {
    pub id: Text,
    pub part: Part,
    pub date: Option<Date>,
    /// The writer's full name.
    pub author: Text,
    /// Shared by the messages of one Slack thread, which come in the order written.
    pub thread: Text,
    pub text: String,
    pub origin: Origin,
}
