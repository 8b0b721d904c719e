//! How a table tells debits from credits: by column, by flag or by sign.

use books::{Decimal, Part};

use super::columns::{Columns, Sample};
use super::headings::Field;
use crate::value::number::{self, Side};
use crate::words::Word;

#[derive(Clone, Copy, Default)]
pub struct Sides {
    /// Whether debits, and credits, are written with a minus that only repeats their side.
    pub debits_negative: bool,
    pub credits_negative: bool,
    /// The side of an amount without a flag, where only the other side is ever flagged.
    pub unflagged: Option<Side>,
}

pub fn flag(cell: &str) -> Option<Side> {
    match cell {
        "" => None,
        "-" => Some(Side::Debit),
        "+" => Some(Side::Credit),
        _ if Word::Debit.is(cell) => Some(Side::Debit),
        _ => Word::Credit.is(cell).then_some(Side::Credit),
    }
}

/// How many amounts of one side are positive, and how many negative.
#[derive(Clone, Copy, Default)]
struct Signs {
    positive: usize,
    negative: usize,
}

impl Signs {
    fn of(values: impl Iterator<Item = Decimal>) -> Self {
        values.filter(|value| !value.is_zero()).fold(Self::default(), |signs, value| Self {
            positive: signs.positive + usize::from(value.is_sign_positive()),
            negative: signs.negative + usize::from(value.is_sign_negative()),
        })
    }

    fn any(self) -> bool {
        self.positive + self.negative > 0
    }
}

/// The signs of the amounts flagged as debits, as credits and as neither.
fn by_flag(sample: &Sample, amount: usize, flags: Option<usize>) -> [Signs; 3] {
    let flagged: Vec<_> = (sample.rows.iter())
        .filter_map(|row| {
            let figure = number::figure(row.get(amount)?)?;
            Some((figure.side.or_else(|| flag(row.get(flags?)?)), figure.rough()?))
        })
        .collect();
    [Some(Side::Debit), Some(Side::Credit), None]
        .map(|side| Signs::of(flagged.iter().filter(|(flag, _)| *flag == side).map(|(_, value)| *value)))
}

/// `sample` holds only dated rows.
pub fn settle(part: Part, columns: &mut Columns, sample: &Sample) -> Sides {
    // In a ledger a negative debit is a correction, so there only a column without exception counts as signed.
    let is_negative = |signs: Signs| signs.negative > signs.positive && (part == Part::Bank || signs.positive == 0);
    let Some(amount) = columns.get(Field::Amount) else {
        let signs = |field| {
            Signs::of(columns.get(field).into_iter().flat_map(|column| sample.values(column)).filter_map(number::rough))
        };
        let (debits, credits) = (signs(Field::Debit), signs(Field::Credit));
        let is_reversal = part != Part::Bank && is_negative(debits) && is_negative(credits);
        columns.set(Field::Side, None);
        return Sides {
            debits_negative: is_negative(debits) && !is_reversal,
            credits_negative: is_negative(credits) && !is_reversal,
            unflagged: None,
        };
    };
    if !columns.has(Field::Side) && matches!(part, Part::Bank | Part::Ledger) {
        let found = (0..sample.width()).find(|column| is_flag_column(*column, amount, columns, sample));
        if found.is_some() && found == columns.get(Field::Description) {
            let rest = std::mem::take(&mut columns.more_text);
            columns.describe_with(rest);
        }
        columns.set(Field::Side, found);
    }
    let [debits, credits, neither] = by_flag(sample, amount, columns.get(Field::Side));
    let unflagged = match (debits.any(), credits.any()) {
        _ if neither.negative > 0 => None,
        (true, false) => Some(Side::Credit),
        (false, true) => Some(Side::Debit),
        _ => None,
    };
    Sides { debits_negative: is_negative(debits), credits_negative: is_negative(credits), unflagged }
}

/// Whether a column without a telling heading holds nothing but flags, which the amounts need.
fn is_flag_column(column: usize, amount: usize, columns: &Columns, sample: &Sample) -> bool {
    let is_text = [Field::Description, Field::Type].iter().any(|field| columns.get(*field) == Some(column));
    if !(columns.is_free(column) || is_text)
        || !sample.cells(column).all(|cell| cell.is_empty() || flag(cell).is_some())
    {
        return false;
    }
    let [debits, credits, neither] = by_flag(sample, amount, Some(column));
    let is_unsigned = debits.negative + credits.negative + neither.negative == 0;
    let is_beside = column.abs_diff(amount) <= 2 && sample.values(column).any(|cell| cell.len() > 1 || is_text);
    let spends_positive =
        debits.any() && debits.negative == 0 && credits.any() && credits.positive == 0 && !neither.any();
    spends_positive || is_unsigned && (debits.any() && credits.any() || (debits.any() || credits.any()) && is_beside)
}
