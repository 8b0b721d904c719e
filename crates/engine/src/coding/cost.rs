//! One cost, as coding sees a ledger line or a bill line.

use books::{Date, Money};

use crate::prefetch::{AHEAD, prefetch_text};
use crate::{Books, Record};

/// A past cost with the account where it ended up, or a bill line that asks for one.
#[derive(Clone, Copy, Debug)]
pub struct Cost<'a> {
    pub record: Record,
    pub id: &'a str,
    pub date: Date,
    pub vendor: &'a str,
    pub entity: &'a str,
    pub department: &'a str,
    pub description: &'a str,
    /// In the company's currency, where a rate is known.
    pub amount: Money,
    pub account: &'a str,
    /// tieout chose the account and nobody changed it, so it is no evidence.
    pub own: bool,
}

impl<'a> Cost<'a> {
    pub fn of_bill(books: &'a Books, at: u32) -> Self {
        let line = &books.bills[at as usize];
        Self {
            record: Record::Bill(at),
            id: &line.id,
            date: line.date,
            vendor: books.vendor_of(line),
            entity: &line.entity,
            department: &line.department,
            description: &line.description,
            amount: books.in_own_currency(line.amount, line.date).unwrap_or(line.amount),
            account: &line.account,
            own: false,
        }
    }

    pub fn size(&self) -> i64 {
        size_of(self.amount)
    }

    fn texts(&self) -> [&'a str; 6] {
        [self.id, self.vendor, self.entity, self.department, self.description, self.account]
    }

    fn with_texts<'t>(&self, [id, vendor, entity, department, description, account]: [&'t str; 6]) -> Cost<'t> {
        let Self { record, date, amount, own, .. } = *self;
        Cost { record, id, date, vendor, entity, department, description, amount, account, own }
    }
}

/// Minor units without the sign, kept small enough to be multiplied.
pub fn size_of(amount: Money) -> i64 {
    amount.minor().abs().min(1 << 56) as i64
}

/// Costs with their own copy of their texts, which can be kept apart from the books.
pub struct Costs {
    texts: String,
    /// Each without its texts, and where those begin and end.
    costs: Vec<(Cost<'static>, [usize; 7])>,
}

impl Costs {
    pub fn new(costs: &[Cost]) -> Self {
        let mut texts = String::new();
        let keep = |(at, cost): (usize, &Cost)| {
            costs.get(at + AHEAD).into_iter().flat_map(Cost::texts).for_each(prefetch_text);
            let mut bounds = [texts.len(); 7];
            for (end, text) in bounds[1..].iter_mut().zip(cost.texts()) {
                texts.push_str(text);
                *end = texts.len();
            }
            (cost.with_texts([""; 6]), bounds)
        };
        Self { costs: costs.iter().enumerate().map(keep).collect(), texts }
    }

    /// Far quicker than `get`, which reads the texts.
    #[inline]
    pub fn is_own(&self, at: usize) -> bool {
        self.costs[at].0.own
    }

    #[inline]
    pub fn get(&self, at: usize) -> Cost<'_> {
        let (cost, bounds) = &self.costs[at];
        cost.with_texts(std::array::from_fn(|text| &self.texts[bounds[text]..bounds[text + 1]]))
    }
}
