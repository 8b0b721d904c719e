//! Rebuilds the entries of a report that lists lines account by account, and turns amounts that are signed by
//! their account's normal side, as QuickBooks signs them, into debits and credits.
//!
//! The report does not give the side. Double entry does: each entry's lines add up to zero only under the right
//! sides. That leaves one choice for each connected set of accounts, which their names make.

use books::{AccountClass, BroughtForward, LedgerLine, Money, Text, short_code};
use rustc_hash::FxHashMap;

use super::headings::Field;
use super::{Table, lists};
use crate::job::Job;
use crate::words::Word;

/// How often the entries are gone through. Each round reaches one account further from those that are known.
const MAX_ROUNDS: usize = 12;
/// An entry with more accounts of unknown side than this is left for a later round.
const MAX_UNKNOWN: usize = 6;

/// An entry as the sum on each of its accounts.
type Sums = Vec<(usize, i128)>;

pub fn settle(table: &Table, lines: &mut [LedgerLine], forward: &mut [BroughtForward], job: &mut Job) {
    // A journal gives the type on an entry's first line only.
    let mut kind = "";
    let kinds: Vec<&str> = (lines.iter())
        .map(|line| {
            let cell = table
                .columns
                .get(Field::Type)
                .zip(table.row_at(line.origin.line))
                .map(|(column, row)| row.cell(column));
            kind = cell.filter(|cell| !cell.is_empty()).unwrap_or(kind);
            kind
        })
        .collect();
    let is_balanced = |lines: &[LedgerLine], group: &[usize]| {
        group.iter().map(|place| lines[*place].amount.minor()).sum::<i128>() == 0
    };
    let all: Vec<_> = (0..lines.len()).collect();
    let is_by_side =
        table.columns.has(Field::Amount) && !table.columns.has(Field::Side) && table.columns.has(Field::Split);
    if is_by_side
        && (lines.is_empty() || !groups(lines, &kinds, &all, 0).iter().all(|(_, group)| is_balanced(lines, group)))
    {
        job.note("amounts are signed by their account's normal side");
        turn_credit_accounts(lines, &kinds, forward, job);
    }
    let mut open: Vec<_> = all.into_iter().filter(|place| lines[*place].entry.is_empty()).collect();
    for detail in (0..=3).rev() {
        for (key, group) in groups(lines, &kinds, &std::mem::take(&mut open), detail) {
            if group.len() > 1 && is_balanced(lines, &group) {
                let name = Text::from(short_code([key.as_str()], 10).as_str());
                group.into_iter().for_each(|place| lines[place].entry = name.clone());
            } else {
                open.extend(group);
            }
        }
    }
}

/// The lines that share a date and, with more `detail`, a type and number, a name, and a memo.
fn groups(lines: &[LedgerLine], kinds: &[&str], places: &[usize], detail: usize) -> Vec<(String, Vec<usize>)> {
    let mut groups = FxHashMap::<_, Vec<usize>>::default();
    for place in places {
        let line = &lines[*place];
        let shared = |level: usize, text| if detail >= level { text } else { "" };
        let key = [shared(1, kinds[*place]), shared(1, &line.reference), shared(2, &line.party), shared(3, &line.memo)];
        groups.entry((line.date, &line.entry, key)).or_default().push(*place);
    }
    let mut groups: Vec<_> =
        groups.into_iter().map(|((date, _, key), group)| (format!("{date}\t{}", key.join("\t")), group)).collect();
    groups.sort_unstable_by_key(|(_, group)| group[0]);
    groups
}

fn turn_credit_accounts(lines: &mut [LedgerLine], kinds: &[&str], forward: &mut [BroughtForward], job: &mut Job) {
    let (mut names, mut numbers) = (Vec::new(), FxHashMap::default());
    for (account, origin) in lines
        .iter()
        .map(|line| (&line.account, line.origin))
        .chain(forward.iter().map(|line| (&line.account, line.origin)))
    {
        numbers.entry(account.clone()).or_insert_with(|| {
            names.push((account.clone(), origin.line));
            names.len() - 1
        });
    }
    let sums = |group: Vec<usize>| -> Sums {
        let mut sums = std::collections::BTreeMap::<usize, i128>::new();
        group
            .into_iter()
            .for_each(|place| *sums.entry(numbers[&lines[place].account]).or_default() += lines[place].amount.minor());
        sums.into_iter().filter(|(_, sum)| *sum != 0).collect()
    };
    let all: Vec<_> = (0..lines.len()).collect();
    let mut entries: Vec<Sums> = [2, 1]
        .into_iter()
        .flat_map(|detail| groups(lines, kinds, &all, detail))
        .map(|(_, group)| sums(group))
        .collect();
    let hints: Vec<_> = names.iter().map(|(name, _)| hint(name)).collect();
    entries.push(forward.iter().map(|line| (numbers[&line.account], line.amount.minor())).collect());
    let sides = sides(&entries, &hints);
    for ((name, line), _) in names.iter().zip(&sides).filter(|(_, side)| **side == 0) {
        let message = format!("nothing shows whether `{name}` grows by debits or by credits");
        job.unfit(
            job.problem(message, "export the report with its Debit and Credit columns, or for all accounts").at(*line),
        );
    }
    let turn =
        |account: &Text, amount: &mut Money| *amount = if sides[numbers[account]] < 0 { -*amount } else { *amount };
    lines.iter_mut().for_each(|line| turn(&line.account, &mut line.amount));
    forward.iter_mut().for_each(|line| turn(&line.account, &mut line.amount));
}

/// 1 where an account's name or number suggests debits, -1 for credits, 0 for neither.
fn hint(name: &str) -> i128 {
    let by_number =
        super::ledger::account_code(name).filter(|code| code.len() >= 4).and_then(|code| match code.as_bytes()[0] {
            b'1' | b'5' | b'6' => Some(1),
            b'2' | b'3' | b'4' => Some(-1),
            _ => None,
        });
    let by_name = lists::class(name).map(|class| match class {
        AccountClass::Asset if Word::Income.is_in(name) => 0,
        AccountClass::Asset | AccountClass::Expense => 1,
        _ => -1,
    });
    by_number.or(by_name).unwrap_or(0)
}

/// Each account's side: 1, -1, or 0 where nothing shows it.
fn sides(entries: &[Sums], hints: &[i128]) -> Vec<i128> {
    const MAX_SETS: usize = 64;
    let mut sides = vec![0; hints.len()];
    let mut uses = vec![0_usize; hints.len()];
    entries.iter().flatten().for_each(|(account, _)| uses[*account] += 1);
    let mut seeds: Vec<_> = (0..hints.len()).filter(|account| hints[*account] != 0).collect();
    seeds.sort_by_key(|account| std::cmp::Reverse(uses[*account]));
    let mut open: Vec<&Sums> = entries.iter().collect();
    let mut sets = 0;
    for seed in seeds {
        if sides[seed] != 0 {
            continue;
        }
        sides[seed] = hints[seed];
        let mut set = vec![seed];
        sets += 1;
        for _ in 0..if sets <= MAX_SETS { MAX_ROUNDS } else { 0 } {
            let known = set.len();
            open.retain(|entry| !solve(entry, &mut sides, &mut set));
            if set.len() == known {
                break;
            }
        }
        if set.iter().map(|account| hints[*account] * sides[*account]).sum::<i128>() < 0 {
            set.iter().for_each(|account| sides[*account] *= -1);
        }
    }
    sides
}

/// Gives an entry's unknown accounts their sides if just one choice balances it. Says whether the entry is spent.
fn solve(entry: &Sums, sides: &mut [i128], set: &mut Vec<usize>) -> bool {
    let unknown: Vec<_> = entry.iter().filter(|(account, _)| sides[*account] == 0).collect();
    if unknown.is_empty() || unknown.len() == entry.len() || unknown.len() > MAX_UNKNOWN {
        return unknown.is_empty();
    }
    let known: i128 = entry.iter().map(|(account, sum)| sides[*account] * sum).sum();
    let side = |choice: usize, place: usize| if choice >> place & 1 == 1 { -1 } else { 1 };
    let balances = |choice: &usize| {
        unknown.iter().enumerate().map(|(place, (_, sum))| side(*choice, place) * sum).sum::<i128>() == -known
    };
    let choices: Vec<_> = (0..1 << unknown.len()).filter(balances).collect();
    if let [choice] = choices[..] {
        for (place, (account, _)) in unknown.into_iter().enumerate() {
            sides[*account] = side(choice, place);
            set.push(*account);
        }
    }
    choices.len() <= 1
}
