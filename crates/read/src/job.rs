//! One file's reading while it is under way.

use books::{Currency, Decimal, Money, Origin, Part, Problem, Records};

use crate::summary::Method;
use crate::value::number;
use crate::{Reading, Request, proof};

/// How many problems of one sort are listed.
const MAX_PROBLEMS: usize = 50;

#[derive(Clone)]
pub struct Job<'a> {
    pub request: &'a Request<'a>,
    pub records: Records,
    pub method: Method,
    part: Part,
    refusals: Listed,
    gaps: Listed,
    unfit: Listed,
}

#[derive(Clone, Default)]
struct Listed {
    problems: Vec<Problem>,
    more: usize,
}

impl Listed {
    fn push(&mut self, problem: Problem) {
        if self.problems.len() < MAX_PROBLEMS { self.problems.push(problem) } else { self.more += 1 }
    }

    fn into_problems(mut self, file: &str) -> Vec<Problem> {
        self.problems.sort_by_key(|problem| problem.line);
        if self.more > 0 {
            let message = format!("there are more problems than the {MAX_PROBLEMS} listed");
            self.problems.push(Problem::new(file, message, "settle these first, then run again"));
        }
        self.problems
    }
}

impl<'a> Job<'a> {
    pub fn new(request: &'a Request<'a>) -> Self {
        Self {
            request,
            records: Records::default(),
            method: Method::default(),
            part: request.part.unwrap_or(Part::Bank),
            refusals: Listed::default(),
            gaps: Listed::default(),
            unfit: Listed::default(),
        }
    }

    /// Says what the file turned out to be, which must be the part that was asked for.
    pub fn holds(&mut self, part: Part, format: &str) -> Result<(), Problem> {
        (self.part, self.method.format) = (part, format.into());
        match self.request.part {
            Some(asked) if asked != part => Err(self.problem(
                format!("this {format} file belongs to `{}`, not to `{}`", part.name(), asked.name()),
                format!("give it as `{}`; `reconcile` takes the statement first, then the ledger", part.name()),
            )),
            _ => Ok(()),
        }
    }

    pub fn origin(&self, line: u32) -> Origin {
        Origin { file: self.request.file, line }
    }

    pub fn problem(&self, message: impl Into<String>, remedy: impl Into<String>) -> Problem {
        Problem::new(self.request.name, message, remedy)
    }

    /// Notes why the file cannot be read, and lets reading go on to find more.
    pub fn refuse(&mut self, problem: Problem) {
        self.refusals.push(problem);
    }

    pub fn is_refused(&self) -> bool {
        !self.refusals.problems.is_empty()
    }

    /// Whether more refusals would go unlisted, so that reading may as well stop.
    pub fn is_hopeless(&self) -> bool {
        self.refusals.more > 0
    }

    /// Notes a proof that fails.
    pub fn gap(&mut self, line: u32, message: String) {
        self.unproved(self.problem(message, "export the file again, whole and unedited").at(line));
    }

    /// Notes what a person should check, in a file that can still be used.
    pub fn unproved(&mut self, problem: Problem) {
        self.gaps.push(problem);
    }

    pub fn unfit(&mut self, problem: Problem) {
        self.unfit.push(problem);
    }

    pub fn skip(&mut self, line: u32, reason: &'static str) {
        self.method.skip(line, reason);
    }

    /// Notes a choice that `inspect` shows.
    pub fn note(&mut self, choice: impl Into<String>) {
        let choice = choice.into();
        if !self.method.choices.contains(&choice) && self.method.choices.len() < MAX_PROBLEMS {
            self.method.choices.push(choice);
        }
    }

    /// A line's amount. One with a fraction of a minor unit is rounded, and makes the file unfit.
    pub fn booked(&mut self, amount: Decimal, currency: Currency, line: u32) -> Money {
        number::money(amount, currency).unwrap_or_else(|| {
            let rounded = Money::rounded(amount, currency);
            self.method.beyond_total += amount - rounded.decimal();
            let message = format!("the amount has more than the {} decimals of its currency", currency.decimals());
            let remedy = "export amounts as they were booked, or state the right `currency` in tieout.toml";
            self.unfit(self.problem(message, remedy).at(line).found(&amount.to_string()));
            rounded
        })
    }

    pub fn finish(mut self, outcome: Result<(), Problem>) -> Result<Reading, Vec<Problem>> {
        let file = self.request.name;
        if let Err(problem) = outcome {
            self.refuse(problem);
        }
        if self.is_refused() {
            return Err(self.refusals.into_problems(file));
        }
        proof::prove_statements(&mut self);
        Ok(Reading {
            part: self.part,
            records: self.records,
            problems: self.gaps.into_problems(file),
            unfit: self.unfit.into_problems(file),
            method: Method { file: file.into(), ..self.method },
        })
    }
}
