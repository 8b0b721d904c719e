//! SWIFT MT940.

use books::{Date, Money};

use super::Extract;

pub fn write(extract: &Extract) -> String {
    let mut text = format!(":20:STATEMENT\r\n:25:{}\r\n:28C:1/1\r\n", extract.number);
    text += &balance("60F", extract.start(), extract.opening);
    for line in extract.lines {
        let days = line.date.strftime("%y%m%d%m%d");
        text += &format!(":61:{days}{}{}NTRFNONREF//{}\r\n:86:", side(line.amount), size(line.amount), line.id);
        let letters: Vec<_> = line.description.chars().collect();
        text += &letters.chunks(65).map(String::from_iter).collect::<Vec<_>>().join("\r\n");
        text += "\r\n";
    }
    text + &balance("62F", extract.end, extract.closing()) + "-\r\n"
}

fn balance(tag: &str, day: Date, amount: Money) -> String {
    format!(":{tag}:{}{}{}{}\r\n", side(amount), day.strftime("%y%m%d"), amount.currency(), size(amount))
}

fn side(amount: Money) -> char {
    if amount.is_negative() { 'D' } else { 'C' }
}

fn size(amount: Money) -> String {
    let digits = amount.abs().plain();
    if digits.contains('.') { digits.replace('.', ",") } else { format!("{digits},") }
}
