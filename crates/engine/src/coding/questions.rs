//! Gathers the lines that hang on one answer into one question.

use books::{BillLine, ItemId, Money, Part, Text};

use super::batch::{Batch, Decided};
use super::coder::Reason;
use super::line_name;
use super::mine::FAR_ABOVE;
use crate::{Books, Control, Finding, Record, Standing};

/// The kind of item that asks about a coding.
pub const QUESTION: &str = "coding_question";

pub static CONTROL: Control = Control { name: "coding", label: "CODE-01", needs: &[Part::Bills] };

/// Gives each line in review its question and the person to ask, and returns the questions.
pub fn ask(batch: &Batch, decided: &mut [Decided]) -> Vec<Finding> {
    let books = batch.books;
    let key = |it: &Decided| {
        let (doubt, (cost, vendor)) = (it.doubt.as_ref()?, batch.coder(it.asked).line(it.asked.place));
        let vendor = batch.coder(it.asked).mined.lines.vendors[vendor as usize].clone();
        let topic = doubt.topic.clone().ok_or(it.asked.place);
        Some((
            (
                vendor,
                doubt.reason,
                topic,
                cost.department.is_empty(),
                books.bills[it.asked.bill as usize].amount.currency(),
            ),
            cost.size(),
        ))
    };
    let mut open: Vec<_> = decided.iter().enumerate().filter_map(|(at, it)| Some((key(it)?, at))).collect();
    open.sort_unstable();
    let mut findings = Vec::new();
    for mut alike in open.chunk_by(|a, b| a.0.0 == b.0.0) {
        while let Some(&((ref topic, least), _)) = alike.first() {
            // One answer speaks for amounts of about its size, unless it is about dates.
            let by_size = topic.1 != Reason::PeriodAmbiguous
                && topic.1 != Reason::LowConfidence
                && !is_by_note(&decided[alike[0].1]);
            let (group, rest) = alike.split_at(alike.partition_point(|it| !by_size || it.0.1 <= least * FAR_ABOVE));
            let mut places: Vec<usize> = group.iter().map(|(_, at)| *at).collect();
            places.sort_unstable();
            findings.push(question(batch, decided, &places));
            alike = rest;
        }
    }
    findings.sort_by_key(|finding| (finding.date, finding.id));
    findings
}

fn is_by_note(decided: &Decided) -> bool {
    !decided.coding.passages.is_empty()
}

fn question(batch: &Batch, decided: &mut [Decided], places: &[usize]) -> Finding {
    let books = batch.books;
    let bill = |at: usize| &books.bills[decided[at].asked.bill as usize];
    let (first, Decided { asked, coding, .. }) = (bill(places[0]), &decided[places[0]]);
    let amount = Money::total(first.amount.currency(), places.iter().map(|&at| bill(at).amount.abs()));
    let mut finding = Finding::new(&CONTROL, QUESTION, &line_name(first), first.date, amount);
    let (id, person) = (finding.id, person(books, first));
    let guess = match coding.account.as_str() {
        "" => String::new(),
        account => format!(" The first guess is {}.", books.account_title(account)),
    };
    finding.standing = Standing::Incomplete;
    finding.records = places.iter().map(|&at| Record::Bill(decided[at].asked.bill)).collect();
    finding.supporting =
        coding.passages.iter().map(|it| Record::Note(it.place)).chain(batch.precedents(*asked)).collect();
    (finding.explanation, finding.remedy) = match coding.reason {
        Some(Reason::PeriodAmbiguous) => (
            format!("Which days does {}'s bill {} cover? {}", books.vendor_of(first), first.id, coding.why),
            format!("Ask {person}, then answer with the first and last day of service."),
        ),
        _ => (
            format!("Which account is {} for? {}{guess}", subject(books, first, places.len()), coding.why),
            format!("Ask {person}, then answer with the account."),
        ),
    };
    let question: Option<ItemId> = Some(id);
    places.iter().for_each(|&at| (decided[at].coding.question, decided[at].coding.ask) = (question, person.clone()));
    finding
}

fn subject(books: &Books, first: &BillLine, lines: usize) -> String {
    let more = if lines > 1 { format!(", with {} more like it,", lines - 1) } else { String::new() };
    format!("{}'s bill {}{more}", books.vendor_of(first), first.id)
}

/// Policy is its owner's to set; with no owner named, whoever handled the bill is asked.
fn person(books: &Books, line: &BillLine) -> Text {
    let named = books.settings.policy.owners.iter().chain([&line.approved_by, &line.entered_by]);
    named.into_iter().find(|name| !name.is_empty()).cloned().unwrap_or_else(|| "the controller".into())
}
