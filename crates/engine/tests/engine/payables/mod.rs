//! The payables controls and the journal review, from files to findings.

mod accruals;
mod bills;
mod currencies;
mod evidence;
mod ledger;
mod matching;
mod payments;
mod sweep;

use books::{Part, Period};
use tieout_engine::intake::{Source, assemble};
use tieout_engine::{Analysis, Books, Context, Decisions, Finding, Standing, analyse};

const SETTINGS: &str = r#"
currency = "USD"
[policy]
approval_limit = "10000"
[accounts]
payables = "210"
inventory = "130"
accrued = "220"
price_variance = "510"
fx = "790"
"#;

const CHART: &str = "100,Main Bank,asset\n130,Stock,asset\n210,Payables,liability\n220,Accruals,liability\n\
    230,Receipts Clearing,liability\n510,Variances,expense\n610,Premises,expense\n620,Consulting,expense\n790,Exchange,expense";

/// The usual columns of a part. A test that needs others starts its rows with a line of headings.
fn headings(part: Part) -> &'static str {
    match part {
        Part::Accounts => "code,name,type",
        Part::Vendors => "id,name,tax_id,bank_account",
        Part::Orders => "id,line,date,vendor_id,description,quantity,unit_price",
        Part::Receipts => "id,date,order,order_line,quantity",
        Part::Bills => "id,number,date,vendor_id,amount,account,order,order_line,quantity,unit_price,description",
        Part::Payments => "id,date,vendor_id,bill,amount,reference,payee_account",
        Part::Rates => "date,currency,rate",
        _ => "entry,date,account,debit,credit,party,reference,memo",
    }
}

#[derive(Clone)]
struct Folder {
    settings: String,
    files: Vec<(String, Vec<u8>)>,
}

impl Folder {
    fn new() -> Self {
        Self { settings: SETTINGS.into(), files: Vec::new() }.with("accounts", CHART)
    }

    fn setting(mut self, text: &str) -> Self {
        self.settings += text;
        self
    }

    /// Adds a file. Short rows are filled with empty cells.
    fn with(mut self, name: &str, rows: &str) -> Self {
        let mut rows: Vec<&str> = rows.lines().map(str::trim).filter(|row| !row.is_empty()).collect();
        if !rows.first().is_some_and(|row| row.starts_with("id,")) {
            rows.insert(0, headings(part_of(name).unwrap()));
        }
        let commas = |row: &str| row.matches(',').count();
        let text: String =
            rows.iter().map(|row| format!("{row}{}\n", ",".repeat(commas(rows[0]) - commas(row)))).collect();
        self.files.push((format!("{name}.csv"), text.into()));
        self
    }

    /// Adds two-line entries, each `date,debit account,credit account,amount,party,reference,memo`.
    fn posting(self, entries: &str) -> Self {
        let (file, mut rows) =
            (self.files.len(), String::from("id,entry,date,account,debit,credit,party,reference,memo\n"));
        for (at, entry) in entries.lines().map(str::trim).filter(|row| !row.is_empty()).enumerate() {
            let [date, debit, credit, amount, rest] = entry.splitn(5, ',').collect::<Vec<_>>()[..] else {
                panic!("{entry}")
            };
            rows += &format!("D{file}-{at},J{file}-{at},{date},{debit},{amount},,{rest}\n");
            rows += &format!("C{file}-{at},J{file}-{at},{date},{credit},,{amount},{rest}\n");
        }
        self.with(&format!("ledger/{file}"), &rows)
    }

    fn close(&self, period: &str) -> Closed {
        let settings = read::settings("tieout.toml", self.settings.as_bytes()).unwrap();
        let mut sources = Vec::new();
        for (name, bytes) in &self.files {
            let Some(part) = part_of(name) else { continue };
            let (file, currency, layout) = (sources.len() as u32, settings.currency, &Default::default());
            let reading = read::read(bytes, &read::Request { name, file, part: Some(part), currency, layout }).unwrap();
            let holds = |bank: &books::settings::BankAccount| {
                name.starts_with(bank.files.as_deref().unwrap_or("").trim_end_matches('*'))
            };
            let bank_accounts = (0..settings.bank.len()).filter(|at| holds(&settings.bank[*at])).collect();
            sources.push(Source { bank_accounts, ..Source::new(name, part, reading.records) });
        }
        let (books, period): (Books, Period) = (assemble(settings, sources).unwrap().0, period.parse().unwrap());
        let analysis = analyse(Context { books: &books, decisions: &Decisions::default(), period });
        assert!(analysis.findings.iter().flat_map(|finding| &finding.entries).all(books::Entry::balances));
        Closed { books, analysis }
    }
}

fn part_of(path: &str) -> Option<Part> {
    Part::ALL[..10].iter().copied().find(|part| path.starts_with(part.name()))
}

struct Closed {
    books: Books,
    analysis: Analysis,
}

impl Closed {
    /// The findings of the controls whose labels start with one of `labels`, as `kind records amount`.
    fn of(&self, labels: &[&str]) -> Vec<String> {
        let chosen =
            self.analysis.findings.iter().filter(|it| labels.iter().any(|label| it.control.label.starts_with(label)));
        let line = |it: &Finding| {
            let settled = if matches!(it.standing, Standing::Settled(_)) { " settled" } else { "" };
            format!("{} {} {}{settled}", it.kind, self.books.names(&it.records).join("+"), it.amount.plain())
        };
        let mut lines: Vec<String> = chosen.map(line).collect();
        lines.sort();
        lines
    }

    fn one(&self, kind: &str) -> &Finding {
        let found: Vec<_> = self.analysis.findings.iter().filter(|finding| finding.kind == kind).collect();
        assert_eq!(found.len(), 1, "{kind} in {:?}", self.of(&[""]));
        found[0]
    }

    /// A finding's entries as `month account amount`.
    fn entries(&self, kind: &str) -> Vec<String> {
        let entries = self.one(kind).entries.iter();
        entries
            .flat_map(|entry| {
                entry.lines.iter().map(|it| format!("{} {} {}", entry.period, it.account, it.amount.plain()))
            })
            .collect()
    }

    fn why_not(&self, control: &str) -> &str {
        let check = self.analysis.checks.iter().find(|check| check.control == control).unwrap();
        assert_eq!(check.ran, check.reason.is_empty());
        &check.reason
    }
}

const NOTHING: [&str; 0] = [];

/// Two-line entries of a finding as the ledger would hold them after export, for [`Folder::posting`].
fn exported(finding: &Finding) -> String {
    let row = |(entry, step): (&books::Entry, u32)| {
        let marker = books::Marker { item: finding.id, attempt: 0, step, undoes: false };
        let (debit, credit) = if entry.lines[0].amount.is_positive() { (0, 1) } else { (1, 0) };
        let (debit, credit) = (&entry.lines[debit], &entry.lines[credit]);
        format!("{},{},{},{},,{marker}\n", entry.period.last_day(), debit.account, credit.account, debit.amount.plain())
    };
    finding.entries.iter().zip(0..).map(row).collect()
}
