//! Decides one line's account: by people's rulings, by notes that history bears out, or by a mined rule.

use books::policy::{RulingKind, Scope};
use books::{Text, format_text};
use rayon::prelude::*;
use serde::Serialize;

use super::cost::Cost;
use super::mine::{Detail, Extent, Hold, Mined, Opinion};
use super::notes::{Directive, Notes, Threshold, Weighed};
use super::reach::{Reach, Reaches, vendor_numbers};
use super::replay::{self, Trial};
use super::rule::{Passage, Rule, Source, conditions};
use super::rulings::InForce;
use crate::Books;

/// Why a line goes to a person.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Reason {
    NoRule,
    Conflicted,
    Ambiguous,
    LowConfidence,
    Materiality,
    PeriodAmbiguous,
}

#[derive(Clone, Debug)]
pub struct Doubt {
    pub reason: Reason,
    pub why: String,
    pub passages: Vec<Passage>,
    /// A vendor's lines with the same topic hang on one answer. With none, the line is a question of its own.
    pub topic: Option<Text>,
}

pub struct Judged<'c> {
    /// The account, or the first guess.
    pub account: &'c str,
    /// The rule that codes the line, or that would but for the doubt.
    pub rule: Option<Rule>,
    pub reach: Option<&'c Reach<'c>>,
    pub doubt: Option<Doubt>,
    /// The notes about the vendor that hold the line.
    pub held_by: Vec<&'c Directive>,
    pub detail: Detail,
}

/// The policy as it stands, ready to judge the lines that it was mined with.
pub struct Coder<'a> {
    pub books: &'a Books,
    pub mined: &'a Mined,
    pub notes: Weighed,
    pub reaches: Reaches<'a>,
    /// Beside the history.
    pub trials: Vec<Trial>,
    pub cut: f32,
    materiality: i64,
}

impl Doubt {
    pub fn new(reason: Reason, why: String) -> Self {
        Self { reason, why, passages: Vec::new(), topic: None }
    }

    fn shared(self, topic: Text) -> Self {
        Self { topic: Some(topic), ..self }
    }
}

impl<'a> Coder<'a> {
    pub fn new(books: &'a Books, rulings: &[InForce<'a>], mined: &'a Mined) -> Self {
        let (mut notes, number) = (Notes::read(books, mined), vendor_numbers(mined));
        let stated = rulings.iter().filter(|held| held.ruling.kind == RulingKind::Threshold);
        notes.thresholds.extend(stated.filter_map(|held| {
            let Scope { vendor, from, since, .. } = &held.ruling.scope;
            let (upper, size) = (Some(held.ruling.account.clone()), books.size((*from)?));
            Some(Threshold {
                source: held.source(),
                vendor: number(vendor)?,
                size,
                upper,
                named: Vec::new(),
                effective: *since,
            })
        }));
        let notes = Weighed::new(books, mined, notes);
        let reaches = Reaches::new(books, mined, &notes, rulings);
        let materiality = books.size(books.settings.policy.materiality);
        let mut coder = Self { books, mined, notes, reaches, trials: Vec::new(), cut: 0.0, materiality };
        coder.trials = (0..coder.mined.replayed.len()).into_par_iter().map(|at| coder.trial(at)).collect();
        coder.cut = replay::cut(&coder.trials, books.settings.policy.max_error);
        coder
    }

    fn trial(&self, at: usize) -> Trial {
        let (cost, line, opinion) = (self.mined.cost(at), &self.mined.lines.lines[at], self.mined.replayed[at]);
        let unopposed = |account| {
            let (account, month) = (self.mined.account(account), Some(line.month));
            self.notes.against_vendor(&cost, line.vendor, account, opinion.rule, month).is_empty()
                && self.notes.crossed(self.books, self.mined, at, account, month).is_none()
        };
        let eligible =
            opinion.hold.is_none() && !self.is_material(line.size, &opinion) && opinion.account.is_some_and(unopposed);
        Trial {
            month: line.month,
            confidence: opinion.confidence,
            eligible,
            right: opinion.account == Some(line.account),
            own: cost.own,
        }
    }

    /// Above materiality, a rule goes no further than the largest amount that people have posted under it.
    fn is_material(&self, size: i64, opinion: &Opinion) -> bool {
        size > self.materiality && opinion.rule.is_none_or(|rule| size > rule.most)
    }

    pub fn line(&self, at: usize) -> (Cost<'a>, u32) {
        (self.mined.cost(at), self.mined.lines.lines[at].vendor)
    }

    pub fn mined_rule(&self, at: usize, opinion: &Opinion) -> Option<Rule> {
        let cited = opinion.rule?;
        let scope = self.mined.scope(self.books, at, &cited);
        Some(Rule::new(self.books, scope, self.mined.account(cited.account), Source::History { lines: cited.lines }))
    }

    pub fn judge(&self, at: usize) -> Judged<'_> {
        let detail = self.mined.detail(at);
        let account = detail.opinion.account.map_or("", |account| self.mined.account(account));
        let rule = self.mined_rule(at, &detail.opinion);
        let mut judged = Judged { account, rule, reach: None, doubt: None, held_by: Vec::new(), detail };
        if !self.by_ruling(at, &mut judged) && !self.by_note(at, &mut judged) {
            judged.doubt = self.doubt_of_history(at, &judged);
        }
        self.check_notes(at, &mut judged);
        judged.doubt = judged.doubt.take().or_else(|| self.last_doubt(at, &judged));
        judged
    }

    fn by_ruling<'c>(&'c self, at: usize, judged: &mut Judged<'c>) -> bool {
        let (cost, vendor) = self.line(at);
        let Some(reach) = self.reaches.covering(&cost, vendor) else { return false };
        let (ruling, opinion) = (reach.ruling(), judged.detail.opinion);
        let rival = judged.rule.take_if(|rule| {
            let mined = conditions(&rule.scope);
            let narrower = mined != reach.conditions && mined & reach.conditions == reach.conditions;
            narrower && opinion.hold.is_none() && rule.account != ruling.account && rule.account != ruling.replaces
        });
        let rule = reach.rule(self.books);
        match rival {
            Some(rival) if reach.is_lesson() => {
                judged.rule = Some(rival);
                return false;
            }
            Some(rival) => {
                let why = format!("The stated rule says {}, and history says {}.", rule.text, rival.text);
                judged.doubt = Some(Doubt::new(Reason::Ambiguous, why).shared(rival.id));
            }
            None if reach.is_lesson() && ruling.scope.words.is_empty() && opinion.rule.is_none() => {
                let elsewhere =
                    judged.detail.described.map(|it| self.mined.account(it)).filter(|it| *it != ruling.account);
                judged.doubt = elsewhere.map(|account| {
                    let account = self.books.account_title(account);
                    Doubt::new(
                        Reason::Ambiguous,
                        format!("An answer says {}, but lines described like this go to {account}.", rule.text),
                    )
                });
            }
            None => {}
        }
        (judged.account, judged.rule, judged.reach) = (&ruling.account, Some(rule), Some(reach));
        true
    }

    /// By a note that moved the vendor, or by a threshold that lies in the gap where the line falls.
    fn by_note<'c>(&'c self, at: usize, judged: &mut Judged<'c>) -> bool {
        let (cost, vendor) = self.line(at);
        let mut scope = Scope { vendor: cost.vendor.into(), ..Scope::default() };
        let amount = |size| Some(self.books.of_size(size).decimal());
        let (account, source) = match (self.notes.moved(&cost, vendor), judged.detail.opinion.hold) {
            (Some(directive), _) => {
                scope.since = Some(directive.start());
                (directive.to[0].as_str(), Source::Note(directive.passage.clone()))
            }
            (None, Some(Hold::Gap { lower, up_to, upper, from })) => {
                let (lower, upper) = (self.mined.account(lower), self.mined.account(upper));
                let Some(threshold) = self.notes.inside(self.books, cost.date, vendor, (up_to, from), upper) else {
                    return false;
                };
                let above = cost.size() >= threshold.size;
                (scope.from, scope.up_to) =
                    if above { (amount(threshold.size), None) } else { (None, amount(threshold.size - 1)) };
                (if above { upper } else { lower }, threshold.source.clone())
            }
            _ => return false,
        };
        (judged.account, judged.rule) = (account, Some(Rule::new(self.books, scope, account, source)));
        true
    }

    fn doubt_of_history(&self, at: usize, judged: &Judged) -> Option<Doubt> {
        let ((cost, vendor), opinion) = (self.line(at), judged.detail.opinion);
        let title = |account| self.books.account_title(self.mined.account(account));
        let money = |size| self.books.of_size(size);
        let (rule_id, rule) = judged.rule.as_ref().map_or((Text::default(), ""), |rule| (rule.id.clone(), &rule.text));
        let alike = || format_text!("{}|{}|{}", cost.entity, cost.department, super::mine::phrase(cost.description));
        let doubt = |reason, why| Doubt::new(reason, why);
        Some(match opinion.hold {
            _ if cost.vendor.is_empty() => doubt(Reason::NoRule, "The line names no vendor.".into()),
            Some(Hold::NoRule) => {
                let is_new = self.reaches.of(Some(vendor)).is_empty();
                let why = match is_new {
                    true => format!("{} has too little history for a rule.", cost.vendor),
                    false => format!("The answers so far about {} do not cover a line like this.", cost.vendor),
                };
                doubt(Reason::NoRule, why).shared(if is_new { Text::default() } else { alike() })
            }
            Some(Hold::Conflicted) => {
                let why =
                    format!("{}'s bills have gone to several accounts, and no split explains this line.", cost.vendor);
                Doubt { topic: (!judged.detail.erratic).then(alike), ..doubt(Reason::Conflicted, why) }
            }
            Some(Hold::Contradicted(other)) => doubt(
                Reason::Ambiguous,
                format!("The most specific rule gives {}, and the rest of the evidence does not.", title(other)),
            ),
            Some(Hold::Gap { lower, up_to, upper, from }) => doubt(
                Reason::Ambiguous,
                format!(
                    "{} is confirmed up to {} and {} from {}; this lies between.",
                    title(lower),
                    money(up_to),
                    title(upper),
                    money(from)
                ),
            ),
            Some(Hold::LargeException { account, size }) => doubt(
                Reason::Ambiguous,
                format!("The rule is {rule}, but a line of {} went to {}.", money(size), title(account)),
            ),
            Some(Hold::Earlier) => {
                doubt(Reason::Ambiguous, format!("The rule is {rule}, and this bill is older.")).shared(rule_id)
            }
            Some(Hold::Far) => {
                let (least, most) = opinion.rule.map_or((0, 0), |rule| (rule.least, rule.most));
                let why = format!("The rule {rule} has seen amounts only from {} to {}.", money(least), money(most));
                doubt(Reason::LowConfidence, why).shared(format_text!("far {}", alike()))
            }
            None if opinion.confidence < self.cut => {
                let why = format!("The rule is {rule}, but in past months evidence like this was wrong too often.");
                doubt(Reason::LowConfidence, why).shared(rule_id)
            }
            None => return None,
        })
    }

    /// A note against the account holds the line, and what the note says becomes the first guess.
    fn check_notes<'c>(&'c self, at: usize, judged: &mut Judged<'c>) {
        let (cost, vendor) = self.line(at);
        let cited = judged.detail.opinion.rule.filter(|_| judged.reach.is_none());
        judged.held_by = self.notes.against_vendor(&cost, vendor, judged.account, cited, None);
        judged.held_by.retain(|it| judged.reach.is_none_or(|reach| !reach.ruling().settles.contains(&it.passage.note)));
        if let Some(latest) = judged.held_by.first() {
            let passages: Vec<_> = judged.held_by.iter().map(|it| it.passage.clone()).collect();
            let why = match &passages[..] {
                [last, earlier] => format!("Two notes disagree. {earlier} {last}"),
                _ => format!("{} History does not bear this out yet.", latest.passage),
            };
            let topic = format_text!("{} {}", latest.passage.note, judged.account);
            judged.doubt = Some(Doubt { passages, ..Doubt::new(Reason::Conflicted, why).shared(topic) });
            judged.account = latest.to.first().map_or(judged.account, Text::as_str);
            return;
        }
        let Some(threshold) = self.notes.crossed(self.books, self.mined, at, judged.account, None) else { return };
        let above = cost.size() >= threshold.size;
        let vouched = |reach: &Reach| {
            let end = if above { reach.confirmed.1 } else { reach.confirmed.0 };
            reach.confirms(cost.size()) || reach.is_lesson() && (end >= threshold.size) == above
        };
        if judged.reach.is_some_and(vouched) {
            return;
        }
        let side = if above { "reaches" } else { "is under" };
        let said = format!("This {side} the threshold of {}; {}", self.books.of_size(threshold.size), threshold.source);
        let doubt = judged.doubt.get_or_insert_with(|| Doubt::new(Reason::Ambiguous, String::new()));
        (doubt.why, doubt.topic) = (format!("{} {said}", doubt.why).trim_start().into(), None);
        doubt.passages.extend(threshold.passage().cloned());
        let mut guesses = judged.detail.accounts.iter().map(|(account, _)| self.mined.account(*account));
        let on_its_side = match above {
            true => threshold.upper.as_deref().filter(|_| doubt.reason != Reason::NoRule),
            false => guesses.find(|account| !threshold.is_upper(self.books, account)),
        };
        judged.account = on_its_side.unwrap_or(judged.account);
    }

    fn last_doubt(&self, at: usize, judged: &Judged) -> Option<Doubt> {
        let (cost, _) = self.line(at);
        let vouched =
            |reach: &Reach| reach.confirms(cost.size()) || reach.is_lesson() && reach.confirmed.1 > self.materiality;
        let by_amount = judged.detail.opinion.rule.is_some_and(|rule| matches!(rule.extent, Extent::Between(..)));
        let has_rates = self.books.currency() != books::Currency::UNSTATED;
        if !self.books.allows_account(judged.account) {
            Some(Doubt::new(Reason::NoRule, format!("The rule's account, {}, is not in the chart.", judged.account)))
        } else if has_rates && by_amount && cost.amount.currency() != self.books.currency() {
            let why = format!(
                "The account depends on the amount, and there is no {} rate for {}.",
                cost.amount.currency(),
                cost.date
            );
            Some(Doubt::new(Reason::Ambiguous, why))
        } else if self.is_material(cost.size(), &judged.detail.opinion) && !judged.reach.is_some_and(vouched) {
            let why = format!(
                "It is above the materiality of {}, and larger than any line that its rule has seen.",
                self.books.of_size(self.materiality)
            );
            Some(Doubt {
                topic: judged.rule.as_ref().map(|rule| rule.id.clone()),
                ..Doubt::new(Reason::Materiality, why)
            })
        } else {
            None
        }
    }

    /// The department of nearly all the vendor's recent lines in this account.
    pub fn usual_department(&self, vendor: u32, account: &str) -> &'a str {
        let recent = self.mined.evidence_of(vendor).rev().take(RECENT_LINES).filter(|cost| cost.account == account);
        let departments: Vec<_> = recent.map(|cost| cost.department).collect();
        let is_usual =
            |it: &&str| departments.iter().filter(|other| *other == it).count() * 10 >= departments.len() * 9;
        departments.iter().copied().take(2).find(is_usual).filter(|_| departments.len() >= 3).unwrap_or("")
    }

    /// The expense account of the vendor's latest line that has one.
    pub fn usual_expense(&self, vendor: u32) -> Option<&'a str> {
        let is_expense =
            |code: &&str| self.books.account(code).is_some_and(|it| it.class == Some(books::AccountClass::Expense));
        self.mined.evidence_of(vendor).rev().take(RECENT_LINES).map(|cost| cost.account).find(is_expense)
    }
}

const RECENT_LINES: usize = 60;
