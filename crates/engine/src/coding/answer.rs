//! Turns what a person says into what the log keeps, or refuses it.

use books::policy::{Answer, Ruling, RulingKind};
use books::{Date, ItemId, Period, Text};

use super::batch::{Batch, Decided};
use super::coder::Reason;
use super::reach::vendor_numbers;
use super::rulings::coded_line;
use super::{Study, cutoff, line_name};
use crate::{Books, Context};

/// A person's reply to a question, or their correction of a coded line.
#[derive(Clone, Debug, Default)]
pub struct Reply {
    /// A question's id, a bill's id, or `BILL:LINE`.
    pub about: Text,
    /// A code or a name.
    pub account: Option<Text>,
    pub department: Option<Text>,
    pub service: Option<(Date, Date)>,
    /// It teaches the policy nothing.
    pub this_bill_only: bool,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("`{0}` is not an open coding question or a bill line that asks for coding in {1}")]
    NothingToAnswer(Text, Period),
    #[error("bill {0} has several lines to code; name one, as in {0}:{1}")]
    SeveralLines(Text, u32),
    #[error("`{0}` is not an account in the chart")]
    UnknownAccount(Text),
    #[error("the answer needs {0}")]
    Incomplete(&'static str),
    #[error("{0}")]
    ServiceDates(String),
    #[error("{0}")]
    Unusable(&'static str),
    #[error("{0} does not hold the quoted passage")]
    NotQuoted(Text),
}

fn account_code(books: &Books, given: &str) -> Result<Text, Refusal> {
    let mut named = books.accounts.iter().filter(|account| account.name.eq_ignore_ascii_case(given));
    match (books.allows_account(given), named.next(), named.next()) {
        (true, ..) => Ok(given.into()),
        (false, Some(account), None) => Ok(account.code.clone()),
        _ => Err(Refusal::UnknownAccount(given.into())),
    }
}

pub fn answer(context: Context, study: &Study, reply: &Reply) -> Result<Answer, Refusal> {
    let Context { books, period, decisions } = context;
    let batch = Batch::new(books, &decisions.coding, study);
    let (decided, _) = super::decide(&batch);
    let lines = lines_meant(books, &decided, &reply.about, period)?;
    let bill = |it: &Decided| &books.bills[it.asked.bill as usize];

    let account = reply.account.as_deref().map(|given| account_code(books, given)).transpose()?;
    match lines[0].coding.reason {
        Some(Reason::PeriodAmbiguous) if reply.service.is_none() => {
            return Err(Refusal::Incomplete("the service dates"));
        }
        Some(Reason::PeriodAmbiguous) => {}
        None if reply.service.is_some() || reply.department.is_some() => {}
        _ if account.is_none() => return Err(Refusal::Incomplete("an account")),
        _ => {}
    }
    if let Some((first, last)) = reply.service {
        lines.iter().try_for_each(|it| cutoff::check(first, last, bill(it).date)).map_err(Refusal::ServiceDates)?;
    }
    let department = reply.department.clone().unwrap_or_default();
    let lead = lines[0].asked;
    let places: Vec<_> = lines.iter().filter(|it| it.asked.coder == lead.coder).map(|it| it.asked.place).collect();
    let taught = account.as_deref().or(reply.department.as_ref().map(|_| lines[0].coding.account.as_str()));
    let lesson =
        taught.filter(|_| !reply.this_bill_only).and_then(|account| batch.coder(lead).lesson(&places, account, period));
    Ok(Answer {
        lines: lines.iter().map(|it| coded_line(bill(it), account.as_deref().unwrap_or(""))).collect(),
        lesson: lesson.map(|lesson| Ruling { department: department.clone(), ..lesson }),
        service: reply.service,
        department,
    })
}

fn lines_meant<'d>(
    books: &Books,
    decided: &'d [Decided],
    about: &Text,
    period: Period,
) -> Result<Vec<&'d Decided>, Refusal> {
    let question: Option<ItemId> = about.parse().ok();
    let of_question: Vec<_> =
        decided.iter().filter(|it| question.is_some() && it.coding.question == question).collect();
    let is_named =
        |it: &&Decided| it.coding.bill == about || line_name(&books.bills[it.asked.bill as usize]) == about.as_str();
    match decided.iter().filter(is_named).collect::<Vec<_>>()[..] {
        _ if !of_question.is_empty() => Ok(of_question),
        [] => Err(Refusal::NothingToAnswer(about.clone(), period)),
        [only] => Ok(vec![only]),
        [first, ..] => Err(Refusal::SeveralLines(about.clone(), first.coding.line)),
    }
}

/// Checks a rule or a threshold that a person states outright, and completes it for the log. A quote must stand
/// word for word in its note.
pub fn state(context: Context, ruling: Ruling) -> Result<Ruling, Refusal> {
    let (books, scope) = (context.books, &ruling.scope);
    let conditions = [&scope.entity, &scope.department, &scope.words].iter().any(|it| !it.is_empty());
    let unusable = match ruling.kind {
        _ if [scope.from, scope.up_to].iter().flatten().any(|it| it.is_sign_negative()) => {
            Some("an amount cannot be negative")
        }
        _ if scope.from.zip(scope.up_to).is_some_and(|(from, up_to)| from > up_to) => {
            Some("the amounts are the wrong way round")
        }
        RulingKind::Lesson => Some("only an answer makes a lesson"),
        RulingKind::Rule if scope.vendor.is_empty() && !conditions => {
            Some("a rule needs a vendor, an entity, a department or words")
        }
        RulingKind::Threshold if scope.from.is_none() || scope.up_to.is_some() || conditions => {
            Some("a threshold has one amount, and at most a vendor and a first day")
        }
        _ => None,
    };
    unusable.map_or(Ok(()), |why| Err(Refusal::Unusable(why)))?;
    if let Some(quote) = &ruling.quote {
        let plain = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        let passage = plain(&quote.passage);
        let holds =
            |note: &books::Note| note.id == quote.note && !passage.is_empty() && plain(&note.text).contains(&passage);
        books.notes.iter().any(holds).then_some(()).ok_or_else(|| Refusal::NotQuoted(quote.note.clone()))?;
    }
    let study = Study::of_history(books, &context.decisions.coding, Some(context.period));
    let coder = study.coder(books, &context.decisions.coding);
    let directives =
        vendor_numbers(coder.mined)(&scope.vendor).flatten().and_then(|it| coder.notes.notes.directives.get(&it));
    let settles = directives.into_iter().flatten().map(|it| it.passage.note.clone()).collect();
    Ok(Ruling { account: account_code(books, &ruling.account)?, settles, ..ruling })
}
