//! The bill lines of one run, each with the policy that judges it.

use std::collections::BTreeMap;

use books::{BillLine, Date, Period};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::coder::{Coder, Doubt, Judged, Reason};
use super::cutoff::{self, Spread};
use super::history::{Cost, History};
use super::mine::Mined;
use super::rule::{Rule, Source};
use super::{Alternative, Coding, Rulings, Status};
use crate::{Books, Record};

const ALTERNATIVES: usize = 3;

pub struct Batch<'a> {
    pub books: &'a Books,
    rulings: &'a Rulings,
    /// The month being closed. With none, every line without an account asks.
    period: Option<Period>,
    pub lines: Vec<Asked>,
    /// For lines with a department, and for lines without one where history has them.
    coders: [Option<Coder<'a>>; 2],
    /// For each bill line in the ledger, its month there and its account.
    posted: FxHashMap<u32, (Period, &'a str)>,
}

#[derive(Clone, Copy)]
pub struct Asked {
    /// Its place in `Books::bills`.
    pub bill: u32,
    coder: usize,
    /// Its place among its coder's lines.
    pub place: usize,
}

/// A coding with what its question needs.
pub struct Decided {
    pub asked: Asked,
    pub coding: Coding,
    pub doubt: Option<Doubt>,
}

impl<'a> Batch<'a> {
    pub fn new(books: &'a Books, rulings: &'a Rulings, period: Option<Period>) -> Self {
        let end = period.map_or(Date::MAX, Period::last_day);
        let postings = History::of(books, rulings, end).costs;
        let posted =
            postings.iter().filter_map(|it| Some((it.bill?, (Period::of(it.posted), it.cost.account)))).collect();
        let mut batch = Self { books, rulings, period, lines: Vec::new(), coders: [None, None], posted };
        let mut asking: Vec<u32> = (0..books.bills.len() as u32).filter(|&at| batch.asks(at)).collect();
        asking.par_sort_by_key(|&at| {
            (books.bills[at as usize].date, &books.bills[at as usize].id, books.bills[at as usize].line)
        });

        let mut is_asking = vec![false; books.bills.len()];
        asking.iter().for_each(|&at| is_asking[at as usize] = true);
        let known =
            postings.iter().filter(|it| it.posted <= end && it.bill.is_none_or(|bill| !is_asking[bill as usize]));
        let history: Vec<Cost> = known.map(|it| it.cost).collect();
        let has_departments = history.iter().filter(|cost| !cost.department.is_empty()).count() * 2 > history.len();
        let coder_of = |at: u32| usize::from(has_departments && books.bills[at as usize].department.is_empty());

        let mut asked = [Vec::new(), Vec::new()];
        for bill in asking {
            let coder = coder_of(bill);
            batch.lines.push(Asked { bill, coder, place: asked[coder].len() });
            asked[coder].push(Cost::of_bill(books, bill));
        }
        let in_force = rulings.in_force();
        let mine = |coder: usize| {
            (!asked[coder].is_empty())
                .then(|| Coder::new(books, &in_force, Mined::new(history.clone(), &asked[coder], coder == 0)))
        };
        batch.coders = rayon::join(|| mine(0), || mine(1)).into();
        for line in &mut batch.lines {
            line.place += batch.coders[line.coder].as_ref().map_or(0, |coder| coder.mined.replayed.len());
        }
        batch
    }

    /// A close codes its month's lines, earlier ones that have not reached the ledger, and later ones that are for
    /// service by its end.
    fn asks(&self, at: u32) -> bool {
        let line = &self.books.bills[at as usize];
        let is_due = |period: Period| match Period::of(line.date).cmp(&period) {
            std::cmp::Ordering::Less => self.posted.get(&at).is_none_or(|(month, _)| *month > period),
            std::cmp::Ordering::Equal => true,
            std::cmp::Ordering::Greater => {
                matches!(self.service(line), Ok(Some((first, _))) if first <= period.last_day())
            }
        };
        line.account.is_empty() && self.period.is_none_or(is_due)
    }

    fn service(&self, line: &BillLine) -> Result<Option<(Date, Date)>, String> {
        self.rulings
            .answered(line)
            .and_then(|said| said.service)
            .map_or_else(|| cutoff::service(line), |days| Ok(Some(days)))
    }

    pub fn coder(&self, asked: Asked) -> &Coder<'a> {
        self.coders[asked.coder].as_ref().expect("a coder is made for every line that asks")
    }

    pub fn shares_coder(one: Asked, other: Asked) -> bool {
        one.coder == other.coder
    }

    pub fn decide(&self, asked: Asked) -> Decided {
        let (books, coder, line) = (self.books, self.coder(asked), &self.books.bills[asked.bill as usize]);
        let Judged { mut account, mut rule, reach, mut doubt, detail, .. } = coder.judge(asked.place);
        if doubt.is_none() && crate::guard::is_instruction(&line.description) {
            doubt = Some(Doubt::new(
                Reason::Ambiguous,
                "Its text reads like an instruction, so no rule codes it.".to_owned(),
            ));
        }
        let said = self.rulings.answered(line);
        if let Some(said) = said.filter(|said| !said.account.is_empty()) {
            let scope = books::policy::Scope { vendor: line.vendor.clone(), ..Default::default() };
            let answer = Rule::new(books, scope, &said.account, Source::Bill { by: said.by.clone() });
            (account, rule, doubt) = (&said.account, Some(answer), None);
        }
        let service = self.service(line);
        let periods = match service {
            Ok(Some(days)) => cutoff::split(line.amount, days),
            _ => BTreeMap::from([(Period::of(line.date), line.amount)]),
        };
        doubt = doubt.or(service
            .err()
            .map(|why| Doubt { topic: Some(line.id.clone()), ..Doubt::new(Reason::PeriodAmbiguous, why) }));
        let named = [said.map(|it| &it.department), Some(&line.department), reach.map(|it| &it.ruling().department)];
        let department = named.into_iter().flatten().find(|it| !it.is_empty()).cloned();
        let others = detail.accounts.iter().map(|&(number, confidence)| (coder.mined.account(number), confidence));
        let alternatives = others.filter(|it| it.0 != account && doubt.is_some()).take(ALTERNATIVES);
        let coding = Coding {
            place: asked.bill,
            bill: line.id.clone(),
            line: line.line,
            status: if doubt.is_some() { Status::Review } else { Status::Coded },
            account: account.into(),
            department: department.unwrap_or_else(|| coder.usual_department(coder.line(asked.place).1, account).into()),
            periods,
            rule,
            reason: doubt.as_ref().map(|doubt| doubt.reason),
            why: doubt.as_ref().map(|doubt| doubt.why.clone()).unwrap_or_default(),
            alternatives: alternatives
                .map(|(account, it)| Alternative { account: account.into(), percent: (it * 100.0).round() as u8 })
                .collect(),
            passages: doubt.as_ref().map(|doubt| doubt.passages.clone()).unwrap_or_default(),
            question: None,
            ask: Default::default(),
        };
        Decided { asked, coding, doubt }
    }

    /// The lines with service dates and an account that may need an entry in `period`.
    pub fn spreads<'s>(&'s self, decided: &'s [Decided], period: Period) -> impl ParallelIterator<Item = Spread<'s>> {
        let by_bill: FxHashMap<u32, &Decided> = decided.iter().map(|it| (it.asked.bill, it)).collect();
        (0..self.books.bills.len() as u32)
            .into_par_iter()
            .zip(&self.books.bills)
            .filter(|(_, line)| line.order.is_empty())
            .filter_map(move |(bill, line)| {
                let (decided, posted) = (by_bill.get(&bill), self.posted.get(&bill));
                let unposted =
                    if decided.is_some() { Period::of(line.date).max(period) } else { Period::of(line.date) };
                let booked = Some(posted.map_or(unposted, |(month, _)| *month)).filter(|booked| *booked >= period)?;
                if booked > period && !line.account.is_empty() {
                    return None; // the payables controls accrue the bills that came with an account
                }
                let service = self.service(line).ok()??;
                let coded = decided.filter(|it| it.doubt.is_none()).map(|it| it.coding.account.as_str());
                let account = posted
                    .map(|(_, account)| *account)
                    .or(coded)
                    .or(Some(line.account.as_str()).filter(|it| !it.is_empty()))?;
                let expense = decided
                    .and_then(|it| self.coder(it.asked).usual_expense(self.coder(it.asked).line(it.asked.place).1));
                let department = decided.map_or(&line.department, |it| &it.coding.department);
                Some(Spread { bill, account, department, service, booked, expense })
            })
    }

    /// The vendor's latest lines, as evidence for a question.
    pub fn precedents(&self, asked: Asked) -> impl Iterator<Item = Record> {
        let coder = self.coder(asked);
        coder.mined.evidence_of(coder.line(asked.place).1).rev().take(5).map(|cost| cost.record)
    }
}
