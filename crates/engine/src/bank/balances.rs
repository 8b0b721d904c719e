//! Each account's two balances at the month's end, and the proof that its statements are complete.

use books::{BankLine, Currency, Date, Money, Part, Period, Text, day_number};

use super::opening::Opening;
use super::pool::Pool;
use crate::finding::BankFacts;
use crate::{Books, CashAccount, Control, Finding, Record, Standing};

pub static COMPLETENESS: Control = Control { name: "statements", label: "BANK-02", needs: &[Part::Bank] };

/// An account with this many lines in a month has no quiet week.
const BUSY_MONTH: usize = 40;
const QUIET_DAYS: i32 = 7;

/// A figure that the files do not give is `None`.
#[derive(Clone, Debug)]
pub struct Balances {
    pub account: Text,
    pub currency: Currency,
    pub bank: Option<Money>,
    pub ledger: Option<Money>,
    /// Whether its lines were matched up to the month's end.
    pub is_reconciled: bool,
}

fn total(currency: Currency, lines: &[BankLine]) -> Money {
    Money::total(currency, lines.iter().map(|line| line.amount))
}

fn incomplete(
    kind: &'static str,
    subject: String,
    date: Date,
    amount: Money,
    explanation: String,
    remedy: &str,
) -> Finding {
    let finding = Finding::new(&COMPLETENESS, kind, &subject, date, amount);
    Finding { explanation, remedy: remedy.into(), standing: Standing::Incomplete, ..finding }
}

fn with_gap(finding: Finding, account: &Text, gap: Money) -> Finding {
    Finding {
        bank: Some(Box::new(BankFacts { gaps: smallvec::smallvec![(account.clone(), gap)], ..BankFacts::default() })),
        ..finding
    }
}

pub fn of_account(pool: &Pool, place: u32, opening: &Opening, findings: &mut Vec<Finding>) -> Balances {
    let (books, end) = (pool.books, pool.period.last_day());
    let account = &books.cash_accounts[place as usize];
    let (code, currency) = (&account.code, account.currency);
    let lines = &books.bank[account.lines.clone()];
    let lines = &lines[..lines.partition_point(|line| line.date <= end)];
    findings.extend(breaks(books, account, end).chain(disputes(books, account, end)));

    // The last balance by the month's end, else the first after it, carried over the lines in between.
    let stated =
        account.balances.iter().rfind(|it| it.after <= lines.len() && it.date <= end).or(account.balances.first());
    let all = &books.bank[account.lines.clone()];
    let between = |from, to| total(currency, all.get(from..to).unwrap_or_default());
    let bank = stated.map(|it| it.amount + between(it.after, lines.len()) - between(lines.len(), it.after));
    let booked = opening.ledger.iter().filter(|(_, date, _)| *date <= end).map(|(.., amount)| *amount);
    let mut ledger = Some(opening.brought_forward + Money::total(currency, booked));

    let is_covered = opening.start <= end && account.closes.is_some_and(|day| day >= pool.period.first_day());
    if !opening.can_reconcile {
        let explanation = format!(
            "The statements of {} are in {currency}, and its ledger lines give no amounts in {currency}.",
            books.account_title(code)
        );
        let remedy = "Export the ledger with each line's currency and foreign amount.";
        findings.push(incomplete(
            "missing_foreign_amounts",
            format!("foreign {code}"),
            end,
            Money::zero(currency),
            explanation,
            remedy,
        ));
        ledger = None;
    } else if opening.start <= end {
        findings.extend(if is_covered {
            stops_early(books, account, lines, pool.period)
        } else {
            Some(no_statement(books, code, currency, pool.period))
        });
        match pool.opening_left(place, opening).filter(|left| !left.is_zero()) {
            Some(_) if !opening.has_history && pool.opening_explained[place as usize].is_zero() => ledger = None,
            Some(left) => findings.push(opening_difference(books, code, opening.start, left)),
            None => {}
        }
    }
    let is_reconciled = is_covered && opening.can_reconcile;
    Balances { account: code.clone(), currency, bank: bank.filter(|_| is_covered), ledger, is_reconciled }
}

/// The accounts that the settings call banks and that have no statement at all.
pub fn without_statements(books: &Books, period: Period, findings: &mut Vec<Finding>) -> Vec<Balances> {
    let mut codes: Vec<&Text> = books.settings.bank.iter().map(|bank| &bank.account).collect();
    codes.sort_unstable();
    codes.dedup();
    codes.retain(|code| books.cash_accounts.iter().all(|account| account.code != **code));
    let balances = codes.into_iter().map(|code| {
        findings.push(no_statement(books, code, books.currency(), period));
        let lines = books.ledger.iter().filter(|line| line.account == *code && line.date <= period.last_day());
        let forward = books.brought_forward.iter().filter(|it| it.account == *code).map(|it| it.amount);
        let ledger = Some(Money::total(books.currency(), lines.map(|line| line.amount).chain(forward)));
        Balances { account: code.clone(), currency: books.currency(), bank: None, ledger, is_reconciled: false }
    });
    balances.collect()
}

/// Each place where one stated balance, plus the lines that follow, does not make the next.
fn breaks<'a>(books: &'a Books, account: &'a CashAccount, end: Date) -> impl Iterator<Item = Finding> + 'a {
    let lines = &books.bank[account.lines.clone()];
    account.balances.windows(2).filter(move |pair| pair[1].date <= end).filter_map(move |pair| {
        let (before, stated) = (pair[0], pair[1]);
        let expected = before.amount + total(account.currency, lines.get(before.after..stated.after)?);
        let gap = Some(stated.amount - expected).filter(|gap| !gap.is_zero())?;
        let explanation = format!(
            "On {} the bank states {} for {} ({}:{}), but its balance of {} and the lines since make {expected}: lines worth {gap} are missing or altered.",
            stated.date,
            stated.amount,
            books.account_title(&account.code),
            books.files[stated.origin.file as usize].0,
            stated.origin.line,
            before.date,
        );
        let subject = format!("gap {} {} {}", account.code, stated.date, gap.plain());
        let remedy = format!("Export the statement from {} to {} again.", before.date, stated.date);
        let mut finding = incomplete("statement_gap", subject, stated.date, gap, explanation, &remedy);
        let next = before.after.min(lines.len().checked_sub(1)?);
        finding.supporting.push(Record::Bank((account.lines.start + next) as u32));
        Some(with_gap(finding, &account.code, gap))
    })
}

/// Two exports of the same days that disagree. Nothing says for sure which is the corrected one.
fn disputes<'a>(books: &'a Books, account: &'a CashAccount, end: Date) -> impl Iterator<Item = Finding> + 'a {
    account.disputed.chunk_by(|a, b| a.origin.file == b.origin.file).filter(move |lines| lines[0].date <= end).map(|lines| {
        let (first, file) = (&lines[0], &books.files[lines[0].origin.file as usize].0);
        let explanation = format!(
            "Another statement of {} covers the same days as {file} and lacks {} of its lines, which were left out. The first is line {}: {}, {}, \"{}\".",
            books.account_title(&account.code), lines.len(), first.origin.line, first.date, first.amount, first.description,
        );
        let remedy = format!("Remove the statement that is wrong, or approve this if it is {file}.");
        let subject = format!("dispute {} {} {}", account.code, first.date, first.amount.plain());
        incomplete("statements_disagree", subject, first.date, total(account.currency, lines), explanation, &remedy)
    })
}

fn stops_early(books: &Books, account: &CashAccount, lines: &[BankLine], period: Period) -> Option<Finding> {
    let last = account.closes?;
    let this_month = lines.len() - lines.partition_point(|line| line.date < period.first_day());
    (this_month >= BUSY_MONTH && day_number(period.last_day()) - day_number(last) > QUIET_DAYS).then(|| {
        let explanation =
            format!("The statements of {}, a busy account, stop on {last}.", books.account_title(&account.code));
        let remedy = "Export the rest of the month, or approve this if the account really had no later lines.";
        incomplete(
            "missing_statement",
            format!("early end {} {period}", account.code),
            last,
            Money::zero(account.currency),
            explanation,
            remedy,
        )
    })
}

fn no_statement(books: &Books, code: &str, currency: Currency, period: Period) -> Finding {
    let explanation =
        format!("No statement of {} reaches into {period}, so it is not reconciled.", books.account_title(code));
    let remedy = "Add the month's statement to the bank folder, or approve this if the account is dormant.";
    incomplete(
        "missing_statement",
        format!("none {code} {period}"),
        period.last_day(),
        Money::zero(currency),
        explanation,
        remedy,
    )
}

fn opening_difference(books: &Books, code: &Text, start: Date, left: Money) -> Finding {
    let explanation = format!(
        "When the statements of {} begin, on {start}, the bank is {} {} the ledger, and no set of earlier ledger lines accounts for that.",
        books.account_title(code),
        left.abs(),
        if left.is_positive() { "above" } else { "below" },
    );
    let remedy =
        "Add the earlier statements or ledger. If the difference is real, approve it with an account of your choice.";
    with_gap(incomplete("opening_difference", format!("opening {code}"), start, left, explanation, remedy), code, left)
}
