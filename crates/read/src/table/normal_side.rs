//! Rebuilds the entries of a report that lists lines account by account, and turns amounts that are signed by
//! their account's normal side, as QuickBooks signs them, into debits and credits.
//!
//! The report does not give the side. Double entry does: each entry's lines add up to zero only under the right
//! sides. That leaves one choice for each connected set of accounts, which their names make.

use books::{AccountClass, BroughtForward, LedgerLine, Text, short_code};
use rustc_hash::FxHashMap;

use super::headings::Field;
use super::{Table, lists};
use crate::job::Job;
use crate::words::Word;

/// How often the entries are gone through. Each round reaches one account further from those that are known.
const MAX_ROUNDS: usize = 16;
/// Of so many accounts without lines, so many may be on the other side than their name suggests.
const MAX_IDLE: usize = 200;
const MAX_TURNED: usize = 3;
/// An entry with more accounts of unknown side than this is left for a later round.
const MAX_UNKNOWN: usize = 6;

/// An entry as the sum on each of its accounts.
type Sums = Vec<(usize, i128)>;

pub fn settle(table: &Table, lines: &mut [LedgerLine], forward: &mut Vec<BroughtForward>, job: &mut Job) {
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

fn turn_credit_accounts(lines: &mut [LedgerLine], kinds: &[&str], forward: &mut Vec<BroughtForward>, job: &mut Job) {
    let (mut first_lines, mut numbers) = (Vec::new(), FxHashMap::default());
    for line in lines.iter() {
        numbers.entry(line.account.clone()).or_insert_with(|| {
            first_lines.push(line);
            first_lines.len() - 1
        });
    }
    let sums = |(_, group): (String, Vec<usize>)| -> Sums {
        let mut sums = std::collections::BTreeMap::<usize, i128>::new();
        group
            .into_iter()
            .for_each(|place| *sums.entry(numbers[&lines[place].account]).or_default() += lines[place].amount.minor());
        sums.into_iter().filter(|(_, sum)| *sum != 0).collect()
    };
    let all: Vec<_> = (0..lines.len()).collect();
    let entries = [1, 2].map(|detail| groups(lines, kinds, &all, detail).into_iter().map(sums).collect());
    let sides = sides(entries, &first_lines.iter().map(|line| hint(&line.account)).collect::<Vec<_>>());
    for (line, _) in first_lines.iter().zip(&sides).filter(|(_, side)| **side == 0) {
        let message = format!("nothing shows whether `{}` grows by debits or by credits", line.account);
        let remedy = "export the report with its Debit and Credit columns, or for all accounts";
        job.unfit(job.problem(message, remedy).at(line.origin.line));
    }
    lines.iter_mut().filter(|line| sides[numbers[&line.account]] < 0).for_each(|line| line.amount = -line.amount);
    turn_forward(forward, |account| numbers.get(account).map(|number| sides[*number]), job);
}

/// An account without lines has only its name to show its side, and the rule that all balances add up to zero.
fn turn_forward(forward: &mut Vec<BroughtForward>, known_side: impl Fn(&Text) -> Option<i128>, job: &mut Job) {
    for line in forward.iter_mut().filter(|line| known_side(&line.account).unwrap_or_else(|| hint(&line.account)) < 0) {
        line.amount = -line.amount;
    }
    let excess: i128 = forward.iter().map(|line| line.amount.minor()).sum();
    let is_idle = |line: &BroughtForward| known_side(&line.account).is_none() && !line.amount.is_zero();
    let idle: Vec<_> = (0..forward.len()).filter(|place| is_idle(&forward[*place])).take(MAX_IDLE).collect();
    let doubled: Vec<_> = idle.iter().map(|place| 2 * forward[*place].amount.minor()).collect();
    match (0..=MAX_TURNED).map(|count| subsets(&doubled, count, excess)).find(|found| !found.is_empty()).as_deref() {
        Some([only]) => only.iter().for_each(|at| forward[idle[*at]].amount = -forward[idle[*at]].amount),
        _ => {
            for line in forward.extract_if(.., |line| is_idle(line) && hint(&line.account) == 0) {
                job.gap(
                    line.origin.line,
                    format!("nothing shows the side of the balance of `{}`, so it is left out", line.account),
                );
            }
        }
    }
}

/// The ways in which `count` of the values add up to `sum`.
fn subsets(values: &[i128], count: usize, sum: i128) -> Vec<Vec<usize>> {
    if count == 0 {
        return Vec::from_iter((sum == 0).then(Vec::new));
    }
    let ending_with = |last: usize| {
        subsets(&values[..last], count - 1, sum - values[last]).into_iter().map(move |rest| [rest, vec![last]].concat())
    };
    (0..values.len()).flat_map(ending_with).take(2).collect()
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
/// `whole` holds groups of whole entries; those of `finer` may be pieces of one, and are used only where needed.
fn sides([mut whole, mut finer]: [Vec<Sums>; 2], hints: &[i128]) -> Vec<i128> {
    const MAX_SETS: usize = 64;
    let mut sides = vec![0; hints.len()];
    let mut uses = vec![0_usize; hints.len()];
    whole.iter().flatten().for_each(|(account, _)| uses[*account] += 1);
    let mut seeds: Vec<_> = (0..hints.len()).filter(|account| hints[*account] != 0).collect();
    seeds.sort_by_key(|account| std::cmp::Reverse(uses[*account]));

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
            whole.retain(|entry| !solve(entry, &mut sides, &mut set));
            if set.len() == known {
                finer.retain(|entry| !solve(entry, &mut sides, &mut set));
            }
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
