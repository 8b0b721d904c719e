//! A later export of the same days shows the ledger as it stands now, so what it lacks was edited or deleted.

use books::{Date, LedgerLine, Money, Origin, Text, format_text};
use rustc_hash::{FxHashMap, FxHashSet};

use super::overlap::{Changes, Exported, remove, span};

/// Lines that one export has and a later one of the same days does not. They do not count.
#[derive(Debug)]
pub struct Withdrawn {
    /// By date.
    pub lines: Vec<LedgerLine>,
    /// The later export's place in `Books::files`.
    pub by: u32,
}

/// Takes out of `files`, which come oldest first, the lines that a later one has lost. Where an entry's number shows
/// what became of them that is a change; the rest is for a person to confirm.
pub(super) fn drop_withdrawn(files: &mut [Vec<LedgerLine>], trust_ids: bool, changes: &mut Changes) {
    let spans: Vec<_> = files.iter().map(|lines| span(lines)).collect();
    // Each file's days from this one on have been compared with their latest export.
    let mut settled = vec![Date::MAX; files.len()];
    let mut dropped = FxHashSet::default();
    for newer in (1..files.len()).rev() {
        let (from, mut export) = (spans[newer].0, None);
        for older in (0..newer).filter(|older| spans[*older].1 >= from) {
            let days = from..settled[older];
            if days.end <= from.max(spans[older].0) {
                continue;
            }
            let export = export.get_or_insert_with(|| Export::of(&files[newer], trust_ids));
            let lines = files[older].iter().enumerate().filter(|(_, line)| days.contains(&line.date));
            let lines = lines.filter(|(place, _)| !dropped.contains(&(older, *place)));
            let found = export.compare(lines, (spans[older].0 < from).then_some(from));
            let mut named = FxHashSet::default();
            for &(place, now) in &found.edited {
                let line = &files[older][place];
                if named.insert((&line.entry, line.date)) {
                    changes.edited.push((format_text!("Entry {}", line.entry), line.origin, now));
                }
                dropped.insert((older, place));
            }
            if found.is_same_ledger {
                settled[older] = from;
                let mut lines: Vec<_> = found.lacking.iter().map(|place| files[older][*place].clone()).collect();
                lines.sort_by_key(|line| (line.date, line.amount.minor()));
                let by = files[newer][0].origin.file;
                changes.withdrawn.extend((!lines.is_empty()).then_some(Withdrawn { lines, by }));
                dropped.extend(found.lacking.iter().map(|place| (older, *place)));
            }
        }
    }
    remove(files, &dropped);
}

/// A line that another export still holds has not been left out.
pub(super) fn forget_those_kept(files: &[Vec<LedgerLine>], withdrawn: &mut Vec<Withdrawn>) {
    if !withdrawn.is_empty() {
        let kept: FxHashSet<&Text> = files.iter().flatten().map(|line| &line.id).filter(|id| !id.is_empty()).collect();
        withdrawn.iter_mut().for_each(|it| it.lines.retain(|line| !kept.contains(&line.id)));
        withdrawn.retain(|it| !it.lines.is_empty());
    }
}

/// The later of two exports.
struct Export<'a> {
    lines: &'a [LedgerLine],
    ids: FxHashSet<&'a Text>,
    entries: FxHashMap<(&'a Text, Date), Origin>,
    /// `None` where it balances, and so is no extract of some accounts.
    accounts: Option<FxHashSet<&'a Text>>,
}

/// What became of the older export's lines, by their places.
#[derive(Default)]
struct Comparison {
    edited: Vec<(usize, Origin)>,
    lacking: Vec<usize>,
    /// Two journals may cover the same days too, but they share next to no lines.
    is_same_ledger: bool,
}

/// What an edit of its amount leaves of a line.
fn outline(line: &LedgerLine) -> (&Text, Date, &Text, &Text, &Text, &Text) {
    (&line.entry, line.date, &line.account, &line.party, &line.memo, &line.department)
}

impl<'a> Export<'a> {
    fn of(lines: &'a [LedgerLine], trust_ids: bool) -> Self {
        let balances = Money::total(lines[0].amount.currency(), lines.iter().map(|line| line.amount)).is_zero();
        let numbered = lines.iter().rev().filter(|line| !line.entry.is_empty());
        Self {
            lines,
            ids: lines.iter().map(|line| &line.id).filter(|id| trust_ids && !id.is_empty()).collect(),
            entries: numbered.map(|line| ((&line.entry, line.date), line.origin)).collect(),
            accounts: (!balances).then(|| lines.iter().map(|line| &line.account).collect()),
        }
    }

    /// `seam` is the day on which this export begins inside the older one, perhaps in the middle of that day.
    fn compare(&self, older: impl Iterator<Item = (usize, &'a LedgerLine)>, seam: Option<Date>) -> Comparison {
        let covers = |line: &LedgerLine| self.accounts.as_ref().is_none_or(|it| it.contains(&line.account));
        let (named, rest): (Vec<_>, Vec<_>) =
            older.filter(|(_, line)| covers(line)).partition(|(_, line)| self.ids.contains(&line.id));
        if rest.is_empty() {
            return Comparison { is_same_ledger: !named.is_empty(), ..Comparison::default() };
        }
        let taken: FxHashSet<_> = named.iter().map(|(_, line)| &line.id).collect();
        let mut spare: FxHashMap<_, (usize, &LedgerLine)> = FxHashMap::default();
        for line in self.lines.iter().filter(|line| !taken.contains(&line.id)) {
            spare.entry(line.content()).or_insert((0, line)).0 += 1;
        }
        let (same, mut lacking): (Vec<_>, Vec<_>) = rest.into_iter().partition(|(_, line)| {
            spare.get_mut(&line.content()).filter(|(count, _)| *count > 0).map(|(count, _)| *count -= 1).is_some()
        });
        let added = || spare.values().filter(|(count, _)| *count > 0).map(|(_, line)| *line);
        if added().all(|line| Some(line.date) != seam) {
            lacking.retain(|(_, line)| Some(line.date) != seam);
        }
        // tieout's own entries may stand in a file of their own, which says nothing of the lines around them.
        let shared = named.iter().chain(&same).filter(|(_, line)| line.marker().is_none()).count();
        let is_same_ledger = shared > 0 && shared >= lacking.len();

        // Among few lines, only one that was written again with another amount shows that two entries are one.
        let telling = |line: &&LedgerLine| self.accounts.is_none() && !(line.party.is_empty() && line.memo.is_empty());
        let outlines: FxHashSet<_> = added().filter(telling).map(outline).collect();
        let rewritten = lacking.iter().filter(|(_, line)| is_same_ledger || outlines.contains(&outline(line)));
        let rewritten: FxHashSet<_> = rewritten.map(|(_, line)| (&line.entry, line.date)).collect();
        let mut found = Comparison { is_same_ledger, ..Comparison::default() };
        for (place, line) in lacking {
            match rewritten.get(&(&line.entry, line.date)).and_then(|entry| self.entries.get(entry)) {
                Some(now) => found.edited.push((place, *now)),
                None => found.lacking.push(place),
            }
        }
        found
    }
}
