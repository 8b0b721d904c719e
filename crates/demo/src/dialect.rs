//! How banks in several countries word their lines.
//!
//! In a phrase, `@` is the other party, `$` the reference and `%` digits that mean nothing. What stands in square
//! brackets is left out when there is no reference.

use books::Text;
use fastrand::Rng;

pub type Phrases = &'static [&'static str];

pub struct Dialect {
    pub currency: &'static str,
    /// Each legal form with another way to write it.
    pub legal_forms: &'static [(&'static str, &'static str)],
    /// How the company's own staff spell it.
    pub cheque_word: &'static str,
    /// Cheque numbers are padded with zeros to this width.
    pub cheque_digits: usize,
    pub payment: Phrases,
    pub receipt: Phrases,
    pub direct_debit: Phrases,
    pub cheque: Phrases,
    pub deposit: Phrases,
    pub run: Phrases,
    pub transfer_out: Phrases,
    pub transfer_in: Phrases,
    /// Net pay, tax and pensions, in that order.
    pub payroll: [&'static str; 3],
    pub monthly_fee: Phrases,
    pub fee: Phrases,
    pub interest: Phrases,
    pub returned: Phrases,
}

pub fn fill(phrase: &str, name: &str, reference: &str, rng: &mut Rng) -> Text {
    let mut text = String::with_capacity(80);
    let mut skipping = false;
    for letter in phrase.chars() {
        match letter {
            '[' => skipping = reference.is_empty(),
            ']' => skipping = false,
            _ if skipping => {}
            '@' => text.push_str(name),
            '$' => text.push_str(reference),
            '%' => text.extend((0..9).map(|_| rng.digit(10))),
            _ => text.push(letter),
        }
    }
    text.as_str().into()
}

pub const DIALECTS: [&Dialect; 5] = [&UNITED_STATES, &BRITAIN, &AUSTRALIA, &CANADA, &GERMANY];

const UNITED_STATES: Dialect = Dialect {
    currency: "USD",
    legal_forms: &[("Inc", "Incorporated"), ("LLC", "L.L.C."), ("Corp", "Corporation"), ("Company", "Co")],
    cheque_word: "Check",
    cheque_digits: 0,
    payment: &["@ DES:VENDOR PMT ID:%[ PMT INFO:$] CCD", "Online ACH Payment % To @[ ($)]", "WT FED#% /BNF=@[ RFB# $]"],
    receipt: &[
        "ORIG CO NAME:@ ORIG ID:% SEC:CCD[ IND ID:$]",
        "@ DES:PAYABLES ID:%[ PMT INFO:RMR*IV*$]",
        "FEDWIRE CREDIT B/O: @[ OBI=$] TRN: %",
    ],
    direct_debit: &["PREAUTHORIZED ACH DEBIT @ %", "@ DES:AUTOPAY ID:% PPD"],
    cheque: &["CHECK # $", "Check $", "CHECK PAID $"],
    deposit: &["BRANCH DEPOSIT[ $]", "REMOTE ONLINE DEPOSIT[ # $]"],
    run: &["ACH BATCH OFFSET[ $]", "ACH SETTLEMENT VENDOR FILE[ $]"],
    transfer_out: &["Online Transfer to CHK ...@[ Ref $]"],
    transfer_in: &["Online Transfer from CHK ...@[ Ref $]"],
    payroll: ["PAYROLL DIRECT DEP %", "PAYROLL TAX IMPOUND %", "PAYROLL RETIREMENT PLAN %"],
    monthly_fee: &["MONTHLY MAINTENANCE FEE", "ACCOUNT ANALYSIS CHARGE"],
    fee: &["OUTGOING DOMESTIC WIRE FEE", "STOP PAYMENT FEE", "SERVICE CHARGE", "CASH DEPOSIT PROCESSING FEE"],
    interest: &["INTEREST PAYMENT", "Interest Earned"],
    returned: &["DEPOSITED ITEM RETURNED NSF @[ $]", "ACH RETURN R01 @[ $]", "RETURN ITEM CHARGEBACK @[ $]"],
};

const BRITAIN: Dialect = Dialect {
    currency: "GBP",
    legal_forms: &[("Ltd", "Limited"), ("Limited", "Ltd"), ("PLC", "P.L.C."), ("LLP", "L.L.P.")],
    cheque_word: "Cheque",
    cheque_digits: 6,
    payment: &["FPO @[ $] %", "BILL PAYMENT VIA FASTER PAYMENT TO @[ REFERENCE $]", "@[ $] BBP"],
    receipt: &["FPI @[ $] RP%", "BANK GIRO CREDIT @[ REF $]", "@[ $] BGC", "FASTER PAYMENTS RECEIPT[ REF.$] FROM @"],
    direct_debit: &["DD @ %", "DIRECT DEBIT PAYMENT TO @ MANDATE NO %"],
    cheque: &["CHQ $", "CHEQUE $", "PAID CHEQUE NO. $"],
    deposit: &["COUNTER CREDIT[ $]", "PAID IN AT BRANCH[ $]"],
    run: &["BACS BULK PAYMENT[ $]", "BACS FILE DEBIT[ $]"],
    transfer_out: &["TFR TO A/C @[ $]"],
    transfer_in: &["TFR FROM A/C @[ $]"],
    payroll: ["PAYROLL BACS SALARIES", "PAYROLL HMRC PAYE %", "PAYROLL PENSION SCHEME"],
    monthly_fee: &["ACCOUNT FEE", "COMMISSION CHARGES"],
    fee: &["CHAPS CHARGE", "SERVICE CHARGES REF : %", "NON-STERLING TRANSACTION FEE", "CHG STOPPED CHEQUE"],
    interest: &["INTEREST (GROSS)", "GROSS INT PAID"],
    returned: &["UNPAID ITEM @[ $]", "RETURNED UNPAID REFER TO DRAWER @[ $]"],
};

const AUSTRALIA: Dialect = Dialect {
    currency: "AUD",
    legal_forms: &[("Pty Ltd", "P/L"), ("Pty Limited", "Pty Ltd"), ("Ltd", "Limited")],
    cheque_word: "Cheque",
    cheque_digits: 6,
    payment: &["WITHDRAWAL-OSKO PAYMENT % @[ $]", "BPAY @[ CRN $]", "Transfer To @[ $]"],
    receipt: &["Direct Credit % @[ $]", "DEPOSIT-OSKO PAYMENT % @[ $]", "Fast Transfer From @[ $]"],
    direct_debit: &["Direct Debit % @", "PAYMENT BY AUTHORITY TO @ %"],
    cheque: &["Chq $ presented", "WITHDRAWAL/CHEQUE $"],
    deposit: &["Cash/Chq Dep Branch[ $]", "QUICK DEPOSIT[ $]"],
    run: &["DIRECT ENTRY DRAWING[ $]", "MULTI PAY CREDITORS[ $]"],
    transfer_out: &["Transfer to xx@[ $]"],
    transfer_in: &["Transfer from xx@[ $]"],
    payroll: ["PAYROLL WAGES %", "PAYROLL ATO PAYG %", "PAYROLL SUPER CLEARING"],
    monthly_fee: &["ACCOUNT KEEPING FEE", "MONTHLY PLAN FEE"],
    fee: &["Overseas Transaction Fee", "RTGS FEE", "Excess Transaction Charge", "AUDIT CERTIFICATE FEE"],
    interest: &["Credit Interest", "INTEREST PAID"],
    returned: &["DISHONOURED ITEM @[ $]", "Inward Dishonour @[ $]"],
};

const CANADA: Dialect = Dialect {
    currency: "CAD",
    legal_forms: &[("Inc.", "Inc"), ("Ltd.", "Ltee"), ("Corp.", "Corporation")],
    cheque_word: "Cheque",
    cheque_digits: 5,
    payment: &["e-Transfer sent @[ $] %", "Online Banking payment - % @[ $]", "EFT DEBIT @[ $]"],
    receipt: &["e-Transfer - Autodeposit @[ $] %", "Misc Payment @[ $]", "@[ $] AP"],
    direct_debit: &["Business PAD @", "PRE-AUTHORIZED DEBIT @ %"],
    cheque: &["CHQ#$-%", "Cheque - $"],
    deposit: &["ABM DEPOSIT[ $]", "Night deposit[ $]"],
    run: &["EFT FILE SETTLEMENT[ $]", "Direct Deposits (PDS) service total[ $]"],
    transfer_out: &["TFR-TO @[ $]"],
    transfer_in: &["TFR-FR @[ $]"],
    payroll: ["PAYROLL DEPOSITS PAY", "PAYROLL CRA SOURCE DED", "PAYROLL GROUP RRSP"],
    monthly_fee: &["Monthly fee", "BUSINESS PLAN FEE"],
    fee: &["SERVICE CHARGE", "Electronic transaction fee", "WIRE HANDLING CHG", "Items on deposit fee"],
    interest: &["Deposit interest", "INTEREST CREDIT"],
    returned: &["Item returned NSF @[ $]", "RTD ITEM CHARGEBACK @[ $]"],
};

const GERMANY: Dialect = Dialect {
    currency: "EUR",
    legal_forms: &[("GmbH", "Ges.m.b.H."), ("AG", "Aktiengesellschaft"), ("KG", "GmbH & Co. KG")],
    cheque_word: "Cheque",
    cheque_digits: 10,
    payment: &[
        "SEPA-ÜBERWEISUNG @ EREF+%[ SVWZ+$]",
        "ONLINE-UEBERWEISUNG @[ RE $]",
        "SEPA Credit Transfer @[ /REMI/$]",
    ],
    receipt: &[
        "SEPA-GUTSCHRIFT @ EREF+NOTPROVIDED[ SVWZ+$]",
        "GUTSCHR. UEBERWEISUNG @[ RECHNUNG $]",
        "Zahlungseingang @[ $]",
    ],
    direct_debit: &["SEPA-BASISLASTSCHRIFT @ MREF+%", "FOLGELASTSCHRIFT @ CRED+DE00ZZZ%"],
    cheque: &["SCHECK NR. $", "SCHECKBELASTUNG $"],
    deposit: &["SCHECKEINREICHUNG E.V.[ $]", "EINZAHLUNG[ $]"],
    run: &["SEPA-SAMMELÜBERWEISUNG[ KREF+$]", "SAMMLER[ $]"],
    transfer_out: &["UMBUCHUNG AUF KONTO @[ $]"],
    transfer_in: &["UMBUCHUNG VON KONTO @[ $]"],
    payroll: ["LOHN/GEHALT NETTO", "LOHN/GEHALT FINANZAMT %", "LOHN/GEHALT SOZIALVERS. %"],
    monthly_fee: &["ENTGELT KONTOFÜHRUNG", "KONTOFUEHRUNGSGEBUEHR"],
    fee: &["ENTGELT AUSLANDSZAHLUNG", "GEBÜHR EILÜBERWEISUNG", "BANKSPESEN"],
    interest: &["HABENZINSEN", "ZINSGUTSCHRIFT"],
    returned: &["RÜCKLASTSCHRIFT @[ SVWZ+$]", "RETOURE MANGELS DECKUNG @[ $]"],
};
