//! Coding, from files and answers to codings, questions and entries.

mod answers;
mod cutoff;
mod mining;
mod notes;
mod sweep;

use books::event::{Event, Logged};
use books::{Part, Period};
use tieout_engine::coding::{self, Coding, Reply, Status, Study};
use tieout_engine::intake::{Source, assemble};
use tieout_engine::{Books, Context, Decisions, Finding};

type File = (String, Vec<u8>);

/// A company's books, and what has been decided about them.
#[derive(Default)]
struct Desk {
    books: Books,
    decisions: Decisions,
    period: Option<Period>,
}

impl Desk {
    fn open(&mut self, files: &[File], period: Period) {
        let (_, settings) = files.iter().find(|(path, _)| path == "tieout.toml").unwrap();
        let (settings, layout) = (read::settings("tieout.toml", settings).unwrap(), Default::default());
        let (mut sources, mut slack) = (Vec::new(), Vec::new());
        for (name, bytes) in files {
            let is_its = |part: &Part| name.starts_with(part.name()) && *part != Part::Bank;
            let Some(part) = Part::ALL.into_iter().find(is_its) else { continue };
            let (file, currency) = (sources.len() as u32, settings.currency);
            let request = read::Request { name, file, part: Some(part), currency, layout: &layout };
            slack.extend((part == Part::Slack).then_some((request, &bytes[..])));
            let records = (part != Part::Slack).then(|| read::read(bytes, &request).unwrap().records);
            sources.push(Source::new(name, part, records.unwrap_or_default()));
        }
        if !slack.is_empty() {
            sources[0].records.notes.extend(read::slack(&slack).unwrap());
        }
        (self.books, self.period) = (assemble(settings, sources).unwrap().0, Some(period));
    }

    fn context(&self) -> Context<'_> {
        Context { books: &self.books, decisions: &self.decisions, period: self.period.unwrap() }
    }

    fn study(&self) -> Study {
        Study::for_bills(&self.books, &self.decisions.coding, self.period)
    }

    fn close(&self) -> (Vec<Coding>, Vec<Finding>) {
        let (codings, outcome) = coding::run(self.context(), &self.study());
        (codings, outcome.findings)
    }

    /// Each line's account, with the reason if it asks.
    fn coded(&self) -> Vec<String> {
        let shown = |it: &Coding| match it.status {
            Status::Coded => it.account.to_string(),
            Status::Review => format!("{:?}", it.reason.unwrap()),
        };
        self.close().0.iter().map(shown).collect()
    }

    fn log(&mut self, event: Event) {
        let stored = serde_json::from_str(&serde_json::to_string(&event).unwrap()).unwrap();
        self.decisions.apply(&Logged { number: 0, at: String::new(), actor: "Ines".into(), event: stored });
    }

    fn reply(&mut self, reply: Reply) {
        self.log(Event::Answered(Box::new(coding::answer(self.context(), &self.study(), &reply).unwrap())));
    }

    fn answer(&mut self, about: &str, account: &str) {
        self.reply(Reply { about: about.into(), account: Some(account.into()), ..Reply::default() });
    }

    fn record_own(&mut self, codings: &[Coding]) {
        coding::own_codings(&self.books, &self.decisions.coding, codings).into_iter().for_each(|event| self.log(event));
    }
}

const SETTINGS: &str = "currency = \"USD\"\n[policy]\nowners = [\"Ines Varga\"]\n\
    [accounts]\npayables = \"210\"\naccrued = \"220\"\nprepaid = \"140\"";
const CHART: &str = "code,name,type\n140,Prepayments,asset\n150,Machinery,asset\n210,Payables,liability\n\
    220,Accruals,liability\n610,Software,expense\n620,Cloud Hosting,expense\n630,Hand Tools,expense\n640,Catering,expense";

/// A small company written row by row: history in 2025, and bills to code in January 2026.
#[derive(Clone, Default)]
struct Sketch {
    ledger: Vec<String>,
    bills: Vec<String>,
    notes: Vec<File>,
}

impl Sketch {
    /// `about` is `party,reference,memo,department`.
    fn entry(mut self, date: &str, debit: &str, credit: &str, amount: i64, about: &str) -> Self {
        let entry = self.ledger.len();
        self.ledger.push(format!("D{entry},J{entry},{date},{debit},{amount},,{about}"));
        self.ledger.push(format!("C{entry},J{entry},{date},{credit},,{amount},{about}"));
        self
    }

    /// A bill in each of these months of 2025, for `amount` plus the month's number. `what` is `memo,department`.
    fn monthly(
        self,
        months: impl IntoIterator<Item = i64>,
        vendor: &str,
        account: &str,
        amount: i64,
        what: &str,
    ) -> Self {
        months.into_iter().fold(self, |sketch, month| {
            let about = format!("{vendor},N{amount}-{month},{what}");
            sketch.entry(&format!("2025-{month:02}-10"), account, "210", amount + month, &about)
        })
    }

    fn steady(self, vendor: &str, account: &str, amount: i64) -> Self {
        self.monthly(1..=12, vendor, account, amount, "Plan,Shop")
    }

    /// The next bill: `B1`, `B2`... `row` is `vendor,amount,description,department`, then any service dates.
    fn bill(self, row: &str) -> Self {
        self.bill_on("2026-01-15", row)
    }

    fn bill_on(mut self, date: &str, row: &str) -> Self {
        let (id, padding) = (self.bills.len() + 1, ",".repeat(5 - row.matches(',').count()));
        self.bills.push(format!("B{id},X{id},{date},{row}{padding}"));
        self
    }

    fn memo(mut self, author: &str, date: &str, text: &str) -> Self {
        self.notes.push((format!("memos/{date}.md"), format!("From: {author}\n\n{text}\n").into()));
        self
    }

    fn desk(&self) -> Desk {
        self.reopen(Desk::default(), "2026-01")
    }

    /// The same decisions over these files.
    fn reopen(&self, mut desk: Desk, period: &str) -> Desk {
        let ledger =
            format!("id,entry,date,account,debit,credit,party,reference,memo,department\n{}", self.ledger.join("\n"));
        let bills = format!(
            "id,number,date,vendor,amount,description,department,service_start,service_end\n{}",
            self.bills.join("\n")
        );
        let tables =
            [("tieout.toml", SETTINGS), ("accounts.csv", CHART), ("ledger.csv", &ledger), ("bills.csv", &bills)];
        let files: Vec<File> = tables.into_iter().map(|(name, text)| (name.into(), text.into())).collect();
        desk.open(&[files, self.notes.clone()].concat(), period.parse().unwrap());
        desk
    }
}

/// Two vendors that never vary.
fn sketch() -> Sketch {
    Sketch::default().steady("Quillon Soft Ltd", "610", 800).steady("Tessary Foods", "640", 90)
}
