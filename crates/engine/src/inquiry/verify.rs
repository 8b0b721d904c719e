//! The three gates: figures, citations, then policy and the verifier.

use books::event::StoredEntry;
use books::models::{Advice, Attempt, Check, Citation, Deduction, Failure, Model, Step, Tier, Verdict};
use books::{Decimal, Entry, Money, Period};
use serde::Deserialize;
use serde_json::{Value, json};

use super::case::Case;
use super::clipped;
use super::figures::Figures;
use super::investigate::{Action, Cited, Conclusion};
use crate::Standing;
use crate::coding::words::vendor_key;
use crate::evidence::{Exhibit, Link};

/// A root cause may count rows, up to this many.
const MOST_COUNTED: u32 = 12;
const MOST_CITATIONS: usize = 40;

const JUDGE: &str = "Check a colleague's conclusion, on the last line, against the records above it. Answer in JSON. \
    reason: one sentence. supported: true only if the records bear it out. confidence: 0 to 1, that the conclusion is right.";

#[derive(Deserialize)]
struct Judgement {
    reason: String,
    supported: bool,
    confidence: f64,
}

fn fail<T>(check: Check, why: impl AsRef<str>) -> Result<T, Failure> {
    Err(Failure { check, why: clipped(why.as_ref(), 300) })
}

pub fn citation(it: &Exhibit) -> Citation {
    Citation { id: it.id.clone(), party: it.party.clone(), date: it.date, amount: it.amount.map(Money::decimal) }
}

impl Case<'_> {
    pub fn check(
        &mut self,
        mut attempt: Attempt,
        model: &Model,
        said: &Conclusion,
        proposed: Option<Entry>,
    ) -> Attempt {
        attempt.root_cause = self.for_reader(&said.root_cause);
        let entry = match said.action {
            Action::ApproveDraft => self.finding.entries.first().cloned(),
            Action::ProposedEntry => proposed,
            Action::NoEntry => None,
        };
        attempt.failures.extend(self.check_figures(said, entry.as_ref()).err());
        let mut cited = Vec::new();
        for it in said.citations.iter().take(MOST_CITATIONS) {
            match self.check_citation(it) {
                Ok(exhibit) => cited.push(exhibit),
                Err(failure) => attempt.failures.push(failure),
            }
        }
        attempt.citations = cited.iter().map(|it| citation(it)).collect();
        attempt.failures.extend(entry.as_ref().and_then(|entry| self.check_policy(entry, &cited).err()));
        if !attempt.failures.is_empty() {
            return attempt;
        }
        let dates = self.finding.records.iter().filter_map(|it| self.books().row(*it).date).map(Period::of);
        let has_rows = !self.finding.records.is_empty();
        let deductions = [
            (Deduction::MissingCitation, !cited.iter().any(|it| !has_rows || it.direct == Some(Link::AtFault))),
            (Deduction::AmbiguousTiming, said.timing_ambiguous || dates.clone().min() != dates.max()),
        ];
        attempt.deductions = deductions.into_iter().filter_map(|(it, applies)| applies.then_some(it)).collect();
        attempt.advice = Some(match &entry {
            None => Advice::NoEntry,
            Some(entry) if Some(entry) == self.finding.entries.first() => Advice::ApproveDraft,
            Some(entry) => Advice::OtherEntry { entry: StoredEntry::of(entry) },
        });
        let ids: Vec<_> = said.citations.iter().take(MOST_CITATIONS).map(|it| &it.id).collect();
        let claim = json!({ "conclusion": clipped(&said.root_cause, 1200), "cites": ids, "entry": entry.map(|it| self.entry(&it)) });
        self.judge(attempt, model, said.confidence, &claim)
    }

    fn check_figures(&self, said: &Conclusion, entry: Option<&Entry>) -> Result<(), Failure> {
        let (books, finding) = (self.books(), self.finding);
        if said.root_cause.trim().is_empty() {
            return fail(Check::Form, "it gives no root cause");
        } else if let Some(figure) = Figures::of(&self.text()).counting_to(MOST_COUNTED).stranger(&said.root_cause) {
            return fail(Check::Figures, format!("the figure {figure} is not in the evidence"));
        }
        let lines = match entry {
            None if said.action != Action::NoEntry => {
                return fail(Check::Figures, "there is no such draft or proposed entry");
            }
            None if !matches!(finding.standing, Standing::Guessed | Standing::Drafted) => return Ok(()),
            None => &[][..],
            Some(entry) if !entry.balances() => return fail(Check::Figures, "the entry does not balance"),
            Some(entry) => &entry.lines,
        };
        if let Some(line) = lines.iter().find(|line| !books.allows_account(&line.account)) {
            return fail(Check::Figures, format!("account {} is not in the chart", line.account));
        }
        for (account, gap) in finding.bank.iter().flat_map(|facts| &facts.gaps) {
            let moved =
                lines.iter().filter(|line| line.account == *account).map(|line| line.foreign.unwrap_or(line.amount));
            if Money::total(gap.currency(), moved.filter(|it| it.currency() == gap.currency())) != *gap {
                return fail(Check::Figures, format!("it does not close the difference of {gap} in account {account}"));
            }
        }
        Ok(())
    }

    fn check_citation(&self, cited: &Cited) -> Result<&Exhibit, Failure> {
        let Some(it) = self.exhibit(&cited.id) else {
            return fail(Check::InventedCitation, format!("it cites {}, which it was never shown", cited.id));
        };
        let amount = cited.amount.trim().replace(',', "").parse::<Decimal>().ok();
        let fields = [
            ("party", vendor_key(&self.unmask(&cited.party)) == vendor_key(&crate::guard::normalised(&it.party))),
            ("date", cited.date.trim() == it.date.map(|date| date.to_string()).unwrap_or_default()),
            ("amount", amount.map(|it| it.abs()) == it.amount.map(|it| it.abs().decimal())),
        ];
        match fields.into_iter().find(|(_, agrees)| !agrees) {
            Some((field, _)) => fail(Check::Citation, format!("it gives the wrong {field} for {}", it.id)),
            None => Ok(it),
        }
    }

    /// The draft is code's own. Any other entry needs grounds.
    fn check_policy(&self, entry: &Entry, cited: &[&Exhibit]) -> Result<(), Failure> {
        let (books, finding) = (self.books(), self.finding);
        let has_gap =
            |code: &str| finding.bank.iter().flat_map(|facts| &facts.gaps).any(|(account, _)| account == code);
        let is_stray_cash = |code: &str| books.cash_accounts.iter().any(|it| it.code == code) && !has_gap(code);
        let breaches = [
            (finding.kind == "statement_gap", "a gap in the statements is never plugged"),
            (finding.flagged || cited.iter().any(|it| it.flagged), "flagged text cannot be the ground for an entry"),
            (entry.lines.iter().any(|line| is_stray_cash(&line.account)), "the entry moves cash that the bank did not"),
            (
                entry.lines.windows(2).all(|it| it[0].account == it[1].account),
                "the entry has one account on both sides",
            ),
            (
                cited.iter().all(|it| it.direct == Some(Link::AtFault)),
                "another entry needs evidence beyond the rows at fault",
            ),
        ];
        let breach = breaches.into_iter().find(|(breaks, _)| *breaks && Some(entry) != finding.entries.first());
        breach.map_or(Ok(()), |(_, why)| fail(Check::Policy, why))
    }

    /// Puts a claim that code could not fault to the verifier, and works out the confidence.
    pub fn judge(&self, mut attempt: Attempt, investigator: &Model, confidence: f64, claim: &Value) -> Attempt {
        let properties = json!({ "reason": "string", "supported": "boolean", "confidence": "number" });
        let data = format!("{}\n{claim}", self.text());
        let answer = self.desk.ask_for(Some(self.finding.id), (Step::Verify, Tier::Verifier), JUDGE, data, properties);
        let Some((judgement, verifier)) = answer.and_then(|it| Some((it.json::<Judgement>().ok()?, it.model))) else {
            attempt.failures.push(Failure { check: Check::Verifier, why: "the verifier gave no verdict".into() });
            return attempt;
        };
        let is_related = verifier.host() == investigator.host() || verifier.family() == investigator.family();
        attempt.deductions.extend(is_related.then_some(Deduction::RelatedVerifier));
        let reason = self.for_reader(&judgement.reason);
        if judgement.supported {
            // A confidence off the scale says nothing.
            let hundredths = |it: f64| if (0.0..=1.0).contains(&it) { (it * 100.0).round() as u8 } else { 0 };
            let stated = hundredths(confidence).min(hundredths(judgement.confidence));
            attempt.confidence = stated.saturating_sub(attempt.deductions.iter().map(|it| it.hundredths()).sum());
        } else {
            attempt.failures.push(Failure { check: Check::Verifier, why: format!("the verifier disagrees: {reason}") });
        }
        Attempt { verdict: Some(Verdict { model: verifier.model, supported: judgement.supported, reason }), ..attempt }
    }
}
