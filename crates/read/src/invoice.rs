//! Electronic invoices and credit notes: UBL, and CII as in Factur-X and ZUGFeRD.
//!
//! Each invoice line becomes a bill line, net of tax. Charges and tax follow as lines of their own, so that the
//! bill adds up to what is owed.

use books::{BillLine, Currency, Decimal, Money, Part, Problem, format_text, short_code};
use roxmltree::Node;

use crate::job::Job;
use crate::markup::{Paths, Xml};
use crate::{proof, value};

/// The UNTDID 1001 codes of credit notes.
const CREDIT_NOTES: [&str; 11] = ["81", "83", "261", "262", "296", "308", "381", "396", "420", "458", "532"];

/// Where a syntax keeps each fact. `sections` lead from the root to the elements that other paths start from.
pub struct Syntax {
    format: &'static str,
    roots: &'static [&'static str],
    /// The document's head, its lines' parent, the agreement and the settlement.
    sections: [&'static str; 4],
    number: &'static str,
    date: &'static str,
    kind: &'static str,
    currency: &'static str,
    vendor: &'static str,
    order: &'static str,
    totals: &'static str,
    /// The sum of the lines, the total before tax and the total with tax.
    sums: [&'static str; 3],
    /// The period of the document or of a line, its start and its end.
    period: [&'static str; 3],
    line: &'static str,
    description: &'static str,
    quantity: &'static str,
    price: [&'static str; 2],
    amount: &'static str,
    order_line: &'static str,
}

const UBL: Syntax = Syntax {
    format: "UBL",
    roots: &["Invoice", "CreditNote"],
    sections: ["", "", "", ""],
    number: "ID",
    date: "IssueDate",
    kind: "InvoiceTypeCode|CreditNoteTypeCode",
    currency: "DocumentCurrencyCode",
    vendor: "AccountingSupplierParty/Party/PartyLegalEntity/RegistrationName|AccountingSupplierParty/Party/PartyName/Name",
    order: "OrderReference/ID",
    totals: "LegalMonetaryTotal",
    sums: ["LineExtensionAmount", "TaxExclusiveAmount", "TaxInclusiveAmount|PayableAmount"],
    period: ["InvoicePeriod", "StartDate", "EndDate"],
    line: "InvoiceLine|CreditNoteLine",
    description: "Item/Name|Item/Description",
    quantity: "InvoicedQuantity|CreditedQuantity",
    price: ["Price/PriceAmount", "Price/BaseQuantity"],
    amount: "LineExtensionAmount",
    order_line: "OrderLineReference/LineID",
};

/// The second of two paths is that of ZUGFeRD 1.
const CII: Syntax = Syntax {
    format: "CII",
    roots: &["CrossIndustryInvoice", "CrossIndustryDocument"],
    sections: [
        "ExchangedDocument|HeaderExchangedDocument",
        "SupplyChainTradeTransaction|SpecifiedSupplyChainTradeTransaction",
        "SupplyChainTradeTransaction/ApplicableHeaderTradeAgreement|SpecifiedSupplyChainTradeTransaction/ApplicableSupplyChainTradeAgreement",
        "SupplyChainTradeTransaction/ApplicableHeaderTradeSettlement|SpecifiedSupplyChainTradeTransaction/ApplicableSupplyChainTradeSettlement",
    ],
    number: "ID",
    date: "IssueDateTime/DateTimeString|IssueDateTime",
    kind: "TypeCode",
    currency: "InvoiceCurrencyCode",
    vendor: "SellerTradeParty/Name",
    order: "BuyerOrderReferencedDocument/IssuerAssignedID|BuyerOrderReferencedDocument/ID",
    totals: "SpecifiedTradeSettlementHeaderMonetarySummation|SpecifiedTradeSettlementMonetarySummation",
    sums: ["LineTotalAmount", "TaxBasisTotalAmount", "GrandTotalAmount"],
    period: [
        "BillingSpecifiedPeriod|SpecifiedLineTradeSettlement/BillingSpecifiedPeriod",
        "StartDateTime/DateTimeString",
        "EndDateTime/DateTimeString",
    ],
    line: "IncludedSupplyChainTradeLineItem",
    description: "SpecifiedTradeProduct/Name",
    quantity: "SpecifiedLineTradeDelivery/BilledQuantity|SpecifiedSupplyChainTradeDelivery/BilledQuantity",
    price: [
        "SpecifiedLineTradeAgreement/NetPriceProductTradePrice/ChargeAmount|SpecifiedSupplyChainTradeAgreement/NetPriceProductTradePrice/ChargeAmount",
        "SpecifiedLineTradeAgreement/NetPriceProductTradePrice/BasisQuantity|SpecifiedSupplyChainTradeAgreement/NetPriceProductTradePrice/BasisQuantity",
    ],
    amount: "SpecifiedLineTradeSettlement/SpecifiedTradeSettlementLineMonetarySummation/LineTotalAmount|SpecifiedSupplyChainTradeSettlement/SpecifiedTradeSettlementMonetarySummation/LineTotalAmount",
    order_line: "SpecifiedLineTradeAgreement/BuyerOrderReferencedDocument/LineID",
};

/// Whether a tag, with or without its prefix, starts an invoice.
pub fn is_root(tag: &str) -> bool {
    [UBL.roots, CII.roots].concat().contains(&tag.rsplit(':').next().unwrap_or(tag))
}

/// The syntax of which an element is the root.
pub fn syntax(node: Node) -> Option<&'static Syntax> {
    [&UBL, &CII].into_iter().find(|syntax| syntax.roots.contains(&node.tag_name().name()))
}

pub fn read(xml: &Xml, root: Node, syntax: &Syntax, job: &mut Job) -> Result<(), Problem> {
    job.holds(Part::Bills, syntax.format)?;
    let [head, body, agreement, settlement] = syntax.sections.map(|path| root.at(path).unwrap_or(root));
    let totals = settlement.at(syntax.totals).unwrap_or(settlement);
    let date = head.date(syntax.date).ok_or_else(|| xml.lacks(head, "date", syntax.date, job))?;
    let gross = totals.number(syntax.sums[2]).ok_or_else(|| xml.lacks(totals, "total", syntax.sums[2], job))?;
    let is_credit = root.tag_name().name() == "CreditNote" || CREDIT_NOTES.contains(&head.words(syntax.kind));
    let sign = if is_credit && gross.is_sign_positive() { Decimal::NEGATIVE_ONE } else { Decimal::ONE };
    let currency: Currency = settlement.words(syntax.currency).parse().unwrap_or(job.request.currency);
    let (number, vendor) = (head.words(syntax.number), value::joined([agreement.words(syntax.vendor)]));
    let bill = BillLine {
        // Two vendors may use one number.
        id: format_text!("{number}-{}", short_code([vendor.as_str()], 4)),
        number: number.into(),
        date,
        vendor,
        amount: Money::zero(currency),
        origin: job.origin(xml.line(totals)),
        ..in_period(settlement, syntax, BillLine::default())
    };
    let order = Some(agreement.words(syntax.order)).filter(|order| *order != "NA").unwrap_or_default();
    let mut lines = Vec::new();
    for node in body.named(syntax.line) {
        match item(node, syntax, sign, &bill) {
            Some(line) => lines.push(BillLine { order: order.into(), origin: job.origin(xml.line(node)), ..line }),
            None if node.at(syntax.amount).is_some() => job.refuse(xml.lacks(node, "amount", syntax.amount, job)),
            None => job.skip(xml.line(node), "no amount"),
        }
    }
    let sum = Money::total(currency, lines.iter().map(|line| line.amount));
    let stated = |path| totals.number(path).map(|amount| Money::rounded(amount * sign, currency));
    if let Some(stated) = stated(syntax.sums[0]).filter(|_| !lines.is_empty()) {
        proof::compare(job, bill.origin.line, "sum of the lines", stated, sum);
    }
    let gross = job.booked(gross * sign, currency, bill.origin.line);
    let net = stated(syntax.sums[1]).unwrap_or(if lines.is_empty() { gross } else { sum });
    let rest = [
        (if lines.is_empty() { "Invoice total before tax" } else { "Charges and allowances" }, net - sum),
        ("Tax", gross - net),
    ];
    for (description, amount) in rest.into_iter().filter(|(_, amount)| !amount.is_zero()) {
        job.note(format!("{description}, {amount}, is a bill line of its own"));
        job.method.added_lines += 1;
        lines.push(BillLine { description: description.into(), amount, ..bill.clone() });
    }
    if lines.is_empty() {
        job.method.added_lines += 1;
        lines.push(bill);
    }
    job.records.bills.extend(lines.into_iter().zip(1..).map(|(bill, line)| BillLine { line, ..bill }));
    Ok(())
}

fn in_period(node: Node, syntax: &Syntax, line: BillLine) -> BillLine {
    let [period, start, end] = syntax.period;
    match node.at(period) {
        Some(period) => BillLine { service_start: period.date(start), service_end: period.date(end), ..line },
        None => line,
    }
}

fn item(node: Node, syntax: &Syntax, sign: Decimal, bill: &BillLine) -> Option<BillLine> {
    let [price, per] = syntax.price.map(|path| node.number(path));
    let unit_price = price.and_then(|price| price.checked_div(per.unwrap_or(Decimal::ONE)));
    let line = BillLine {
        description: value::joined([node.words(syntax.description)]),
        quantity: node.number(syntax.quantity).filter(value::number::is_quantity).map(|quantity| quantity * sign),
        unit_price: unit_price.map(|price| price.round_dp(12)).filter(value::number::is_price),
        amount: Money::rounded(node.number(syntax.amount)? * sign, bill.amount.currency()),
        order_line: node.words(syntax.order_line).parse().ok(),
        ..bill.clone()
    };
    Some(in_period(node, syntax, line))
}
