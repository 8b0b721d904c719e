//! Coding bills: two files with nothing stored, and a company's answers and stated rules.

use books::event::Event;
use books::policy::{Answer, Ruling};
use books::settings::Layout;
use books::{Part, Period, Problem, Settings};
use engine::coding::{self, Refusal, Reply};
use engine::{Analysis, Books, Close, Context, Decisions};

use crate::error::refuse;
use crate::load::{self, Input};
use crate::{Company, Error, File, Result};

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal.to_string())
    }
}

pub struct Coded {
    books: Books,
    decisions: Decisions,
    analysis: Analysis,
}

impl Coded {
    pub fn result(&self) -> Close<'_> {
        Close::new(&self.books, &self.decisions, &self.analysis)
    }
}

fn read_as(file: &File, part: Part, settings: &Settings, layout: &Layout) -> Result<Books> {
    let (settings, sources, notices) =
        load::sources(settings.clone(), &[Input { file, part, layout: layout.clone() }], 0)?;
    Ok(load::assemble(settings, sources, notices)?.0)
}

/// A posting history: bill lines with their accounts, or a ledger.
pub fn history(file: &File, settings: &Settings, layout: &Layout) -> Result<Books> {
    let as_ledger = |error| read_as(file, Part::Ledger, settings, layout).map_err(|_| error);
    let mut books = read_as(file, Part::Bills, settings, layout).or_else(as_ledger)?;
    let lines = books.bills.len() + books.ledger.len();
    books.bills.retain(|line| !line.account.is_empty());
    books.ledger.retain(|line| !line.account.is_empty());
    if lines > 0 && books.bills.is_empty() && books.ledger.is_empty() {
        let remedy = "give the posted lines first, with an `account` column, and the bills to code second";
        return Err(Problem::new(&file.path, "no line of the history has an account", remedy).into());
    }
    Ok(books)
}

/// Codes the lines of `bills` that have no account.
pub fn code(posted: &File, bills: &File, settings: &Settings, layout: &Layout) -> Result<Coded> {
    // Each file is assembled alone, since a bill that looks like a past one is no overlap between exports.
    let (books, asked) =
        rayon::join(|| history(posted, settings, layout), || read_as(bills, Part::Bills, settings, layout));
    let (mut books, mut asked) = (books?, asked?);
    let Some(last) = asked.bills.iter().map(|line| line.date).max() else {
        return Err(Problem::new(&bills.path, "the file has no bills", "export a period that has some").into());
    };
    asked.bills.iter_mut().for_each(|line| line.origin.file = 1);
    books.bills.extend(asked.bills.into_iter().filter(|line| line.account.is_empty()));
    books.files.append(&mut asked.files);
    books.notices.append(&mut asked.notices);
    let decisions = Decisions::default();
    let analysis = engine::analyse_coding(Context { books: &books, decisions: &decisions, period: Period::of(last) });
    Ok(Coded { books, decisions, analysis })
}

impl Company {
    /// Settles a coding question, or corrects a coded line.
    pub fn answer(&mut self, person: &str, period: Option<Period>, reply: &Reply) -> Result<Answer> {
        self.act(person, |company| {
            let close = company.result(company.period(period)?)?;
            let answer = coding::answer(close.context, &close.analysis.study, reply)?;
            Ok((vec![Event::Answered(Box::new(answer.clone()))], answer))
        })
    }

    /// Adds a rule or a threshold to the coding policy. One with a quote is refused unless its note has those words.
    pub fn state(&mut self, person: &str, ruling: &Ruling) -> Result<Ruling> {
        self.act(person, |company| {
            let ruling = coding::state(company.context(ruling.period)?, ruling.clone())?;
            Ok((vec![Event::PolicyStated(Box::new(ruling.clone()))], ruling))
        })
    }

    /// Takes back the answer's lesson or the stated rule that made `version` of the policy.
    pub fn withdraw(&mut self, person: &str, version: u32) -> Result<()> {
        self.act(person, |company| {
            if company.decisions().coding.in_force().iter().all(|held| held.version != version) {
                refuse!(hint "tieout policy", "no rule of version {version} is in force. The policy lists the versions");
            }
            Ok((vec![Event::PolicyWithdrawn { version }], ()))
        })
    }
}
