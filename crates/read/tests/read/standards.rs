//! The known ways to misread OFX, MT940, camt and BAI2.

use books::Part;

use crate::{assert_says, attempt, booked, lines, read, refusal};

const MT940: &str = ":20:X\n:25:123\n:28C:1\n:60F:C251230EUR100,\n:61:2601021231RC10,NTRFNONREF\n\
    :86:166?00RETURN?20Invoice 77 for the roof rep?21airs?32Ash\n Ltd\n:61:2512310102RDR2,5NCHK1041//B2\n:86:Cheque\nback\n:62F:C260102EUR92,5\n:86:Goodbye\n-";

#[test]
fn mt940_reversals_turn_the_sign_and_entry_dates_take_the_nearest_year() {
    assert_eq!(booked(MT940), ["2025-12-31 -10.00", "2026-01-02 2.50"]);
    let reading = read(MT940);
    let shown: Vec<_> = lines(&reading)
        .iter()
        .map(|it| format!("{}|{}|{}|{}", it.id, it.party, it.reference, it.description))
        .collect();
    assert_eq!(shown, ["|Ash Ltd||RETURN Ash Ltd Invoice 77 for the roof repairs", "B2||1041|Cheque back"]);
}

#[test]
fn mt940_that_does_not_foot_or_end_says_so() {
    assert_says(&read(MT940.replace("EUR92,5", "EUR92,51")).problems[0].message, &["gap of 0.01"]);
    assert_says(&read(MT940.split(":62F:").next().unwrap()).problems[0].message, &["cut short"]);
    let interim = ":20:X\n:25:123\n:34F:EUR0,\n:61:260102D5,NTRFNONREF\n:90D:1EUR6,\n";
    assert_says(&read(interim).problems[0].message, &["control total", "gap of 1.00"]);
}

fn camt(entries: &str) -> String {
    format!(
        "<Document><BkToCstmrStmt><Stmt><Acct><Id><IBAN>XX1</IBAN></Id><Ccy>EUR</Ccy></Acct>{entries}</Stmt></BkToCstmrStmt></Document>"
    )
}

fn entry(status: &str, more: &str) -> String {
    format!(
        "<Ntry><Amt Ccy='EUR'>30</Amt><CdtDbtInd>DBIT</CdtDbtInd><Sts>{status}</Sts><BookgDt><Dt>2026-03-02</Dt></BookgDt>\
         <ValDt><Dt>2026-03-04</Dt></ValDt>{more}</Ntry>"
    )
}

#[test]
fn camt_reversals_keep_their_sign_and_pending_entries_are_not_booked() {
    assert_eq!(booked(camt(&(entry("BOOK", "<RvslInd>true</RvslInd>") + &entry("PDNG", "")))), ["2026-03-02 -30.00"]);
}

#[test]
fn a_camt_batch_is_one_line_for_the_entrys_amount() {
    let detail = |name| {
        format!(
            "<TxDtls><Amt Ccy='USD'>17</Amt><RltdPties><Cdtr><Nm>{name}</Nm></Cdtr></RltdPties><RmtInf><Ustrd>for {name}</Ustrd></RmtInf></TxDtls>"
        )
    };
    let file = camt(&entry("BOOK", &format!("<NtryDtls>{}{}</NtryDtls>", detail("Ash"), detail("Elm"))));
    assert_eq!(booked(&file), ["2026-03-02 -30.00"]);
    assert_eq!(lines(&read(&file))[0].description, "Ash for Ash Elm for Elm");
}

#[test]
fn xml_that_is_cut_short_deep_or_foreign_is_refused() {
    assert_says(&refusal(&camt(&entry("BOOK", ""))[..150]), &["cut short"]);
    assert_says(&refusal("<a>".repeat(100_000)), &["nests"]);
    assert_says(&refusal("<Order><Id>1</Id></Order>"), &["neither", "Order"]);
}

const BAI2: &str = "01,A,B,260303,0800,1,,,2/\n02,B,A,1,260302,,USD,2/\n03,77,,010,1000,,,015/\n88,1750,,/\n\
    16,475,250,V,260305,,R1,1041,Ash, Elm a/c 03/16, paid\n88,in full/\n16,165,1000,S,1000,0,0,,/\n49,4000,6/\n98,4000,1,8/\n99,4000,1,10/\n";

#[test]
fn bai2_has_implied_cents_signs_by_type_code_and_text_that_runs_on() {
    assert_eq!(booked(BAI2), ["2026-03-02 -2.50", "2026-03-02 10.00"]);
    assert_eq!(lines(&read(BAI2))[0].description, "Ash, Elm a/c 03/16, paid in full");
    assert_eq!(booked(BAI2.replace("USD", "JPY"))[0], "2026-03-02 -250");
    assert_says(&read(BAI2.replace("49,4000", "49,4001")).problems[0].message, &["control total", "gap of 0.01"]);
    assert_says(&refusal(BAI2.replace("16,165", "16,042")), &["file:7", "type code"]);
}

const OFX: &str = "OFXHEADER:100\n\n<OFX><STMTRS><CURDEF>NZD<BANKTRANLIST><DTEND>20260331\n\
    <STMTTRN><DTPOSTED>20260301003000[+13:NZDT]<TRNAMT>-9,50<FITID>1<NAME>B&B <3 &amp; Co\n\
    <STMTTRN><DTPOSTED>20260331233000[-11]<TRNAMT>-1<FITID>1<NAME>Fee</BANKTRANLIST>\n\
    <LEDGERBAL><BALAMT>5<DTASOF>20260331</LEDGERBAL><AVAILBAL><BALAMT>9</AVAILBAL></STMTRS></OFX>";

#[test]
fn ofx_dates_stay_as_written_ids_may_repeat_and_tags_stay_open() {
    assert_eq!(booked(OFX), ["2026-03-01 -9.50", "2026-03-31 -1.00"]);
    assert_eq!(lines(&read(OFX))[0].description, "B&B <3 & Co");
    assert_says(&refusal(OFX.split("</BANKTRANLIST>").next().unwrap()), &["cut short"]);
}

#[test]
fn an_ofx_balance_from_after_the_list_is_not_its_closing_balance() {
    let closing = |file: &str| read(file).records.statements[0].closing.map(|balance| balance.amount.plain());
    assert_eq!(closing(OFX).unwrap(), "5.00");
    assert_eq!(closing(&OFX.replace("<DTASOF>20260331", "<DTASOF>20260409")), None);
}

#[test]
fn a_statement_given_as_the_ledger_is_refused() {
    assert_says(&attempt("f", Some(Part::Ledger), OFX).unwrap_err()[0].message, &["`bank`", "`ledger`"]);
}
