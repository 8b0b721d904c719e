//! `tieout.toml`. An unknown key is refused, so that a typo cannot switch a control off.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Currency, Decimal, Text};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub id: Option<Text>,
    pub company: Text,
    pub currency: Currency,
    pub bank: Vec<BankAccount>,
    pub accounts: Roles,
    pub policy: Policy,
    pub erp: crate::erp::Settings,
    pub payables: Payables,
    pub gate: Gate,
    /// The user's own labels for controls, by control name.
    pub controls: BTreeMap<Text, Text>,
    pub layout: Vec<Layout>,
    pub models: crate::models::Models,
}

/// A cash account and the statements that belong to it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BankAccount {
    pub account: Text,
    /// A glob over paths inside the company folder.
    pub files: Option<String>,
    /// The bank's number for the account, or its last digits, for files that hold several accounts.
    pub number: Option<Text>,
    pub currency: Option<Currency>,
}

/// The accounts that drafts post to.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Roles {
    pub payables: Option<Text>,
    pub receivables: Option<Text>,
    pub inventory: Option<Text>,
    pub accrued: Option<Text>,
    pub prepaid: Option<Text>,
    pub suspense: Option<Text>,
    pub bank_fees: Option<Text>,
    pub interest: Option<Text>,
    pub rounding: Option<Text>,
    pub price_variance: Option<Text>,
    pub fx: Option<Text>,
    /// Where unrealised exchange differences go, if not to `fx`.
    pub unrealised_fx: Option<Text>,
    /// The account that an ERP credits on receipt and debits on billing.
    pub received_not_billed: Option<Text>,
}

impl Roles {
    /// Each role with its key in `tieout.toml`.
    pub fn each(&mut self) -> impl Iterator<Item = (&'static str, &mut Option<Text>)> {
        [
            ("payables", &mut self.payables),
            ("receivables", &mut self.receivables),
            ("inventory", &mut self.inventory),
            ("accrued", &mut self.accrued),
            ("prepaid", &mut self.prepaid),
            ("suspense", &mut self.suspense),
            ("bank_fees", &mut self.bank_fees),
            ("interest", &mut self.interest),
            ("rounding", &mut self.rounding),
            ("price_variance", &mut self.price_variance),
            ("fx", &mut self.fx),
            ("unrealised_fx", &mut self.unrealised_fx),
            ("received_not_billed", &mut self.received_not_billed),
        ]
        .into_iter()
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    /// The payment size above which a second approver is needed.
    pub approval_limit: Option<Decimal>,
    /// The people whose word sets policy.
    pub owners: Vec<Text>,
    /// Above this amount an approval takes two people.
    pub materiality: Decimal,
    /// The share of wrong codings, in the replay of past months, up to which bills are coded without asking.
    pub max_error: f64,
    pub stale_deposit_business_days: i32,
    pub stale_payment_days: i32,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            approval_limit: None,
            owners: Vec::new(),
            materiality: 50_000.into(),
            max_error: 0.01,
            stale_deposit_business_days: 5,
            stale_payment_days: 90,
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Payables {
    pub price_tolerance: Tolerance,
    pub quantity_tolerance: Tolerance,
    pub rate_tolerance: Tolerance,
    /// Order lines billed to these accounts need no receipt.
    pub service_accounts: Vec<Text>,
    /// Payments no more than this many days apart can be parts of one.
    pub split_days: u16,
}

impl Default for Payables {
    fn default() -> Self {
        let (price_tolerance, quantity_tolerance, rate_tolerance, service_accounts) = Default::default();
        Self { price_tolerance, quantity_tolerance, rate_tolerance, service_accounts, split_days: 3 }
    }
}

/// A difference passes if it is within every limit that is set. With none set, none passes.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tolerance {
    pub percent: Option<Decimal>,
    /// In the company's currency.
    pub amount: Option<Decimal>,
}

/// What may be resolved without a person.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Gate {
    /// The kinds that clear themselves once code has proved them.
    pub kinds: Vec<Text>,
    pub item_cap: Decimal,
    pub month_cap: Decimal,
}

impl Default for Gate {
    fn default() -> Self {
        Self { kinds: vec!["rounding".into(), "returned_item".into()], item_cap: 1.into(), month_cap: 100.into() }
    }
}

/// How to read the files that `files` matches, where they cannot be understood unaided.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Layout {
    pub files: String,
    pub dates: Option<DateOrder>,
    pub decimal: Option<DecimalMark>,
    /// The sign of money out, in a statement with one column of amounts.
    pub money_out: Option<Sign>,
    /// The worksheet to read.
    pub sheet: Option<Text>,
    /// For each field, its heading or its column's number from 1. An empty heading leaves the field out.
    pub columns: BTreeMap<Text, Text>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum DateOrder {
    Dmy,
    Mdy,
    Ymd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum DecimalMark {
    Point,
    Comma,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Sign {
    Positive,
    Negative,
}
