//! ISO 20022 camt.052, camt.053 and camt.054, in every version.

use books::{Balance, BankLine, Currency, Decimal, Money, Part, Problem, Statement, Text};
use roxmltree::Node;

use crate::job::Job;
use crate::markup::{Paths, Xml};
use crate::{proof, value};

/// Which of the three messages an element is.
pub fn format(node: Node) -> Option<&'static str> {
    let formats =
        [("BkToCstmrAcctRpt", "camt.052"), ("BkToCstmrStmt", "camt.053"), ("BkToCstmrDbtCdtNtfctn", "camt.054")];
    formats.into_iter().find(|(name, _)| node.tag_name().name().starts_with(name)).map(|(_, format)| format)
}

pub fn read(xml: &Xml, job: &mut Job) -> Result<(), Problem> {
    for message in xml.document.descendants() {
        let Some(format) = format(message) else { continue };
        job.holds(Part::Bank, format)?;
        message.named("Stmt|Rpt|Ntfctn").for_each(|report| statements(xml, report, job));
    }
    Ok(())
}

/// A report's statement, or one for each currency that its entries are in.
fn statements(xml: &Xml, report: Node, job: &mut Job) {
    let own = Some(report.words("Acct/Ccy")).filter(|code| !code.is_empty());
    let currency = super::currency(
        own.or(report.at("Bal/Amt").and_then(|amount| amount.attribute("Ccy"))).unwrap_or_default(),
        job,
    );
    let mut lines: Vec<_> = report.named("Ntry").filter_map(|node| entry(xml, node, currency, job)).collect();
    if let Some(count) = report.number("TxsSummry/TtlNtries/NbOfNtries") {
        proof::compare(job, xml.line(report), "number of lines", count, report.named("Ntry").count().into());
    }
    super::put_oldest_first(&mut lines);
    let currencies = || {
        report.named("Bal").filter(|node| matches!(balance_code(*node), "OPBD" | "PRCD" | "CLBD")).map(stated_currency)
    };
    if currencies().any(|other| Some(other) != currencies().next()) {
        job.gap(xml.line(report), "the opening and the closing balance are in different currencies".into());
    }
    loop {
        let currency = lines.first().map_or(currency, |line| line.amount.currency());
        let others = lines.extract_if(.., |line| line.amount.currency() != currency).collect();
        job.records.statements.push(Statement {
            signs_assumed: false,
            number: report.words("Acct/Id/IBAN|Acct/Id/Othr/Id|Acct/Id/PrtryAcct/Id|Acct/Id/BBAN").into(),
            currency,
            opening: balance(report, "OPBD", currency).or_else(|| balance(report, "PRCD", currency)),
            closing: balance(report, "CLBD", currency),
            lines: std::mem::replace(&mut lines, others),
            origin: job.origin(xml.line(report)),
        });
        if lines.is_empty() {
            break;
        }
    }
}

fn stated_currency(node: Node) -> Option<Currency> {
    node.at("Amt")?.attribute("Ccy")?.parse().ok()
}

/// The indicator gives the direction, also of a reversal.
fn signed(node: Node) -> Option<Decimal> {
    let size = node.number("Amt")?.abs();
    [("CRDT", size), ("DBIT", -size)]
        .into_iter()
        .find(|(side, _)| *side == node.words("CdtDbtInd"))
        .map(|(_, amount)| amount)
}

fn balance_code<'a>(node: Node<'a, 'a>) -> &'a str {
    node.words("Tp/CdOrPrtry/Cd|Tp/CdOrPrtry/Prtry|Tp/Cd")
}

fn balance(report: Node, code: &str, currency: Currency) -> Option<Balance> {
    let is_wanted =
        |node: &Node| balance_code(*node) == code && stated_currency(*node).is_none_or(|stated| stated == currency);
    let node = report.named("Bal").find(is_wanted)?;
    Some(Balance { date: node.date("Dt/Dt|Dt/DtTm"), amount: Money::rounded(signed(node)?, currency) })
}

/// One line, whatever number of payments it holds: their details go into its description.
fn entry(xml: &Xml, node: Node, currency: Currency, job: &mut Job) -> Option<BankLine> {
    let line = xml.line(node);
    if matches!(node.words("Sts/Cd|Sts"), "PDNG" | "INFO" | "FUTR") {
        job.skip(line, "pending or declined");
        return None;
    }
    let (date, amount) = (node.date("BookgDt/Dt|BookgDt/DtTm|ValDt/Dt|ValDt/DtTm"), signed(node));
    if date.is_none() {
        job.refuse(xml.lacks(node, "date", "BookgDt/Dt", job));
    }
    if amount.is_none() {
        job.refuse(xml.lacks(node, "amount and side", "Amt", job));
    }
    let (date, amount) = date.zip(amount)?;
    let details: Vec<_> =
        std::iter::once(node).chain(node.named("NtryDtls")).flat_map(|node| node.named("TxDtls")).collect();
    // A reversal keeps the roles of the payment that it undoes.
    let is_payer = amount.is_sign_positive() != (node.words("RvslInd") == "true");
    let party_path =
        if is_payer { "RltdPties/Dbtr/Nm|RltdPties/Dbtr/Pty/Nm" } else { "RltdPties/Cdtr/Nm|RltdPties/Cdtr/Pty/Nm" };
    let batch = super::reference(node.words("NtryDtls/Btch/PmtInfId|Btch/PmtInfId"));
    let (party, reference) = match details[..] {
        [only] => (value::joined([only.words(party_path)]), super::reference(only.words("Refs/ChqNb|Refs/EndToEndId"))),
        _ => (Text::default(), batch.clone()),
    };
    let mut pieces = vec![node.words("AddtlNtryInf"), &batch];
    for detail in &details {
        pieces.push(detail.words(party_path));
        pieces.extend(
            Some(detail.words("Refs/EndToEndId")).filter(|id| details.len() > 1 && !super::reference(id).is_empty()),
        );
        let remittance = detail.at("RmtInf").into_iter().flat_map(|node| node.descendants());
        let telling = remittance
            .filter(|node| matches!(node.tag_name().name(), "Ustrd" | "Ref" | "Nb" | "CdtrRef" | "AddtlRmtInf"));
        pieces.extend(telling.filter_map(|node| node.text()).chain([detail.words("AddtlTxInf")]));
    }
    let mut seen = rustc_hash::FxHashSet::default();
    Some(BankLine {
        id: super::reference(node.words("AcctSvcrRef")),
        date,
        description: value::joined(pieces.into_iter().filter(|piece| seen.insert(*piece))),
        party,
        reference,
        amount: job.booked(amount, stated_currency(node).unwrap_or(currency), line),
        balance: None,
        origin: job.origin(line),
    })
}
