//! OFX, QFX and QBO, as SGML or XML. Tags that hold a value need not be closed.

use std::borrow::Cow;

use books::settings::DecimalMark;
use books::{Balance, BankLine, Date, Decimal, Money, Part, Problem, Statement, Text};

use crate::job::Job;
use crate::markup::{self, Lines};
use crate::value::{self, date, number};

const STATEMENTS: [&str; 4] = ["STMTRS", "CCSTMTRS", "INVSTMTRS", "LOANSTMTRS"];
const LISTS: [&str; 3] = ["BANKTRANLIST", "INVTRANLIST", "LOANTRANLIST"];

pub fn is_ofx(head: &str) -> bool {
    head.contains("OFXHEADER")
        || head.starts_with('<') && markup::tags(head).take(3).any(|tag| tag.name.eq_ignore_ascii_case("OFX"))
}

/// The values inside one aggregate, however deep.
#[derive(Default)]
struct Values<'a> {
    line: u32,
    all: Vec<(Text, Cow<'a, str>)>,
}

impl Values<'_> {
    fn get(&self, name: &str) -> &str {
        self.all.iter().find(|(tag, value)| tag == name && !value.is_empty()).map_or("", |(_, value)| value)
    }

    fn has(&self, name: &str) -> bool {
        self.all.iter().any(|(tag, _)| tag == name)
    }

    /// The day as written, whatever time and zone follow.
    fn date(&self, name: &str) -> Option<Date> {
        let text = self.get(name);
        let compact = text.get(..8).filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()));
        date::leading(compact.unwrap_or(text))?.0.settled(None)
    }

    /// OFX allows either decimal mark and no grouping, so the last mark is the decimal one.
    fn amount(&self, name: &str) -> Option<Decimal> {
        let text = self.get(name);
        let has_comma = text.rfind(',') > text.rfind('.');
        number::figure(text)?.value(if has_comma { DecimalMark::Comma } else { DecimalMark::Point })
    }
}

#[derive(Default)]
struct Block<'a> {
    head: Values<'a>,
    balance: Values<'a>,
    lines: Vec<BankLine>,
    /// Lines that call themselves debits but are positive.
    unsigned_debits: usize,
}

pub fn read(text: &str, job: &mut Job) -> Result<(), Problem> {
    job.holds(Part::Bank, "OFX")?;
    let lines = Lines::of(text);
    let (mut block, mut transaction) = (None::<Block>, None::<Values>);
    let (mut in_balance, mut is_whole, mut outside) = (false, false, Values::default());
    for tag in markup::tags(text) {
        let name = Text::from(tag.name).to_ascii_uppercase();
        let (is_statement, is_line) = (STATEMENTS.contains(&&*name), name == "STMTTRN" || name == "LOANSTMTTRN");
        let ends_list = LISTS.contains(&&*name) || name == "LEDGERBAL" || name == "OFX";
        if let Some(values) = transaction.take_if(|_| is_statement || is_line || ends_list) {
            book(&values, block.get_or_insert_default(), job);
        }
        if let Some(block) = block.take_if(|_| is_statement) {
            finish(block, job);
        }
        is_whole =
            if tag.closes { is_whole || is_statement || name == "OFX" } else { is_whole && !is_statement && !is_line };
        let opened = || Values { line: lines.at(tag.offset), all: Vec::new() };
        match &*name {
            "LEDGERBAL" | "AVAILBAL" => in_balance = name == "LEDGERBAL" && !tag.closes,
            _ if tag.closes => {}
            _ if is_statement => (block, in_balance) = (Some(Block { head: opened(), ..Block::default() }), false),
            _ if is_line => transaction = Some(opened()),
            "STMTTRNP" => job.skip(opened().line, "pending or declined"),
            "INVTRAN" => {
                let problem = job.problem("the statement holds trades in securities", "export the cash account alone");
                return Err(problem.at(opened().line));
            }
            _ => {
                let of_block =
                    block.as_mut().map(|block| if in_balance { &mut block.balance } else { &mut block.head });
                let values = transaction.as_mut().or(of_block).unwrap_or(&mut outside);
                values.all.extend((values.all.len() < 100).then(|| (name, tag.text())));
            }
        }
    }
    block.into_iter().for_each(|block| finish(block, job));
    if !is_whole {
        return Err(job.problem("the OFX is cut short: its last statement does not end", "download it again"));
    }
    if job.records.statements.is_empty() {
        let problem = job.problem("the OFX holds no statement", "download the account's transactions again");
        return Err(if outside.get("MESSAGE").is_empty() { problem } else { problem.found(outside.get("MESSAGE")) });
    }
    Ok(())
}

fn book(values: &Values, block: &mut Block, job: &mut Job) {
    let (date, amount) = (values.date("DTPOSTED"), values.amount("TRNAMT"));
    for (what, tag, _) in
        [("date", "DTPOSTED", date.is_none()), ("amount", "TRNAMT", amount.is_none())].into_iter().filter(|lack| lack.2)
    {
        let problem =
            job.problem(format!("the transaction has no readable {what} in <{tag}>"), "download the file again");
        job.refuse(problem.at(values.line).found(values.get(tag)));
    }
    let Some((date, amount)) = date.zip(amount) else { return };
    // With <CURRENCY> the amount is in that currency; with <ORIGCURRENCY> it has been converted already.
    let own = if values.has("CURRENCY") { values.get("CURSYM") } else { "" };
    let stated = [block.head.get("CURDEF"), own].into_iter().find(|code| !code.is_empty()).unwrap_or_default();
    let currency = block.lines.first().map_or_else(|| super::currency(stated, job), |line| line.amount.currency());
    if own.parse().is_ok_and(|own: books::Currency| own != currency) && values.amount("CURRATE") != Some(Decimal::ONE) {
        let message = format!("the transaction is in {own}, but the account is in {currency}");
        job.unfit(
            job.problem(message, "export the statement in another format, with amounts as booked").at(values.line),
        );
    }
    block.unsigned_debits += usize::from(values.get("TRNTYPE").eq_ignore_ascii_case("DEBIT") && amount > Decimal::ZERO);
    // A bank cuts the name at 32 characters, and often repeats it whole in the memo.
    let (name, memo) = (values.get("NAME"), values.get("MEMO"));
    block.lines.push(BankLine {
        id: values.get("FITID").into(),
        date,
        description: value::joined([if memo.starts_with(name) { "" } else { name }, values.get("EXTDNAME"), memo]),
        party: if values.has("PAYEE") { name.into() } else { Text::default() },
        reference: Some(super::reference(values.get("CHECKNUM")))
            .filter(|number| !number.is_empty())
            .unwrap_or_else(|| super::reference(values.get("REFNUM"))),
        amount: job.booked(amount, currency, values.line),
        balance: None,
        origin: job.origin(values.line),
    });
}

fn finish(Block { head, balance, mut lines, unsigned_debits }: Block, job: &mut Job) {
    super::put_oldest_first(&mut lines);
    if unsigned_debits > 0 && lines.iter().all(|line| !line.amount.is_negative()) {
        let message = "lines are marked as debits, but no amount has a minus";
        job.unfit(job.problem(message, "export the statement in another format").at(head.line));
    }
    let currency =
        lines.first().map_or_else(|| super::currency(head.get("CURDEF"), job), |line| line.amount.currency());
    let (as_of, last) = (balance.date("DTASOF"), lines.last().map(|line| line.date));
    let is_closing = as_of.is_none_or(|day| head.date("DTEND").is_none_or(|end| day <= end) && Some(day) >= last);
    if !is_closing {
        job.note("the balance is left out: it is from another day than the end of the list");
    }
    let closing = balance.amount("BALAMT").filter(|_| is_closing);
    job.records.statements.push(Statement {
        signs_assumed: false,
        number: head.get("ACCTID").into(),
        currency,
        opening: None,
        closing: closing.map(|amount| Balance { date: as_of, amount: Money::rounded(amount, currency) }),
        lines,
        origin: job.origin(head.line.max(1)),
    });
}
