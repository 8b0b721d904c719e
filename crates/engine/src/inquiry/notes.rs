//! Reads memos and messages into proposed rules and contradictions, each resting on a passage that code finds.

use books::models::{Contradiction, ProposedRule, Reading, Step, Tier};
use books::policy::{Quote, Ruling, RulingKind, Scope};
use books::{Note, Part, short_code};
use serde_json::{Value, json};

use super::figures::Figures;
use super::{Desk, clipped, object};
use crate::coding::words::vendor_key;
use crate::guard::{Tokens, is_instruction, normalised, unmasked};

/// The latest notes are read, up to this many batches of this many bytes.
const MOST_BATCHES: usize = 8;
const BATCH_BYTES: usize = 6000;

const TASK: &str = "Answer in JSON. rules: each standing instruction on which account bills go to, with the passage \
    copied word for word, the vendor, the account code, and any from_amount and since (YYYY-MM-DD) that it states, \
    else \"\". contradictions: pairs of passages, first and second, that cannot both hold, and why.";

fn plain(text: &str) -> String {
    normalised(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Desk<'_> {
    /// Gives nothing if there are no notes or no model answered.
    pub fn read_notes(&self) -> Option<Reading> {
        let crate::Context { books, period, .. } = self.close.context;
        let is_read =
            |it: &&Note| it.part != Part::Contracts && it.date <= Some(period.last_day()) && !is_instruction(&it.text);
        let mut notes: Vec<&Note> = books.notes.iter().filter(is_read).collect();
        notes.sort_by_key(|it| std::cmp::Reverse((it.date, &it.id)));
        let (mut tokens, mut batches) = (Tokens::new(), Vec::<String>::new());
        for note in &notes {
            let [author, text] =
                [note.author.as_str(), &note.text].map(|it| clipped(&self.mask.apply(it, &mut tokens), BATCH_BYTES));
            let line = format!("{}\n", json!({ "date": note.date, "author": author, "text": text }));
            match batches.len() {
                count @ 1.. if batches[count - 1].len() + line.len() <= BATCH_BYTES => {
                    batches[count - 1].insert_str(0, &line)
                }
                MOST_BATCHES => break,
                _ => batches.push(line),
            }
        }
        let list = |properties| json!({ "type": "array", "items": object(properties) });
        let properties = json!({
            "rules": list(json!({ "passage": "string", "vendor": "string", "account": "string", "from_amount": "string", "since": "string" })),
            "contradictions": list(json!({ "first": "string", "second": "string", "why": "string" })),
        });
        let ask = |data| {
            self.ask_for(None, (Step::ReadNotes, Tier::Medium), TASK, data, properties.clone())?.json::<Value>().ok()
        };
        let replies: Vec<Value> = batches.into_iter().filter_map(ask).collect();
        let each =
            |name: &'static str| replies.iter().flat_map(move |it| it[name].as_array().into_iter().flatten().take(50));
        let field = |it: &Value, name: &str| unmasked(it[name].as_str().unwrap_or_default().trim(), &tokens);
        let texts: Vec<_> = notes.iter().map(|note| plain(&note.text)).collect();
        let quote = |passage: String| {
            let passage = Some(plain(&passage)).filter(|it| it.contains(' '))?;
            Some(Quote { note: notes[texts.iter().position(|text| text.contains(&passage))?].id.clone(), passage })
        };
        let rule = |it: &Value| {
            let (from, since) =
                (field(it, "from_amount").replace(',', "").parse().ok(), field(it, "since").parse().ok());
            self.proposal(
                Scope { vendor: field(it, "vendor").into(), from, since, ..Scope::default() },
                &field(it, "account"),
                quote(field(it, "passage"))?,
            )
        };
        let contradiction = |it: &Value| {
            let between = [quote(field(it, "first"))?, quote(field(it, "second"))?];
            (between[0] != between[1]).then(|| Contradiction { between, why: clipped(&field(it, "why"), 400) })
        };
        let mut rules: Vec<_> = each("rules").filter_map(rule).collect();
        rules.sort_by(|a, b| a.id.cmp(&b.id));
        rules.dedup();
        (!replies.is_empty()).then(|| Reading {
            period,
            rules,
            contradictions: each("contradictions").filter_map(contradiction).collect(),
        })
    }

    /// The rule, if its vendor and account exist and its amount is in the passage.
    fn proposal(&self, mut scope: Scope, account: &str, quote: Quote) -> Option<ProposedRule> {
        let crate::Context { books, period, .. } = self.close.context;
        let account =
            books.accounts.iter().find(|it| it.code == account || it.name.eq_ignore_ascii_case(account))?.code.clone();
        let kind = match scope.from {
            Some(from) if Figures::of(&quote.passage).stranger(&from.to_string()).is_some() => return None,
            Some(_) => RulingKind::Threshold,
            None => RulingKind::Rule,
        };
        if kind == RulingKind::Rule || !scope.vendor.is_empty() {
            let key = vendor_key(&scope.vendor);
            scope.vendor = self.close.graph().parties().find(|name| vendor_key(name) == key)?.clone();
        }
        let id = short_code([quote.passage.as_str(), &json!(scope).to_string(), &account], 6);
        let (department, replaces, example, settles) = Default::default();
        let ruling =
            Ruling { kind, scope, account, department, replaces, example, period, settles, quote: Some(quote) };
        Some(ProposedRule { id, ruling })
    }
}
