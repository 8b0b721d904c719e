//! Small files of every format, for the tests and as the fuzzer's seeds.

use demo::Plan;
use demo::formats::{BankFormat, Extract, general_ledger};

use crate::printer::{page, pdf};

pub const UBL: &str = "<CreditNote xmlns:b='b' xmlns:a='a'><b:ID>C7</b:ID><b:IssueDate>2026-03-02</b:IssueDate>\
    <b:DocumentCurrencyCode>EUR</b:DocumentCurrencyCode><a:OrderReference><b:ID>PO9</b:ID></a:OrderReference>\
    <a:AccountingSupplierParty><a:Party><a:PartyName><b:Name>Ash</b:Name></a:PartyName></a:Party></a:AccountingSupplierParty>\
    <a:LegalMonetaryTotal><b:LineExtensionAmount>50</b:LineExtensionAmount><b:TaxExclusiveAmount>55</b:TaxExclusiveAmount>\
    <b:TaxInclusiveAmount>66</b:TaxInclusiveAmount><b:PayableAmount>6</b:PayableAmount></a:LegalMonetaryTotal>\
    <a:CreditNoteLine><b:CreditedQuantity>200</b:CreditedQuantity><b:LineExtensionAmount>50.00</b:LineExtensionAmount>\
    <a:Item><b:Name>Nails</b:Name></a:Item><a:Price><b:PriceAmount>25</b:PriceAmount><b:BaseQuantity>100</b:BaseQuantity></a:Price>\
    </a:CreditNoteLine></CreditNote>";

pub const CII: &str = "<CrossIndustryInvoice><ExchangedDocument><ID>7</ID><TypeCode>380</TypeCode><IssueDateTime>\
    <DateTimeString format='102'>20260302</DateTimeString></IssueDateTime></ExchangedDocument><SupplyChainTradeTransaction>\
    <ApplicableHeaderTradeAgreement><SellerTradeParty><Name>Elm</Name></SellerTradeParty></ApplicableHeaderTradeAgreement>\
    <ApplicableHeaderTradeSettlement><InvoiceCurrencyCode>EUR</InvoiceCurrencyCode><SpecifiedTradeSettlementHeaderMonetarySummation>\
    <TaxBasisTotalAmount>100</TaxBasisTotalAmount><GrandTotalAmount>119</GrandTotalAmount>\
    </SpecifiedTradeSettlementHeaderMonetarySummation></ApplicableHeaderTradeSettlement></SupplyChainTradeTransaction></CrossIndustryInvoice>";

pub const SLACK: [(&str, &str); 4] = [
    ("slack/users.json", r#"[{"id": "U1", "name": "ann", "profile": {"real_name": "Ann Lee"}}]"#),
    ("slack/channels.json", r#"[{"id": "C1", "name": "close"}]"#),
    (
        "slack/close/2026-03-03.json",
        r#"[{"user": "U9", "user_profile": {"real_name": "Ann Lee"}, "ts": "20.1", "thread_ts": "10.1", "text": "Yes"},
            {"user": "U1", "subtype": "channel_join", "ts": "21.1", "text": "joined"}]"#,
    ),
    (
        "slack/close/2026-03-02.json",
        r#"[{"user": "U1", "ts": "10.1", "text": "<@U1> R&amp;D &lt; 5? <https://example.com/?t=1|plan>"}]"#,
    ),
];

pub fn in_columns(closing: &str) -> Vec<u8> {
    let header = "Date|Details|Paid out|Paid in|Balance";
    let first = [
        "Made Up Bank",
        "Statement for 15 December 2025 to 14 January 2026",
        "",
        header,
        "15 Dec|Balance brought forward|||1,000.00",
        "29 Dec|Card 4417 Ash Ltd|25.50||",
        "|London",
        "|Standing order|100.00||874.50",
        "|Balance carried forward|||874.50",
        "",
        "",
        "|Page 1 of 2",
    ];
    let last = format!("|Closing balance|||{closing}");
    let second =
        [header, "|Balance brought forward|||874.50", "2 Jan|Transfer from", "|Elm Ltd||1,200.00|2,074.50", &last];
    pdf(&[page(&first), page(&second)], None)
}

/// Each with the name of its reader.
pub fn all() -> Vec<(String, Vec<u8>)> {
    let mut company = demo::generate(&Plan { months: 1, history: 2, ..Plan::new(3) });
    let (month, mut samples) = (company.plan.first, Vec::new());
    for (path, bytes) in company.files_through(month) {
        let head = || bytes.split_inclusive(|byte| *byte == b'\n').take(5).flatten().copied().collect();
        samples.extend(match path.rsplit_once('.') {
            Some((_, "csv")) => Some(("csv".into(), head())),
            Some((_, "md")) => Some(("memo".into(), head())),
            Some((_, "toml")) => Some(("settings".into(), bytes)),
            _ => None,
        });
    }
    company.records.ledger.drain(..company.records.ledger.len() - 8);
    company.records.statements[0].lines.truncate(3);
    let extract = Extract::of(&company.records.statements[0], month);
    samples.extend(BankFormat::ALL.map(|it| (format!("{it:?}").to_lowercase(), it.write(&extract).into_bytes())));
    let others = [
        ("report", general_ledger("Made Up", &company.records, month, month)),
        ("html", "<html><table><tr><th>Date<th>Text<th>Amount<tr><td>2026-03-02<td>A&amp;B<td>-1.50</table>".into()),
        ("invoice", UBL.into()),
        ("invoice", CII.into()),
        ("pdf", in_columns("1.00")),
        ("pdf", pdf(&[], Some(CII))),
    ];
    let slack = SLACK.map(|(_, json)| ("slack", json.into()));
    samples.extend(others.into_iter().chain(slack).map(|(reader, bytes)| (reader.into(), bytes)));
    samples
}
