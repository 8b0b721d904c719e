//! What must hold of every result, worked out from the world's own rows and from what people were told.

use std::collections::{BTreeMap, BTreeSet};

use books::{Date, Decimal, ItemId, LedgerLine, Marker, Money, Text};
use engine::{Close, Item, Status};

use super::world::World;

type Rows = BTreeMap<Text, (Text, Date, Decimal)>;

/// The decisions that tieout acknowledged.
#[derive(Default)]
pub struct Checker {
    pub has_team: bool,
    /// Who last edited each item's entry, and to which account.
    pub edits: BTreeMap<ItemId, (String, Text)>,
    /// Since each item was last undone or edited.
    pub approvers: BTreeMap<ItemId, BTreeSet<String>>,
    /// What each exported marker stood for.
    sent: BTreeMap<Marker, Vec<(Text, Money)>>,
}

impl Checker {
    pub fn result(&self, world: &World, close: &Close) {
        let rows = world.cash_rows(close.context.period.last_day());
        let mut ids = BTreeSet::new();
        for item in &close.items {
            let (id, kind) = (item.finding.id, item.finding.kind);
            assert!(ids.insert(id), "{id} is listed twice");
            assert!(!["trial_balance_gap", "statement_gap"].contains(&kind), "{}", item.finding.explanation);
            assert!(
                item.entries.iter().all(|entry| balances(entry.lines.iter().map(|line| line.amount))),
                "{id} does not balance"
            );
            if item.status == Status::Approved {
                let is_large = item.finding.at_risk(close.context.books).unwrap_or(item.finding.amount).decimal()
                    > close.context.books.settings.policy.materiality;
                let holds =
                    |account: &Text| item.entries.iter().flat_map(|it| &it.lines).any(|it| it.account == *account);
                let edit =
                    self.edits.get(&id).filter(|(_, account)| *item.entries != item.finding.entries && holds(account));
                let approvers = self.approvers.get(&id).into_iter().flatten();
                let approvers = approvers.filter(|name| edit.is_none_or(|(editor, _)| editor != *name)).count();
                assert!(approvers > usize::from(is_large), "{id} is approved by {approvers} besides its editor");
            }
        }
        each_row_once(world, close, &rows);
        statements_add_up(world, close, &rows);
    }

    /// An export holds the statements' adjustments, in balanced entries that the ledger lacks. A marker never stands
    /// for two different ones.
    pub fn export(&mut self, world: &World, latest: &Close, lines: &[LedgerLine]) {
        for it in &latest.statements {
            let cash = lines.iter().filter(|line| line.account == it.account && line.date <= world.month.last_day());
            assert_eq!(Money::total(it.currency, cash.map(|line| line.amount)), it.adjustments, "{it:?}");
        }
        let (held, mut seen) = (world.markers(), BTreeSet::new());
        for entry in lines.chunk_by(|a, b| a.entry == b.entry) {
            let marker = entry[0].marker().unwrap();
            assert!(seen.insert(marker) && !held.contains(&marker), "{marker} would be booked twice");
            assert!(!marker.undoes || held.contains(&Marker { undoes: false, ..marker }), "{marker} reverses nothing");
            assert!(balances(entry.iter().map(|line| line.amount)), "{marker} does not balance");
            let mut content: Vec<_> = entry.iter().map(|line| (line.account.clone(), line.amount)).collect();
            content.sort_by_key(|(account, amount)| (account.clone(), amount.minor()));
            assert_eq!(*self.sent.entry(marker).or_insert(content.clone()), content, "{marker} has changed");
        }
    }
}

/// Once all is approved and booked, the accounts are reconciled and no item has two entries in force.
pub fn settled(world: &World, close: &Close) {
    for it in &close.statements {
        assert!(it.adjustments.is_zero() && it.difference.is_none_or(Money::is_zero), "{it:?}");
    }
    let (held, mut seen) = (world.markers(), BTreeSet::new());
    for marker in held.iter().filter(|it| !held.contains(&Marker { undoes: true, ..**it })) {
        assert!(seen.insert((marker.item, marker.step)), "{marker} is its item's second entry in force");
    }
}

fn each_row_once(world: &World, close: &Close, rows: &Rows) {
    let (books, start) = (close.context.books, world.company.plan.first.first_day());
    let mut left: BTreeSet<&Text> = rows.keys().collect();
    let mut take = |names: &[Text]| names.iter().for_each(|id| assert!(left.remove(id), "{id} is counted twice"));
    for made in &close.analysis.bank.matches {
        let names = books.names(&made.records().collect::<Vec<_>>());
        take(&names);
        let account = &rows[&names[0]].0;
        assert!(names.iter().all(|id| rows[id].0 == *account) && gap(rows, &names, account).is_zero(), "{names:?}");
    }
    for finding in close.analysis.findings.iter().filter(|finding| finding.bank.is_some()) {
        take(&books.names(&finding.records));
    }
    let reversals = close.due().into_iter().map(|due| due.marker).chain(world.markers()).filter(|it| it.undoes);
    let undone: BTreeSet<_> = reversals.map(|marker| Marker { undoes: false, ..marker }).collect();
    let is_undone = |line: &&LedgerLine| line.marker().is_some_and(|marker| undone.contains(&marker));
    world.ledger.iter().filter(is_undone).for_each(|line| _ = left.remove(&line.id));
    // What is left is a receipt that bounced in an earlier month, with its return.
    let mut amounts = BTreeMap::new();
    for id in left.into_iter().filter(|id| rows[*id].1 >= start) {
        let (account, date, gap) = &rows[id];
        let is_banked = world.ledger.iter().all(|line| line.id != *id);
        assert!(is_banked && *date < close.context.period.first_day(), "{id} is neither matched nor open");
        *amounts.entry((account, gap.abs())).or_insert(Decimal::ZERO) += gap;
    }
    assert!(amounts.values().all(Decimal::is_zero), "rows are lost: {amounts:?}");
}

fn statements_add_up(world: &World, close: &Close, rows: &Rows) {
    let end = close.context.period.last_day();
    for it in close.statements.iter().filter(|it| it.difference.is_some()) {
        let (bank, ledger) = (it.bank_balance.unwrap(), it.ledger_balance.unwrap());
        assert_eq!(
            (Some(bank), ledger),
            (world.bank_balance(&it.account, end), world.ledger_balance(&it.account, end))
        );
        let difference = bank + it.deposits_in_transit + it.outstanding_payments - ledger - it.adjustments;
        assert_eq!(Some(difference), it.difference);
        let is_open = |item: &&Item| !item.is_accepted() && item.finding.bank.as_ref().is_some_and(|it| !it.is_timing);
        let open = close.items.iter().filter(is_open).map(|item| match item.finding.kind {
            "opening_difference" => item.gaps().iter().filter(|gap| gap.0 == it.account).map(|it| it.1.decimal()).sum(),
            _ => gap(rows, &close.context.books.names(&item.finding.records), &it.account),
        });
        assert_eq!(open.sum::<Decimal>(), difference.decimal(), "the open items do not make the difference: {it:?}");
    }
}

fn gap(rows: &Rows, names: &[Text], account: &str) -> Decimal {
    names.iter().map(|id| &rows[id]).filter(|row| row.0 == account).map(|row| row.2).sum()
}

fn balances(amounts: impl Iterator<Item = Money>) -> bool {
    amounts.map(Money::minor).sum::<i128>() == 0
}
