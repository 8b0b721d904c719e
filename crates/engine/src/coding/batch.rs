//! The bill lines of one run, each with the policy that judges it.

use std::collections::BTreeMap;

use books::Period;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::coder::{Coder, Doubt, Judged, Reason};
use super::cutoff::{self, Spread};
use super::rule::{Rule, Source};
use super::study::{Asked, Study};
use super::{Alternative, Coding, Rulings, Status};
use crate::{Books, Record};

const ALTERNATIVES: usize = 3;

pub struct Batch<'a> {
    pub books: &'a Books,
    rulings: &'a Rulings,
    pub study: &'a Study,
    /// Beside `Study::mined`.
    coders: [Option<Coder<'a>>; 2],
}

/// A coding with what its question needs.
pub struct Decided {
    pub asked: Asked,
    pub coding: Coding,
    pub doubt: Option<Doubt>,
}

impl<'a> Batch<'a> {
    pub fn new(books: &'a Books, rulings: &'a Rulings, study: &'a Study) -> Self {
        let in_force = rulings.in_force();
        let coders = study.mined.each_ref().map(|mined| Some(Coder::new(books, &in_force, mined.as_ref()?)));
        Self { books, rulings, study, coders }
    }

    pub fn coder(&self, asked: Asked) -> &Coder<'a> {
        self.coders[asked.coder].as_ref().expect("a coder is made for every line that asks")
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
            let scope = books::policy::Scope { vendor: books.vendor_of(line).clone(), ..Default::default() };
            let answer = Rule::new(books, scope, &said.account, Source::Bill { by: said.by.clone() });
            (account, rule, doubt) = (&said.account, Some(answer), None);
        }
        let service = self.rulings.service(line);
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
                let (decided, posted) = (by_bill.get(&bill), self.study.posted.get(&bill));
                let unposted =
                    if decided.is_some() { Period::of(line.date).max(period) } else { Period::of(line.date) };
                let booked = Some(posted.map_or(unposted, |(month, _)| *month)).filter(|booked| *booked >= period)?;
                if booked > period && !cutoff::accrues(self.books, line, period) {
                    return None;
                }
                let service = self.rulings.service(line).ok()??;
                let coded = decided.filter(|it| it.doubt.is_none()).map(|it| it.coding.account.as_str());
                let account = posted
                    .map(|(_, account)| account.as_str())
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
