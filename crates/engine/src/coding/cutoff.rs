//! The months that a cost belongs to, and the entries that put it there.

use std::collections::BTreeMap;

use books::{AccountClass, BillLine, Date, Decimal, Entry, ItemId, Marker, Money, Part, Period, day_number};

use super::dates::{self, Written};
use super::{line_name, naming};
use crate::{Books, Context, Control, Finding, Record, Standing};

pub static CONTROL: Control = Control { name: "cutoff", label: "CODE-02", needs: &[Part::Bills] };

/// Service dates further than this from the bill are more likely a slip than a contract.
const MONTHS_BEFORE: i32 = 24;
const MONTHS_AFTER: i32 = 60;

pub type Periods = BTreeMap<Period, Money>;

/// The first and last day of service, if the line gives them; or why they are unclear.
pub fn service(line: &BillLine) -> Result<Option<(Date, Date)>, String> {
    let own_month = |day| Period::of(day) == Period::of(line.date);
    let (first, last) = match (line.service_start, line.service_end) {
        (Some(first), Some(last)) => (first, last),
        (start, end) => match written(line) {
            Written::Span(first, last) if start.is_none_or(|it| it == first) && end.is_none_or(|it| it == last) => {
                (first, last)
            }
            _ if start.or(end).is_some() => return Err("Only one of its two service dates is given.".into()),
            Written::Nothing => return Ok(None),
            Written::Day(day) if own_month(day) => return Ok(None),
            _ => return Err(format!("The dates in \"{}\" do not say clearly what it covers.", line.description)),
        },
    };
    check(first, last, line.date).map(|()| Some((first, last)))
}

/// `12 months from March` and `last month` speak of more than the dates in them.
fn written(line: &BillLine) -> Written {
    let says = |cues: &[&str]| crate::payables::has_word(&line.description, cues);
    let found = dates::read(&line.description, line.date);
    let gives_one_end = || {
        says(&["from", "starting", "commencing", "ended", "ending"]) && says(&["annual", "year", "months", "quarter"])
    };
    match found {
        Written::Span(first, last) if Period::of(first) == Period::of(last) && gives_one_end() => Written::Unclear,
        // A service date in its own column bears the text out.
        Written::Span(first, last)
            if line.service_start.or(line.service_end).is_none()
                && naming::is_doubtful(&line.description, (first, last), line.date) =>
        {
            Written::Unclear
        }
        Written::Day(_) if gives_one_end() => Written::Unclear,
        Written::Nothing if says(&["month", "quarter"]) && says(&["last", "prior", "previous", "next"]) => {
            Written::Unclear
        }
        _ => found,
    }
}

/// Whether a bill dated `billed` can be for these days.
pub fn check(first: Date, last: Date, billed: Date) -> Result<(), String> {
    let away = |day| Period::of(day).months_since(Period::of(billed));
    if last < first {
        Err(format!("The service ends on {last}, before it starts on {first}."))
    } else if away(first) < -MONTHS_BEFORE || away(last) > MONTHS_AFTER {
        Err(format!("The service dates, {first} to {last}, are years from the bill's."))
    } else {
        Ok(())
    }
}

/// Splits `amount` by days; the last month takes the rounding.
pub fn split(amount: Money, (first, last): (Date, Date)) -> Periods {
    let days = |from: Date, to: Date| Decimal::from(day_number(to) - day_number(from) + 1);
    let mut left = amount;
    let part = |month: Period| {
        let covered = days(first.max(month.first_day()), last.min(month.last_day()));
        let share = Money::rounded(amount.decimal().saturating_mul(covered) / days(first, last), amount.currency());
        let part = if month.contains(last) { left } else { share };
        left -= part;
        (month, part)
    };
    Period::of(first).through(Period::of(last)).map(part).collect()
}

/// A coded line with service dates.
pub struct Spread<'a> {
    /// Its place in `Books::bills`.
    pub bill: u32,
    pub account: &'a str,
    pub department: &'a str,
    pub service: (Date, Date),
    /// The month whose ledger holds the bill, or will.
    pub booked: Period,
    /// The vendor's usual expense account, for a bill that goes straight to prepaid.
    pub expense: Option<&'a str>,
}

/// The accrual or the prepaid schedule that the month being closed needs for the line. Earlier months are closed,
/// so their share stays in this one.
pub fn finding(context: Context, spread: &Spread) -> Option<Finding> {
    let Context { books, period, .. } = context;
    let (line, roles) = (&books.bills[spread.bill as usize], &books.settings.accounts);
    let own = books.in_own_currency(line.amount, line.date);
    let parts = split(own.unwrap_or(line.amount), spread.service);
    let total = |parts: &Periods| Money::total(own.unwrap_or(line.amount).currency(), parts.values().copied());
    let (so_far, later): (Periods, Periods) = parts.into_iter().partition(|(month, _)| *month <= period);

    let in_prepaid = roles.prepaid.as_deref() == Some(spread.account);
    if !in_prepaid && !may_be_expense(books, spread.account) {
        return None;
    }
    let expense = if in_prepaid { spread.expense } else { Some(spread.account) };
    let accrues = spread.booked > period;
    let (kind, role, holding, amount, subject) = match accrues {
        true => ("accrual", "accrued", &roles.accrued, total(&so_far), accrual_subject(line, period)),
        false if in_prepaid => ("prepaid", "prepaid", &roles.prepaid, total(&so_far) + total(&later), line_name(line)),
        false => ("prepaid", "prepaid", &roles.prepaid, total(&later), line_name(line)),
    };
    let mut finding = Finding::new(&CONTROL, kind, &subject, line.date.min(period.last_day()), amount);
    let decided_earlier = context.decisions.verdicts.get(&finding.id).is_some_and(|it| it.subject().period < period);
    if amount.is_zero() || decided_earlier {
        return None;
    }
    (finding.records, finding.monthly) = (vec![Record::Bill(spread.bill)], true);
    let covers = format!(
        "{}'s bill {} covers {} to {}",
        context.books.vendor_of(line),
        line.id,
        spread.service.0,
        spread.service.1
    );
    finding.explanation = match accrues {
        true => {
            format!("{covers} and is booked in {}; {amount} of it is a cost by the end of {period}.", spread.booked)
        }
        false => format!("{covers}; {} of it belongs after {period}.", total(&later)),
    };
    let (Some(expense), Some(holding), Some(_)) = (expense, holding.as_deref(), own) else {
        finding.standing = Standing::Incomplete;
        finding.remedy = match (expense, own) {
            (None, _) => "Write the entry that releases it to an expense account.".into(),
            (_, None) => format!("Add a {} rate for {}.", line.amount.currency(), line.date),
            _ => format!("Name the account under [accounts] in tieout.toml, as `{role}`."),
        };
        return Some(finding);
    };
    let charge = |month, amount| charge(month, expense, holding, spread.department, amount);
    let now = if accrues || in_prepaid { total(&so_far) } else { -total(&later) };
    let then = if accrues { Periods::from([(period.plus(1), -now)]) } else { later };
    let months = std::iter::once((period, now)).chain(then).filter(|(_, amount)| !amount.is_zero());
    finding.entries = months.map(|(month, amount)| charge(month, amount)).collect();
    finding.remedy =
        if accrues { "Approve the accrual and its reversal." } else { "Approve the prepaid schedule." }.into();
    if in_prepaid {
        finding.standing = Standing::Doubtful;
        finding.remedy =
            format!("Check that {} is the right expense account, then approve.", books.account_title(expense));
    }
    Some(finding)
}

pub fn may_be_expense(books: &Books, account: &str) -> bool {
    books.account(account).and_then(|account| account.class).is_none_or(|class| class == AccountClass::Expense)
}

fn accrual_subject(line: &BillLine, period: Period) -> String {
    format!("{} {period}", line_name(line))
}

/// The payables controls accrue a line that has an account, unless its accrual was booked while it had none.
pub fn accrues(books: &Books, line: &BillLine, period: Period) -> bool {
    line.account.is_empty() || {
        let item = ItemId::of(CONTROL.name, &accrual_subject(line, period));
        books.lines_marked(Marker { item, attempt: 0, step: 0, undoes: false }).next().is_some()
    }
}

fn charge(month: Period, expense: &str, holding: &str, department: &str, amount: Money) -> Entry {
    let mut entry = Entry::between(month, expense, holding, amount);
    entry.lines.iter_mut().filter(|line| line.account == expense).for_each(|line| line.department = department.into());
    entry
}
