//! Banks' tables, as they are saved and typed.

use books::Part;
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};

use crate::{assert_says, attempt, booked, lines, read, refusal, request};

const TWO: [&str; 2] = ["2026-03-02 -1250.50", "2026-03-16 80.00"];

#[test]
fn the_same_two_lines_read_alike_in_any_dress() {
    let files = [
        "id,date,description,amount\n1,2026-03-02,Rent,-1250.50\n2,2026-03-16,Sale,80\n",
        "\u{feff}Posting Date\tDetails\tAmount\r\n03/02/2026\tRent\t($1,250.50)\r\n03/16/2026\tSale\t$80.00\r\n",
        "sep=;\nKonto;123\n\nValuta;Buchungstag;Text;Betrag (EUR)\n28.02.26;02.03.26;Miete;1.250,50-\n17.03.26;16.03.26;X;80,00\n",
        "Date;Libellé;Débit;Crédit\r2 mars 2026;Loyer;1\u{202f}250,50 €;\r16 mars 2026;Vente;;80,00 €\r;Total;1 250,50;80,00\r",
        "Data|Descrizione|Accrediti|Addebiti\n16/03/2026|Vendita|80.-|\n02/03/2026|Affitto||−1'250.50\n",
        "Datum,Omschrijving,Af Bij,Bedrag\n20260302,Huur,Af,\"1250,50\"\n20260316,Verkoop,Bij,\"80,00\"\n",
        "Fecha;Concepto;Importe\n2-mar-26;Alquiler;1.250,50 D\n16-mar-26;Venta;80,00 H\n",
        "Data;Histórico;Valor\n01/03/2026;Saldo anterior;9,00\n02/03/2026;Aluguel;-1.250,50\n16/03/2026;Venda;R$ 80,00\n",
        "\"03/02/2026\",\"-1250.50\",\"*\",\"1041\",\"RENT\"\n\"03/16/2026\",\"80.00\",\"*\",\"\",\"SALE\"\n",
        "Päev,Selgitus,Välja,Sisse,Jääk\n2026-03-02,Üür,1250.50,,749.50\n2026-03-16,Müük,,80.00,829.50\n",
        "Date,Text,Amount,Status\n2026-03-02T23:30:00-08:00,Rent,-1250.5,Posted\n46097,Sale,80.00000000000001,\n2026-03-17,X,5,Pending\n",
        "Date,Description,Amount\n2026-03-02,Rent,1250.50\n2026-03-16,Refund,80.00 CR\n",
        "\"Date,Description,Amount\"\n\"2026-03-02,\"\"Rent, March\"\",-1250.50\"\n\"2026-03-16,Sale,80\"\n",
        "Date,Description,Amount\n2026-03-02,\"Pipe 5,-1250.50\n2026-03-16,\"The \"Inn\" bar\",80\n",
        "Date,Text,Amount,Balance\n2026-03-01,Opening balance,,2000.00\n2026-03-02,Rent,1250.50,749.50\n2026-03-16,Sale,80,829.50\n",
        "Date,Text,Amount,Fee,Balance\n2026-03-02,Rent,-1250,0.50,0.00\n2026-03-16,Sale,82,2,80.00\n",
        "<html><table><tr><th>Date<th>Text<th>Amount<tr><td>2026-03-02<td><b>Rent</b><td>-1,250.50<tr><td>2026-03-16<td><td>80&nbsp;</table>",
    ];
    for file in files {
        assert_eq!(booked(file), TWO, "{file}");
    }
}

#[test]
fn text_is_decoded_from_windows_and_utf_16() {
    let text = "Buchungstag;Empfänger;Betrag\n02.03.2026;Müller & Söhne Großhandel;-5,00\n";
    let utf16: Vec<u8> = "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    for bytes in [text.chars().map(|c| c as u8).collect(), utf16] {
        assert_eq!(lines(&read(bytes))[0].party, "Müller & Söhne Großhandel");
    }
}

#[test]
fn a_workbook_reads_like_its_csv() {
    let mut workbook = Workbook::new();
    workbook.add_worksheet().write(0, 0, "Cover").unwrap();
    let sheet = workbook.add_worksheet();
    sheet.write_row(2, 1, ["Date", "Description", "Amount"]).unwrap();
    for (row, day, amount) in [(3, 2, -1250.5), (4, 16, 79.9 + 0.1)] {
        let day = ExcelDateTime::from_ymd(2026, 3, day).unwrap();
        sheet
            .write_with_format(row, 1, &day, &Format::new().set_num_format("dd/mm/yy"))
            .unwrap()
            .write(row, 3, amount)
            .unwrap();
    }
    sheet.write(1_000_000, 16_000, "far away").unwrap();
    assert_eq!(booked(workbook.save_to_buffer().unwrap()), TWO);
}

#[test]
fn ambiguous_dates_are_settled_by_evidence_or_refused() {
    let file = "Date,Text,Amount\n03/02/2026,A,1\n03/05/2026,B,2\n";
    assert_says(&refusal(file), &["file:2", "ambiguous", "dmy", "[[layout]]"]);
    let first = |name: &str, text: &str| lines(&attempt(name, None, text).unwrap())[0].date.to_string();
    assert_eq!(first("bank/main-2026-03.csv", file), "2026-03-02");
    assert_eq!(first("file", &format!("Until 31/05/2026\n{file}")), "2026-02-03");
    assert_eq!(
        first(
            "file",
            &format!("{file}03/09/2026,C,3\n04/01/2026,D,4\n04/02/2026,E,5\n")
                .replace("04/01", "02/10")
                .replace("04/02", "02/11")
        ),
        "2026-02-03"
    );
    assert_eq!(first("file", "Date,Text,Amount\n26-03-02,A,1\n26-03-27,B,2\n"), "2026-03-02");
    assert_says(
        &refusal("Date,Text,Amount\n13/02/2026,A,1\n14/02/2026,A,1\n02/15/2026,B,2\n"),
        &["file:4", "day first"],
    );
}

#[test]
fn the_decimal_mark_is_settled_for_the_column_or_refused() {
    assert_eq!(booked("Datum;Betrag\n02.03.2026;-7.000\n03.03.2026;0,5\n"), ["2026-03-02 -7000.00", "2026-03-03 0.50"]);
    assert_says(&refusal("Date;Amount\n2026-03-02;1.250\n"), &["file:2", "ambiguous", "`decimal`"]);
    assert_says(&refusal("Date;Amount\n2026-03-02;1.25\n2026-03-02;1.50\n2026-03-03;12,50\n"), &["file:4", "12,50"]);
}

#[test]
fn a_layout_settles_what_the_file_does_not() {
    let toml = "[[layout]]\nfiles = \"*\"\ndates = \"mdy\"\ndecimal = \"comma\"\nmoney_out = \"positive\"\ncolumns = { date = \"When\", amount = \"3\" }";
    let settings = tieout_read::settings("tieout.toml", toml.as_bytes()).unwrap();
    let reading =
        tieout_read::read(b"When;Gross;Paid\n03/02/2026;9;1.250\n", &request("f", None, &settings.layout[0])).unwrap();
    assert_eq!(format!("{} {}", lines(&reading)[0].date, lines(&reading)[0].amount), "2026-03-02 -1,250.00");
    let mistake = |toml: &str| tieout_read::settings("tieout.toml", toml.as_bytes()).unwrap_err().to_string();
    assert_says(&mistake(&toml.replace("amount =", "amout =")), &["tieout.toml:6", "amout"]);
    assert_says(&mistake("company = \"A\"\ncurency = \"USD\""), &["tieout.toml:2", "curency"]);
}

#[test]
fn all_bad_values_are_named_at_once() {
    let message =
        refusal("date,description,amount\n2026-02-30,A,1\n2026-03-02,B,12x\n,C,3\n2026-03-04,D,1,250.00\n2026-03-05,E");
    assert_says(&message, &["file:2", "2026-02-30", "file:3", "12x", "file:5", "4 cells", "file:6", "no amount"]);
    assert_says(&refusal("date,description,amount\n2026-03-02,A,1\n,C,3\n"), &["file:3", "no date"]);
    assert_says(&refusal("date,description,amount\n2026-03-02,A,1\n2026-03-03;B;2.00\n"), &["file:3", "separator"]);
    assert_says(
        &refusal("date,description,amount\n2026-03-02,A,$1\n2026-03-03,B,€2\n"),
        &["file:3", "another currency"],
    );
    assert_says(
        &refusal("date,text,amount\n2026-03-02,A,1\ndate,amount,text\n2026-03-03,2,7\n"),
        &["file:3", "second table"],
    );
    assert_says(&refusal("date,amount\n2026-03-02,12,50\n2026-03-03,7,25\n"), &["file:2", "3 cells"]);
    assert_eq!(attempt("f", None, format!("date,amount\n{}", "2026-03-02,x\n".repeat(500))).unwrap_err().len(), 51);
}

#[test]
fn a_gap_in_the_running_balance_is_reported_to_the_cent() {
    let reading =
        read("date,amount,balance\n2026-03-02,5,105\n2026-03-03,5,110\n2026-03-04,5,115.01\n2026-03-05,5,120.01\n");
    assert_eq!(reading.problems.len(), 1);
    assert_says(&reading.problems[0].to_string(), &["file:4", "115.01", "gap of 0.01"]);
}

#[test]
fn the_balance_orders_one_days_lines() {
    assert_eq!(
        booked("date,amount,balance\n2026-03-02,-7,98\n2026-03-02,5,105\n"),
        ["2026-03-02 5.00", "2026-03-02 -7.00"]
    );
}

#[test]
fn a_statement_sorted_by_amount_gets_its_order_back() {
    let file = "date,amount,balance\n2026-03-02,-7,98\n2026-03-03,1,102\n2026-03-02,3,101\n2026-03-02,5,105\n";
    assert_eq!(booked(file), ["2026-03-02 5.00", "2026-03-02 -7.00", "2026-03-02 3.00", "2026-03-03 1.00"]);
}

#[test]
fn details_of_a_batch_help_matching_and_are_not_added() {
    let reading = read(
        "Date,Text,Amount\n2026-03-02,Batch,-30.00\n,Ash Ltd,-10.00\n,Elm Ltd,-20.00\n2026-03-03,Card,-1\n,Oak St,\nPrinted by the bank\n",
    );
    let descriptions: Vec<_> = lines(&reading).iter().map(|line| line.description.as_str()).collect();
    assert_eq!(descriptions, ["Batch Ash Ltd Elm Ltd", "Card Oak St"]);
}

#[test]
fn an_undated_amount_is_not_left_out_unchecked_and_unsaid() {
    let twice = "Date,Text,Amount\n2026-03-13,Fuel,-60.00\n,Paper,-60.00\n2026-03-14,Cover,-10.00\n";
    assert_says(&refusal(twice), &["file:3", "no date"]);
    assert_eq!(booked(format!("{twice}Total,,-70.00\n")).len(), 2);
    let balanced =
        "Date,Text,Amount,Balance\n2026-03-13,Batch,-60.00,40.00\n,Ash,-60.00,\n2026-03-14,Fee,-10.00,30.00\n";
    assert_eq!(booked(balanced).len(), 2);
    let two = "Date,Text,Amount\n2026-03-13,Fuel,-20.00\n2026-03-14,Cover,-10.00\n";
    for rows in [",Ash,-4.00\n,Elm,-6.00\n", ",Paper,-30.00\n"] {
        assert_says(&read(format!("{two}{rows}")).problems[0].to_string(), &["file:4", "left out"]);
    }
    assert_eq!(booked(format!("{two},,-30.00\n")).len(), 2);
}

#[test]
fn dated_details_of_a_batch_are_known_by_the_balance() {
    let file = "Date,Text,Amount,Balance\n2026-03-02,Batch,-30,70\n2026-03-02,Ash,-10,\n2026-03-02,Elm,-20,\n2026-03-03,Fee,-1,69\n";
    assert_eq!(booked(file), ["2026-03-02 -30.00", "2026-03-03 -1.00"]);
    assert_eq!(booked(file.replace(",69", ",39")).len(), 4);
}

#[test]
fn a_total_row_proves_the_lines() {
    let reading = read("Date,Text,Debit,Credit\n2026-03-02,A,5.00,\n2026-03-03,B,,9.00\nTotal,,5.01,9.00\n");
    assert_says(&reading.problems[0].to_string(), &["file:4", "gap of 0.01"]);
}

#[test]
fn shops_named_like_totals_and_balances_are_lines() {
    let file = "Date,Text,Amount\n2026-03-02,Fuel,-9\n2026-03-03,TOTAL,-40\n2026-03-04,NEW BALANCE,-80\n2026-03-04,Total,-129\n";
    assert_eq!(booked(file), ["2026-03-02 -9.00", "2026-03-03 -40.00", "2026-03-04 -80.00"]);
}

#[test]
fn spending_on_a_card_statement_is_money_out() {
    let file = "Date,Text,Amount\n2026-03-02,Taxi,9\n2026-03-03,Hotel,40\n2026-03-20,PAYMENT - THANK YOU,-49\n";
    assert_eq!(booked(file), ["2026-03-02 -9.00", "2026-03-03 -40.00", "2026-03-20 49.00"]);
}

#[test]
fn each_account_and_currency_has_its_statement() {
    let file = "Account,Date,Amount,Currency,Balance\n11,2026-03-02,5,USD,105\n22,2026-03-02,700,JPY,900\n11,2026-03-03,1,USD,106\n";
    let statements = read(file).records.statements;
    let shown: Vec<_> =
        statements.iter().map(|it| format!("{} {} {}", it.number, it.currency, it.lines.len())).collect();
    assert_eq!(shown, ["11 USD 2", "22 JPY 1"]);
    let other_partys = "Date,IBAN,Amount,Balance\n2026-03-02,DE11,5,105\n2026-03-03,DE22,1,106\n";
    assert_eq!(read(other_partys).records.statements.len(), 1);
}

#[test]
fn a_fraction_of_a_cent_is_shown_but_unfit() {
    let reading = read("date,amount\n2026-03-02,1.0049\n");
    assert_eq!((reading.summary().total.unwrap().as_str(), reading.unfit.len()), ("1.0049", 1));
}

#[test]
fn a_header_alone_is_an_empty_part() {
    for (part, header) in [
        (Part::Bank, "date,description,amount"),
        (Part::Ledger, "date,account,debit,credit"),
        (Part::Bills, "date,vendor,amount"),
    ] {
        assert_eq!(attempt("f", Some(part), header).unwrap().summary().records, 0);
    }
    assert_says(&refusal(" \n"), &["empty"]);
}

#[test]
fn lines_of_a_bill_count_up_and_figures_are_bounded() {
    let file = "id,date,vendor,quantity,unit_price,amount\nA,2026-03-02,Ash,2,1.255,\nB,2026-03-02,Elm,,,5\nA,2026-03-02,Ash,,,1\n";
    let shown: Vec<_> =
        read(file).records.bills.iter().map(|it| format!("{} {} {}", it.id, it.line, it.amount)).collect();
    assert_eq!(shown, ["A 1 2.51", "B 1 5.00", "A 2 1.00"]);
    assert_says(&refusal(file.replace(",2,1.255", ",9999999999,1.255")), &["file:2", "quantity is out of range"]);
}

#[test]
fn older_and_open_workbooks_read_alike() {
    for file in [&include_bytes!("../workbooks/two-lines.xls")[..], include_bytes!("../workbooks/two-lines.ods")] {
        assert_eq!(booked(file), TWO);
        assert_eq!(lines(&read(file))[0].description, "Loyer été");
    }
}

#[test]
fn dates_that_the_sample_misses_are_settled_like_any_others() {
    let rows = |count| "2026-03-02,A,1\n".repeat(count);
    let file = |odd: &str| format!("Date,Text,Amount\n{}{odd}{}", rows(150), rows(1850));
    assert!(booked(file("03/04/2026,B,2\n13/04/2026,C,3\n")).contains(&"2026-04-03 2.00".to_owned()));
    assert_says(&refusal(file("03/04/2026,B,2\n")), &["file:152", "ambiguous"]);
}
