//! OFX 1, whose tags for values are not closed.

use super::{Extract, escaped};

pub fn write(extract: &Extract) -> String {
    let (start, end) = (extract.start().strftime("%Y%m%d"), extract.end.strftime("%Y%m%d"));
    let mut text = format!(
        "OFXHEADER:100\nDATA:OFXSGML\nVERSION:102\n\n<OFX><BANKMSGSRSV1><STMTTRNRS><STMTRS><CURDEF>{}\n\
         <BANKACCTFROM><BANKID>000000000<ACCTID>{}<ACCTTYPE>CHECKING</BANKACCTFROM>\n\
         <BANKTRANLIST><DTSTART>{start}<DTEND>{end}\n",
        extract.currency(),
        extract.number
    );
    for line in extract.lines {
        text += &format!(
            "<STMTTRN><TRNTYPE>{}<DTPOSTED>{}230000[-8:PST]<TRNAMT>{}<FITID>{}<NAME>{}<MEMO>{}</STMTTRN>\n",
            if line.amount.is_negative() { "DEBIT" } else { "CREDIT" },
            line.date.strftime("%Y%m%d"),
            line.amount.plain(),
            escaped(&line.id),
            escaped(&line.description.chars().take(32).collect::<String>()),
            escaped(&line.description)
        );
    }
    let closing = extract.closing().plain();
    text + &format!(
        "</BANKTRANLIST><LEDGERBAL><BALAMT>{closing}<DTASOF>{end}</LEDGERBAL></STMTRS></STMTTRNRS></BANKMSGSRSV1></OFX>\n"
    )
}
