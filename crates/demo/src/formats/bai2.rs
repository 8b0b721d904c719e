//! BAI2, with a group for each day that has lines and for the last day.

use super::{Extract, net};

pub fn write(extract: &Extract) -> String {
    let currency = extract.currency();
    let mut days: Vec<_> =
        extract.lines.chunk_by(|a, b| a.date == b.date).map(|lines| (lines[0].date, lines)).collect();
    days.extend(days.last().is_none_or(|(day, _)| *day < extract.end).then_some((extract.end, &[][..])));
    let mut records = vec![format!("01,BANK,CUSTOMER,{},2359,1,,,2/", extract.end.strftime("%y%m%d"))];
    let (mut opening, mut file_total) = (extract.opening, 0);
    for (day, lines) in &days {
        let (closing, start) = (opening + net(currency, lines), records.len());
        records.push(format!("02,CUSTOMER,BANK,1,{},,{currency},2/", day.strftime("%y%m%d")));
        records.push(format!("03,{},{currency},010,{},,,015,{},,/", extract.number, opening.minor(), closing.minor()));
        for line in *lines {
            let kind = if line.amount.is_negative() { 699 } else { 399 };
            records.push(format!("16,{kind},{},Z,{},/", line.amount.abs().minor(), line.id));
            records.push(format!("88,{}", line.description));
        }
        let total = (opening + closing).minor() + lines.iter().map(|line| line.amount.abs().minor()).sum::<i128>();
        records.push(format!("49,{total},{}/", records.len() - start));
        records.push(format!("98,{total},1,{}/", records.len() - start + 1));
        (opening, file_total) = (closing, file_total + total);
    }
    records.push(format!("99,{file_total},{},{}/", days.len(), records.len() + 1));
    records.join("\n") + "\n"
}
