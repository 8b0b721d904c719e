//! The close narrative, retold by the large tier from the one that code wrote.

use books::models::{Narration, Step, Tier};
use books::sha256;
use serde_json::{Value, json};

use super::Desk;
use super::figures::Figures;
use crate::Close;
use crate::guard::{Tokens, unmasked};

/// The first try and one repair.
const TRIES: usize = 2;

impl Desk<'_> {
    /// Gives nothing unless every figure in the text is one of code's.
    pub fn narrate(&self) -> Option<Narration> {
        let (facts, mut tokens) = (self.close.narrative(), Tokens::new());
        let masked: Vec<_> = facts.iter().map(|it| self.mask.apply(it, &mut tokens)).collect();
        let (figures, mut data) = (Figures::of(&masked.join(" ")), json!({ "facts": masked }).to_string());
        let task =
            "Retell these facts for the finance director in a few short paragraphs. Answer in JSON, as narrative.";
        for _ in 0..TRIES {
            let answer =
                self.ask_for(None, (Step::Narrate, Tier::Large), task, data.clone(), json!({ "narrative": "string" }))?;
            let reply: Value = answer.json().unwrap_or_default();
            let text = super::clipped(reply["narrative"].as_str().unwrap_or_default().trim(), 8000);
            let fault = match figures.stranger(&text) {
                Some(figure) => format!("the figure {figure} is not in the facts"),
                None if text.is_empty() => "it held no narrative".into(),
                None => {
                    let (period, facts) = (self.close.context.period, sha256(facts.concat().as_bytes()));
                    return Some(Narration {
                        period,
                        facts,
                        model: answer.model.model,
                        text: unmasked(&text, &tokens),
                    });
                }
            };
            data += &format!("\n{}", json!({ "earlier_answer_failed": fault }));
        }
        None
    }
}

impl Close<'_> {
    /// A model's narrative and a line that says so, if one was checked against today's figures. Otherwise code's.
    pub fn told(&self) -> Vec<String> {
        let facts = self.narrative();
        let narration = self.context.decisions.inquiries.narrations.get(&self.context.period);
        let Some(it) = narration.filter(|it| it.facts == sha256(facts.concat().as_bytes())) else { return facts };
        let credit = format!("Written by the model {}. Code found each of its figures in the close.", it.model);
        it.text.lines().filter(|line| !line.trim().is_empty()).map(str::to_owned).chain([credit]).collect()
    }
}
