//! One item's way through the tiers.

use books::models::{Attempt, Chat, Check, Failure, Investigation, Message, Step, Tier};
use serde::Deserialize;
use serde_json::json;

use super::case::Case;
use super::{Desk, Question, chat, object, tools};
use crate::Finding;

/// The first try, a retry with the feedback, and the last one.
const LADDER: [Tier; 3] = [Tier::Medium, Tier::Medium, Tier::Large];
/// The last turn offers no tools.
const MOST_TURNS: usize = 6;
const MOST_CALLS_A_TURN: usize = 4;

const CONCLUDE: &str = "Answer in JSON. root_cause: why the item arose, in one or two sentences. action: approve_draft, \
    proposed_entry or no_entry. citations: the records relied on, each with its id, party, date and amount copied \
    exactly (\"\" if it has none). timing_ambiguous: true or false. confidence: 0 to 1.";

#[derive(Deserialize)]
pub struct Conclusion {
    pub root_cause: String,
    pub action: Action,
    pub citations: Vec<Cited>,
    pub timing_ambiguous: bool,
    pub confidence: f64,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    ApproveDraft,
    ProposedEntry,
    NoEntry,
}

#[derive(Deserialize)]
pub struct Cited {
    pub id: String,
    pub party: String,
    pub date: String,
    pub amount: String,
}

impl Desk<'_> {
    /// Gives nothing if no model answered.
    pub fn investigate(&self, finding: &Finding) -> Option<Investigation> {
        let (mut case, mut attempts) = (Case::new(self, finding), Vec::<Attempt>::new());
        attempts.extend(case.pick());
        case.add_dossier();
        let label = case.label();
        for tier in LADDER {
            // With no verdict and no fault found, the verifier is out of reach, and another try would end the same way.
            let is_final = |it: &Attempt| {
                it.failures.iter().all(|failure| failure.check == Check::Verifier && it.verdict.is_none())
            };
            if attempts.last().is_some_and(is_final) {
                break;
            }
            let faults = attempts.iter().flat_map(|it| &it.failures);
            let feedback: String =
                faults.map(|it| format!("{}\n", json!({ "earlier_answer_failed": case.mask(&it.why) }))).collect();
            attempts.extend(case.attempt(tier, &feedback));
        }
        let (period, fingerprint) = (self.close.context.period, finding.fingerprint(case.books()));
        (!attempts.is_empty()).then_some(Investigation { item: finding.id, period, fingerprint, label, attempts })
    }
}

impl Case<'_> {
    fn attempt(&mut self, tier: Tier, feedback: &str) -> Option<Attempt> {
        let (item, mut proposed) = (Some(self.finding.id), None);
        let task = "Find why this item arose. Call a tool if you need more; otherwise reply: done.";
        let chat = Chat { tools: tools::offered(), ..chat(task, format!("{}\n{feedback}", self.text())) };
        let mut question = Question { item, step: Step::Search, tier, chat };
        for _ in 1..MOST_TURNS {
            let Some(answer) = (self.desk.ask)(&question).filter(|it| !it.reply.calls.is_empty()) else { break };
            let calls = answer.reply.calls.into_iter().take(MOST_CALLS_A_TURN);
            let results = calls.map(|call| (call.clone(), self.run(&call, &mut proposed))).collect();
            question.chat.messages.push(Message::Called(results));
        }
        let cited = object(json!({ "id": "string", "party": "string", "date": "string", "amount": "string" }));
        let properties = json!({
            "root_cause": "string",
            "action": { "type": "string", "enum": ["approve_draft", "proposed_entry", "no_entry"] },
            "citations": { "type": "array", "items": cited },
            "timing_ambiguous": "boolean",
            "confidence": "number",
        });
        let answer = self.desk.ask_for(
            item,
            (Step::Conclude, tier),
            CONCLUDE,
            format!("{}\n{feedback}", self.text()),
            properties,
        )?;
        let attempt = Attempt { tier: Some(tier), model: answer.model.model.clone(), ..Attempt::default() };
        Some(match answer.json::<Conclusion>() {
            Ok(conclusion) => self.check(attempt, &answer.model, &conclusion, proposed),
            Err(why) => {
                Attempt { failures: vec![Failure { check: Check::Form, why: super::clipped(&why, 200) }], ..attempt }
            }
        })
    }
}
