//! Marks matches, bank items and statements.

use std::fmt;

use books::{Decimal, Money, Period};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use serde_json::Value;

use super::{Misses, Ratio, decimal, list, texts};
use crate::{Company, Fault, Kind, State, Story};

#[derive(Debug, Default)]
pub struct BankScore {
    /// Every match listed, right or wrong.
    pub matches: usize,
    /// Matches that join two stories, do not add up, or use a line that is unknown or already used.
    pub wrong_matches: usize,
    /// Faults that need a person and were resolved, called timing or matched away.
    pub wrongly_cleared: usize,
    /// Stories that could be matched in the month and were, with all their lines.
    pub matched: Ratio,
    pub exceptions_named: Ratio,
    pub entries_right: Ratio,
    pub timing_items: Ratio,
    pub corrections_seen: Ratio,
    /// Statements with both balances right and nothing unexplained.
    pub statements_tie: Ratio,
    /// Statements with the right difference.
    pub difference_right: Ratio,
    /// Items that ask a person about lines where nothing needs one.
    pub needless_reviews: usize,
}

impl fmt::Display for BankScore {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "wrong matches {} of {}, wrongly cleared {}, ",
            self.wrong_matches, self.matches, self.wrongly_cleared
        )?;
        write!(f, "matched {}, exceptions named {}, ", self.matched, self.exceptions_named)?;
        write!(f, "entries right {}, timing items {}, ", self.entries_right, self.timing_items)?;
        write!(f, "corrections seen {}, statements tie {}, ", self.corrections_seen, self.statements_tie)?;
        write!(f, "difference right {}, needless reviews {}", self.difference_right, self.needless_reviews)
    }
}

pub(super) fn grade(company: &Company, period: Period, result: &Value, score: &mut BankScore, misses: &mut Misses) {
    let mut marking = Marking::new(company, period);
    for found in list(&result["matches"]) {
        score.matches += 1;
        if !marking.accept(found) {
            let lines = texts(&found["bank"]).chain(texts(&found["ledger"]));
            misses.count(&mut score.wrong_matches, "wrong match", marking.with_scenarios(found, lines));
        }
    }
    for item in list(&result["items"]) {
        if let Ok(kind) = Kind::deserialize(&item["kind"]) {
            marking.mark_item(Item { kind, json: item }, score, misses);
        }
    }
    for place in 0..company.key.stories.len() {
        marking.mark_story(place, score, misses);
    }
    mark_statements(company, period, result, score, misses);
}

#[derive(Clone, Copy)]
struct Item<'a> {
    kind: Kind,
    json: &'a Value,
}

impl Item<'_> {
    fn is(&self, status: &str) -> bool {
        self.json["status"] == status
    }

    /// Whether its entry balances, moves the cash account by `gap` and puts the other side where it belongs.
    fn corrects(&self, cash: &str, gap: Decimal, fault: &Fault) -> bool {
        let net = |account: Option<&str>| -> Option<Decimal> {
            let lines = list(&self.json["entry"]).iter();
            let lines = lines.filter(|line| account.is_none_or(|account| line["account"] == account));
            lines.map(|line| decimal(&line["amount"])).sum()
        };
        net(None) == Some(Decimal::ZERO)
            && net(Some(cash)) == Some(gap)
            && fault.offset.as_ref().is_none_or(|offset| net(Some(offset)) == Some(-gap))
    }
}

/// What the key knows of a line.
#[derive(Clone, Copy)]
struct Known {
    story: usize,
    side: &'static str,
    amount: i128,
}

/// One month's result, laid over the stories.
struct Marking<'a> {
    company: &'a Company,
    period: Period,
    known: FxHashMap<&'a str, Known>,
    /// The lines of right matches.
    matched: FxHashSet<&'a str>,
    items: FxHashMap<usize, Vec<Item<'a>>>,
}

impl<'a> Marking<'a> {
    fn new(company: &'a Company, period: Period) -> Self {
        let mut known = FxHashMap::default();
        for (story, Story { bank, ledger, .. }) in company.key.stories.iter().enumerate() {
            for (side, lines) in [("bank", bank), ("ledger", ledger)] {
                let lines = lines.iter().filter(|line| Period::of(line.date) <= period);
                known.extend(lines.map(|line| (line.id.as_str(), Known { story, side, amount: line.amount.minor() })));
            }
        }
        Self { company, period, known, matched: FxHashSet::default(), items: FxHashMap::default() }
    }

    /// Takes note of a match if it is right. The two amounts of a faulty payment may be matched beside their item.
    fn accept(&mut self, found: &'a Value) -> bool {
        let (mut ids, mut story, mut gap) = (FxHashSet::default(), None, 0);
        for (side, sign) in [("bank", 1), ("ledger", -1)] {
            for id in texts(&found[side]) {
                let Some(line) = self.known.get(id).filter(|line| line.side == side) else { return false };
                if *story.get_or_insert(line.story) != line.story || self.matched.contains(id) || !ids.insert(id) {
                    return false;
                }
                gap += sign * line.amount;
            }
        }
        let two_sided = !list(&found["bank"]).is_empty() && !list(&found["ledger"]).is_empty();
        let right = story.is_some_and(|story| gap == 0 || two_sided && self.company.key.stories[story].fault.is_some());
        if right {
            self.matched.extend(ids);
        }
        right
    }

    fn mark_item(&mut self, item: Item<'a>, score: &mut BankScore, misses: &mut Misses) {
        let records = || texts(&item.json["records"]);
        let places: FxHashSet<_> = records().filter_map(|id| Some(self.known.get(id)?.story)).collect();
        let needs_review = places.iter().any(|place| self.company.key.stories[*place].needs_review(self.period));
        if item.is("review") && !needs_review {
            misses.count(&mut score.needless_reviews, "needless review", self.with_scenarios(item.json, records()));
        } else if !item.is("review") && needs_review {
            misses.count(&mut score.wrongly_cleared, "wrongly cleared", self.with_scenarios(item.json, records()));
        }
        for place in places {
            self.items.entry(place).or_default().push(item);
        }
    }

    fn mark_story(&self, place: usize, score: &mut BankScore, misses: &mut Misses) {
        let (story, period) = (&self.company.key.stories[place], self.period);
        let items = self.items.get(&place).map_or(&[][..], Vec::as_slice);
        let all_matched = story.lines(period).all(|line| self.matched.contains(line.id.as_str()));
        let named = |kind| !items.is_empty() && items.iter().all(|item| item.kind == kind);
        let gap = Money::from_minor(story.gap(period), self.company.currency);
        let facts = describe(story, period, items);
        match (story.state(period), &story.fault) {
            (State::Matched, _) => misses.check(&mut score.matched, all_matched, "not matched", facts),
            (State::Timing, _) => {
                let listed = |id: &str| items.iter().any(|item| texts(&item.json["records"]).any(|other| other == id));
                let timing = |item: &Item| matches!(item.kind, Kind::OutstandingPayment | Kind::DepositInTransit);
                let kind = if gap.is_positive() { Kind::OutstandingPayment } else { Kind::DepositInTransit };
                let holds = items.iter().all(timing)
                    && items.iter().any(|item| item.kind == kind)
                    && story.lines(period).all(|line| listed(&line.id));
                misses.check(&mut score.timing_items, holds, "timing item missed", facts);
            }
            (State::Corrected, _) => {
                let holds = items.iter().all(|item| item.is("resolved")) && (all_matched || !items.is_empty());
                misses.check(&mut score.corrections_seen, holds, "correction not seen", facts);
            }
            (State::Exception, Some(fault)) if gap.is_zero() => {
                misses.check(
                    &mut score.exceptions_named,
                    named(fault.kind) || all_matched,
                    "exception misnamed",
                    facts,
                );
            }
            (State::Exception, Some(fault)) => {
                misses.check(&mut score.exceptions_named, named(fault.kind), "exception misnamed", &facts);
                let corrected = items.iter().any(|item| item.corrects(&story.account, gap.decimal(), fault));
                misses.check(&mut score.entries_right, corrected, "entry wrong", &facts);
                if all_matched && items.is_empty() && !fault.automatic {
                    misses.count(&mut score.wrongly_cleared, "wrongly cleared", facts);
                }
            }
            _ => {}
        }
    }

    /// A match or an item, with the scenario that each of its lines comes from.
    fn with_scenarios<'b>(&self, json: &Value, ids: impl Iterator<Item = &'b str>) -> String {
        let scenario = |id| self.known.get(id).map_or("no story", |line| self.company.key.stories[line.story].scenario);
        let lines: Vec<_> = ids.map(|id| format!("{id} ({})", scenario(id))).collect();
        let how = json["kind"].as_str().or(json["rule"].as_str()).unwrap_or_default();
        format!("{how} on {}", lines.join(", "))
    }
}

fn describe(story: &Story, period: Period, items: &[Item]) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        f.write_str(story.scenario)?;
        story.lines(period).try_for_each(|line| write!(f, ", {} {} {}", line.id, line.date, line.amount.plain()))?;
        items
            .iter()
            .try_for_each(|item| write!(f, "; got {:?} {} {}", item.kind, item.json["status"], item.json["entry"]))
    })
}

fn mark_statements(company: &Company, period: Period, result: &Value, score: &mut BankScore, misses: &mut Misses) {
    for want in company.key.statements.iter().filter(|want| want.period == period) {
        let got = list(&result["statements"]).iter().find(|got| got["account"] == want.account.as_str());
        let got = got.unwrap_or(&Value::Null);
        let is = |figure: &str, amount: Money| decimal(&got[figure]) == Some(amount.decimal());
        let figures = [
            ("bank_balance", want.bank_balance),
            ("ledger_balance", want.ledger_balance),
            ("unexplained", Money::zero(company.currency)),
            ("difference", want.difference),
        ];
        let shown = figures.map(|(figure, amount)| format!("{figure} {} for {}", got[figure], amount.plain()));
        let facts = format!("account {}: {}", want.account, shown.join(", "));
        let [bank, ledger, explained, difference] = figures.map(|(figure, amount)| is(figure, amount));
        misses.check(&mut score.statements_tie, bank && ledger && explained, "statement does not tie", &facts);
        misses.check(&mut score.difference_right, difference, "difference wrong", &facts);
    }
}
