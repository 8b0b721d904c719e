//! Entries in each accounting system's own journal import layout.

use books::erp::System;
use books::settings::DateOrder;
use books::{EntryLine, Marker};
use engine::{Books, Due};

use crate::as_text;

/// The files that one system imports.
#[derive(Default)]
pub struct Import {
    /// More than one where the entries pass the system's limit for a file. No entry is split.
    pub files: Vec<Vec<u8>>,
    /// The entries that the layout cannot carry, each with the reason.
    pub by_hand: Vec<(Marker, String)>,
}

struct Layout {
    headings: &'static str,
    most_lines: usize,
    row: fn(&Books, &Due, &EntryLine) -> Vec<String>,
}

fn layout(system: System) -> Layout {
    match system {
        System::QuickBooks => Layout {
            headings: "JournalNo,JournalDate,AccountName,Debits,Credits,Description,Name,Currency,Location,Class",
            most_lines: 999,
            row: quickbooks,
        },
        System::Xero => Layout {
            headings: "*Narration,*Date,Description,*AccountCode,*TaxRate,*Amount,\
                       TrackingName1,TrackingOption1,TrackingName2,TrackingOption2",
            most_lines: 299,
            row: xero,
        },
        System::NetSuite => Layout {
            headings: "External ID,Date,Posting Period,Subsidiary,Currency,Memo,Account,Debit,Credit,Line Memo,\
                       Name,Department,Class,Location",
            most_lines: 24_999,
            row: netsuite,
        },
    }
}

pub fn import_files(system: System, books: &Books, entries: &[Due]) -> Import {
    let (layout, mut import) = (layout(system), Import::default());
    let mut files: Vec<Vec<Vec<String>>> = vec![Vec::new()];
    for due in entries {
        if let Some(reason) = obstacle(system, &layout, books, due) {
            import.by_hand.push((due.marker, reason));
            continue;
        }
        let rows = due.entry.lines.iter().map(|line| (layout.row)(books, due, line));
        match files.last_mut().filter(|file| file.len() + rows.len() <= layout.most_lines) {
            Some(file) => file.extend(rows),
            None => files.push(rows.collect()),
        }
    }
    for rows in files {
        let mut file = csv::Writer::from_writer(format!("{}\n", layout.headings).into_bytes());
        rows.iter().for_each(|row| file.write_record(row).expect("writing to memory succeeds"));
        import.files.push(file.into_inner().expect("writing to memory succeeds"));
    }
    import
}

fn obstacle(system: System, layout: &Layout, books: &Books, due: &Due) -> Option<String> {
    if due.entry.lines.len() > layout.most_lines {
        return Some(format!("it has more lines than a {system} file holds"));
    }
    due.entry.lines.iter().find_map(|line| {
        let account = books.account_title(&line.account);
        let is_bank = books.cash_accounts.iter().any(|cash| cash.code == line.account);
        match system {
            _ if line.foreign.is_some() => Some(format!("{account} is kept in another currency")),
            System::Xero if is_bank || needs_party(books, line) => {
                Some(format!("Xero takes no manual journal to {account}"))
            }
            _ if needs_party(books, line) && due.party.is_empty() => {
                Some(format!("a line on {account} needs a vendor or customer, and the item names none"))
            }
            _ => None,
        }
    })
}

fn needs_party(books: &Books, line: &EntryLine) -> bool {
    let roles = &books.settings.accounts;
    roles.payables.iter().chain(&roles.receivables).any(|control| *control == line.account)
}

fn text(text: &str) -> String {
    as_text(text).into_owned()
}

/// Elsewhere a name is not needed, and one that the system does not know fails the import.
fn party(books: &Books, due: &Due, line: &EntryLine) -> String {
    if needs_party(books, line) { text(&due.party) } else { String::new() }
}

fn sides(line: &EntryLine) -> (String, String) {
    let amount = line.amount.abs().plain().into();
    if line.amount.is_negative() { (String::new(), amount) } else { (amount, String::new()) }
}

fn date(books: &Books, due: &Due) -> String {
    let pattern = match books.settings.erp.dates {
        DateOrder::Mdy => "%m/%d/%Y",
        DateOrder::Dmy => "%d/%m/%Y",
        DateOrder::Ymd => "%Y-%m-%d",
    };
    due.entry.period.last_day().strftime(pattern).to_string()
}

fn quickbooks(books: &Books, due: &Due, line: &EntryLine) -> Vec<String> {
    let (debit, credit) = sides(line);
    let name = books.account(&line.account).map(|account| &account.name).filter(|name| !name.is_empty());
    let (account, blank) = (text(name.unwrap_or(&line.account)), String::new);
    let (number, description) = (due.marker.number(), due.marker.before(&due.memo));
    let (party, class) = (party(books, due, line), text(&line.department));
    vec![number, date(books, due), account, debit, credit, description, party, blank(), blank(), class]
}

/// Rows with one narration and date become one journal, so the marker keeps entries apart.
fn xero(books: &Books, due: &Due, line: &EntryLine) -> Vec<String> {
    let (settings, narration, blank) = (&books.settings.erp, due.marker.before(&due.memo), String::new);
    let date = due.entry.period.last_day().strftime("%d %b %Y").to_string();
    let tracking = if line.department.is_empty() { blank() } else { text(&settings.tracking) };
    let (account, rate, amount) = (text(&line.account), text(&settings.tax_rate), line.amount.plain().into());
    vec![narration.clone(), date, narration, account, rate, amount, tracking, text(&line.department), blank(), blank()]
}

fn netsuite(books: &Books, due: &Due, line: &EntryLine) -> Vec<String> {
    let ((debit, credit), memo, blank) = (sides(line), due.marker.before(&due.memo), String::new);
    let period = due.entry.period.last_day().strftime("%b %Y").to_string();
    let currency = Some(books.currency()).filter(|it| *it != books::Currency::UNSTATED);
    let (currency, subsidiary) = (currency.map_or(blank(), |it| it.to_string()), text(&books.settings.erp.subsidiary));
    let head = [due.marker.to_string(), date(books, due), period, subsidiary, currency, memo.clone()];
    let (party, department) = (party(books, due, line), text(&line.department));
    head.into_iter().chain([text(&line.account), debit, credit, memo, party, department, blank(), blank()]).collect()
}

#[cfg(test)]
mod tests {
    use books::{Entry, ItemId, Money};

    use super::*;

    fn accrual(number: usize) -> Due {
        let amount = Money::from_minor(120_050, Default::default());
        Due {
            marker: Marker { item: ItemId::of("test", &number.to_string()), attempt: 0, step: 0, undoes: false },
            entry: Entry::between("2026-03".parse().unwrap(), "640", "210", amount),
            party: "=Quill & Co".into(),
            memo: "legal, March".into(),
        }
    }

    fn second_rows(system: System, books: &Books) -> String {
        let file = String::from_utf8(import_files(system, books, &[accrual(0)]).files.remove(0)).unwrap();
        file.lines().nth(2).unwrap_or_default().replace(&accrual(0).marker.to_string(), "M")
    }

    #[test]
    fn each_system_gets_its_own_signs_dates_and_names() {
        let mut books = Books::default();
        books.accounts.push(books::Account { code: "210".into(), name: "Accruals".into(), ..Default::default() });
        let memo = "\"M legal, March\"";
        assert_eq!(second_rows(System::Xero, &books), format!("{memo},31 Mar 2026,{memo},210,Tax Exempt,-1200.50,,,,"));
        assert_eq!(second_rows(System::QuickBooks, &books), format!("M,03/31/2026,Accruals,,1200.50,{memo},,,,"));

        (books.settings.accounts.payables, books.settings.erp.dates) = (Some("210".into()), DateOrder::Dmy);
        let row = format!("M,31/03/2026,Mar 2026,,,{memo},210,,1200.50,{memo},'=Quill & Co,,,");
        assert_eq!(second_rows(System::NetSuite, &books), row);
        let refused = import_files(System::Xero, &books, &[accrual(0)]).by_hand;
        assert_eq!(refused, [(accrual(0).marker, "Xero takes no manual journal to 210 Accruals".into())]);
    }

    #[test]
    fn files_end_between_entries_at_the_systems_limit() {
        let entries: Vec<_> = (0..200).map(accrual).collect();
        let files = import_files(System::Xero, &Books::default(), &entries).files;
        let lines: Vec<_> = files.iter().map(|file| str::from_utf8(file).unwrap().lines().count()).collect();
        assert_eq!(lines, [299, 103]);
    }
}
