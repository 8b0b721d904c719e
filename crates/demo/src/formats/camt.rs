//! ISO 20022 camt.053.

use books::{Date, Money};

use super::{Extract, escaped};

pub fn write(extract: &Extract) -> String {
    let mut text = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<Document xmlns=\"urn:iso:std:iso:20022:tech:xsd:camt.053.001.08\">\n\
         <BkToCstmrStmt><Stmt><Id>1</Id><Acct><Id><Othr><Id>{}</Id></Othr></Id><Ccy>{}</Ccy></Acct>\n",
        extract.number,
        extract.currency()
    );
    text += &balance("OPBD", extract.start(), extract.opening);
    text += &balance("CLBD", extract.end, extract.closing());
    for line in extract.lines {
        text += &format!(
            "<Ntry>{}<Sts><Cd>BOOK</Cd></Sts><BookgDt><Dt>{}</Dt></BookgDt><AcctSvcrRef>{}</AcctSvcrRef>\
             <AddtlNtryInf>{}</AddtlNtryInf></Ntry>\n",
            amount(line.amount),
            line.date,
            escaped(&line.id),
            escaped(&line.description)
        );
    }
    text + "</Stmt></BkToCstmrStmt></Document>\n"
}

fn balance(code: &str, day: Date, money: Money) -> String {
    format!("<Bal><Tp><CdOrPrtry><Cd>{code}</Cd></CdOrPrtry></Tp>{}<Dt><Dt>{day}</Dt></Dt></Bal>\n", amount(money))
}

fn amount(money: Money) -> String {
    let side = if money.is_negative() { "DBIT" } else { "CRDT" };
    format!("<Amt Ccy=\"{}\">{}</Amt><CdtDbtInd>{side}</CdtDbtInd>", money.currency(), money.abs().plain())
}
