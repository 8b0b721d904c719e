//! The small tier, which only ever chooses from a closed list.

use books::models::{Advice, Attempt, Label, Step, Tier};
use serde::Deserialize;
use serde_json::{Value, json};

use super::case::Case;
use super::verify::citation;
use crate::coding::words::vendor_key;

const CATEGORIES: [&str; 9] =
    ["customer_receipt", "vendor_payment", "bank_charge", "payroll", "tax", "loan", "transfer", "refund", "unknown"];
const PARTIES_OFFERED: usize = 5;

#[derive(Deserialize)]
struct Pick {
    candidate: usize,
    confidence: f64,
}

#[derive(Deserialize)]
struct Labelled {
    category: String,
    party: usize,
}

impl Case<'_> {
    /// For a possible match, the candidate that the model picks, if it picks one on the list.
    pub fn pick(&mut self) -> Option<Attempt> {
        let candidates = &self.finding.bank.as_ref().filter(|facts| !facts.candidates.is_empty())?.candidates;
        for (candidate, number) in candidates.iter().zip(1..) {
            let lines: Value = candidate.lines.iter().take(12).map(|it| self.show_record(*it)["id"].take()).collect();
            self.lines.push(json!({ "candidate": number, "lines": lines, "why": candidate.why }).to_string());
        }
        let task = "Which candidate's lines are one payment? Answer in JSON. candidate: its number, or 0 if the records do not say. confidence: 0 to 1.";
        let properties = json!({ "candidate": "integer", "confidence": "number" });
        let answer =
            self.desk.ask_for(Some(self.finding.id), (Step::Pick, Tier::Small), task, self.text(), properties)?;
        let Pick { candidate, confidence } = answer.json().ok()?;
        let picked = candidates.get(candidate.checked_sub(1)?)?;
        let rows = self.exhibits.iter().filter(|it| it.record.is_some_and(|record| picked.lines.contains(&record)));
        let attempt = Attempt {
            tier: Some(Tier::Small),
            model: answer.model.model.clone(),
            root_cause: format!("Candidate {candidate} is the likely match: {}.", picked.why),
            advice: Some(Advice::Match { lines: self.books().names(&picked.lines) }),
            citations: rows.map(citation).collect(),
            ..Attempt::default()
        };
        let claim = json!({ "conclusion": format!("candidate {candidate} is the match") });
        Some(self.judge(attempt, &answer.model, confidence, &claim))
    }

    /// For a bank line that nothing accounts for, what it looks like and whose it may be.
    pub fn label(&mut self) -> Option<Label> {
        let record = self.finding.records.first().filter(|_| self.finding.kind.starts_with("unidentified"))?;
        let text = super::clipped(&self.books().row(*record).text, 200).to_lowercase();
        let likeness = |name: &books::Text| (strsim::sorensen_dice(&vendor_key(name), &text) * 1000.0) as u32;
        let mut parties: Vec<_> = self.desk.close.graph().parties().collect();
        parties.sort_by_cached_key(|name| (std::cmp::Reverse(likeness(name)), *name));
        parties.truncate(PARTIES_OFFERED);
        let offered: Value =
            parties.iter().zip(1..).map(|(name, number)| json!({ "party": number, "name": self.mask(name) })).collect();
        let data = format!("{}\n{offered}", self.show_record(*record));
        let task = format!(
            "Label this bank line in JSON. category: one of {}. party: the number of the party that it names, or 0.",
            CATEGORIES.join(", ")
        );
        let properties = json!({ "category": { "type": "string", "enum": CATEGORIES }, "party": "integer" });
        let answer = self.desk.ask_for(Some(self.finding.id), (Step::Label, Tier::Small), &task, data, properties)?;
        let Labelled { category, party } = answer.json().ok()?;
        let party = party.checked_sub(1).and_then(|at| parties.get(at).copied()).cloned();
        CATEGORIES.contains(&category.as_str()).then(|| Label { category: category.into(), party })
    }
}
