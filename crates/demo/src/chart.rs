//! The chart of accounts. Scenarios name an account by its job; its code and name vary by company.

use books::{Account, AccountClass, Text, format_text};
use fastrand::Rng;

use crate::style::pick;

macro_rules! accounts {
    ($($account:ident $group:literal $names:expr,)*) => {
        /// A general ledger account.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Gl { $($account),* }

        /// Each account with the first digit of its code and the names that it goes by.
        const ACCOUNTS: &[(Gl, u32, &[&str])] = &[$((Gl::$account, $group, &$names)),*];
    };
}

accounts! {
    Operating 1 ["Main Bank Account", "Business Current Account", "Cash at Bank"],
    PayrollBank 1 ["Payroll Bank Account", "Wages Bank Account"],
    Savings 1 ["Business Savings", "Reserve Bank Account"],
    Receivables 1 ["Trade Receivables", "Trade Debtors"],
    Inventory 1 ["Inventory", "Stock on Hand"],
    Prepaid 1 ["Prepayments", "Prepaid Costs"],
    Equipment 1 ["Plant and Equipment", "Equipment at Cost"],
    Suspense 1 ["Suspense", "Unallocated Items"],
    Payables 2 ["Trade Payables", "Trade Creditors"],
    Accrued 2 ["Accruals", "Accrued Costs"],
    SalesTax 2 ["Sales Tax", "Tax on Sales and Purchases"],
    Capital 3 ["Share Capital", "Owners' Capital"],
    Sales 4 ["Sales", "Trading Income"],
    Interest 4 ["Interest Received", "Interest Earned"],
    Materials 5 ["Materials", "Direct Materials"],
    Freight 5 ["Freight and Carriage", "Delivery Costs"],
    Hosting 5 ["Hosting", "Cloud Services"],
    PriceVariance 5 ["Price Variances", "Purchase Price Differences"],
    Wages 6 ["Wages and Salaries", "Staff Costs"],
    Rent 6 ["Rent", "Premises Rent"],
    Utilities 6 ["Utilities", "Light, Heat and Water"],
    Insurance 6 ["Insurance", "Business Insurance"],
    Software 6 ["Software", "Software and Licences"],
    Telephone 6 ["Telephone and Internet", "Communications"],
    Marketing 6 ["Marketing", "Advertising and Promotion"],
    Travel 6 ["Travel", "Travel and Lodging"],
    Meals 6 ["Meals", "Meals and Entertaining"],
    Office 6 ["Office Costs", "Stationery and Supplies"],
    SmallTools 6 ["Small Equipment", "Minor Tools and Equipment"],
    Repairs 6 ["Repairs", "Repairs and Upkeep"],
    Cleaning 6 ["Cleaning", "Cleaning and Waste"],
    Legal 6 ["Legal Costs", "Legal and Audit"],
    Consulting 6 ["Consulting", "Outside Contractors"],
    Training 6 ["Training", "Staff Development"],
    Research 6 ["Research", "Product Development"],
    CardFees 6 ["Card Processing", "Merchant Costs"],
    BankFees 7 ["Bank Charges", "Bank Service Costs"],
    Rounding 7 ["Rounding", "Small Differences"],
    Fx 7 ["Exchange Differences", "Currency Gains and Losses"],
}

impl Gl {
    /// Where ordinary suppliers' costs go.
    pub const OVERHEADS: [Self; 12] = [
        Self::Materials,
        Self::Freight,
        Self::Utilities,
        Self::Telephone,
        Self::Marketing,
        Self::Travel,
        Self::Office,
        Self::Repairs,
        Self::Cleaning,
        Self::Legal,
        Self::Consulting,
        Self::Training,
    ];

    /// The accounts that `tieout.toml` names, by their keys.
    pub const ROLES: [(&str, Self); 11] = [
        ("payables", Self::Payables),
        ("receivables", Self::Receivables),
        ("inventory", Self::Inventory),
        ("accrued", Self::Accrued),
        ("prepaid", Self::Prepaid),
        ("suspense", Self::Suspense),
        ("bank_fees", Self::BankFees),
        ("interest", Self::Interest),
        ("rounding", Self::Rounding),
        ("price_variance", Self::PriceVariance),
        ("fx", Self::Fx),
    ];
}

pub struct Chart {
    pub accounts: Vec<Account>,
}

impl Chart {
    pub fn new(rng: &mut Rng) -> Self {
        let (separator, digits, step) = pick(rng, &[("", 2, 5), ("", 3, 40), ("", 4, 300), ("-", 4, 450)]);
        let start = rng.u32(1..=5) * step / 5;
        let account = |(index, &(_, group, names)): (usize, &(Gl, u32, &[&str]))| {
            let place = ACCOUNTS[..index].iter().filter(|earlier| earlier.1 == group).count() as u32;
            let class = match group {
                1 => AccountClass::Asset,
                2 => AccountClass::Liability,
                3 => AccountClass::Equity,
                4 => AccountClass::Income,
                _ => AccountClass::Expense,
            };
            let code = format_text!("{group}{separator}{:0digits$}", start + place * step);
            Account { code, name: pick(rng, names).into(), class: Some(class), ..Account::default() }
        };
        Self { accounts: ACCOUNTS.iter().enumerate().map(account).collect() }
    }

    pub fn account(&self, account: Gl) -> &Account {
        &self.accounts[account as usize]
    }

    pub fn code(&self, account: Gl) -> Text {
        self.account(account).code.clone()
    }
}
