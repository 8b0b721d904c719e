//! Where each past cost ended up: the ledger's cost lines, net of reclasses, voids and reversals, dated by their bills.

use books::{AccountClass, BillLine, Date, LedgerLine, Money, Text};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::cost::Cost;
use super::words::vendor_key;
use crate::keyed::Keyed;
use crate::prefetch::{AHEAD, prefetch};
use crate::{Books, Record};

/// How many of the latest lines of one account are tried as the one that a credit takes back.
const MAX_TRIED: usize = 200;

#[derive(Default)]
pub struct History<'a> {
    /// Each with the day that it was posted, and the place in `Books::bills` of its bill line.
    pub costs: Vec<Posting<'a>>,
}

pub struct Posting<'a> {
    pub cost: Cost<'a>,
    pub posted: Date,
    pub bill: Option<u32>,
    vendor: u32,
    reference: &'a str,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// Payables or cash: the other side of a bill.
    Settles,
    Cost,
    Accrued,
    Other,
}

type Places = SmallVec<[usize; 2]>;

struct Netting<'a> {
    books: &'a Books,
    postings: Vec<Posting<'a>>,
    vendors: Keyed<&'a str, u32>,
    keys: Keyed<Text, u32>,
    roles: FxHashMap<&'a str, Role>,
    by_reference: Keyed<&'a str, Places>,
    by_amount: Keyed<(&'a str, Money), Places>,
    by_vendor: Keyed<(u32, &'a str), Places>,
}

impl<'a> History<'a> {
    /// The ledger's costs, with the corrections made up to `end`. With no ledger, the bills that have an account.
    pub fn of(books: &'a Books, end: Date) -> Self {
        if books.ledger.is_empty() {
            let coded = (0..books.bills.len() as u32).map(|at| Cost::of_bill(books, at));
            let posting = |cost: Cost<'a>| Posting { cost, posted: cost.date, bill: None, vendor: 0, reference: "" };
            return Self { costs: coded.filter(|cost| !cost.account.is_empty()).map(posting).collect() };
        }
        let roles = roles(books);
        // Within a day, costs come before what takes them back.
        let with_costs = |entry: &'a [u32]| {
            let lines = entry.iter().map(|&at| &books.ledger[at as usize]);
            let costs = lines.filter(|line| roles[line.account.as_str()] == Role::Cost);
            let credits = costs.map(|line| line.amount.is_negative()).reduce(|any, credit| any || credit)?;
            let first = &books.ledger[entry[0] as usize];
            (first.date <= end || !credits).then(|| (first.date, credits, first.entry.clone(), &first.id, entry))
        };
        let mut entries: Vec<_> = books.par_entries().filter_map(with_costs).collect();
        entries.par_sort();
        let mut netting = Netting {
            books,
            postings: Vec::with_capacity(entries.len()),
            vendors: Keyed::default(),
            keys: Keyed::default(),
            roles,
            by_reference: Keyed::with_capacity(entries.len()),
            by_amount: Keyed::with_capacity(entries.len() / 2),
            by_vendor: Keyed::default(),
        };
        for (at, (.., entry)) in entries.iter().enumerate() {
            let ahead = entries.get(at + AHEAD).into_iter().flat_map(|(.., entry)| entry.iter().take(AHEAD));
            ahead
                .map(|at| &books.ledger[*at as usize])
                .for_each(|line| [&line.account, &line.party, &line.memo].into_iter().for_each(prefetch));
            netting.enter(entry);
        }
        netting.link_bills();
        netting.postings.retain(|posting| posting.cost.amount.is_positive());
        Self { costs: netting.postings }
    }
}

/// The role of every account that the ledger uses.
fn roles(books: &Books) -> FxHashMap<&str, Role> {
    type Sides<'a> = FxHashMap<&'a str, [usize; 2]>;
    let counted = books.ledger.par_iter().fold(Sides::default, |mut sides, line| {
        sides.entry(&line.account).or_default()[usize::from(line.amount.is_negative())] += 1;
        sides
    });
    let mut sides = Sides::default();
    for (account, [debits, credits]) in counted.collect::<Vec<_>>().into_iter().flatten() {
        let all = sides.entry(account).or_default();
        *all = [all[0] + debits, all[1] + credits];
    }
    let role = |(account, [debits, credits]): (&str, [usize; 2])| {
        let (roles, is) = (&books.settings.accounts, |role: &Option<Text>| role.as_deref() == Some(account));
        let mut cash =
            books.cash_accounts.iter().map(|it| &it.code).chain(books.settings.bank.iter().map(|it| &it.account));
        match books.account(account).and_then(|account| account.class) {
            _ if is(&roles.payables) || cash.any(|code| code == account) => Role::Settles,
            _ if is(&roles.accrued) => Role::Accrued,
            _ if is(&roles.receivables) || is(&roles.suspense) || is(&roles.fx) => Role::Other,
            Some(AccountClass::Liability) => Role::Settles,
            Some(AccountClass::Income | AccountClass::Equity) => Role::Other,
            // With no chart to say so, an account that is credited this often holds no costs.
            None if credits * 2 > debits && !is(&roles.prepaid) => Role::Settles,
            _ => Role::Cost,
        }
    };
    sides.into_iter().map(|used| (used.0, role(used))).collect()
}

impl<'a> Netting<'a> {
    fn vendor(&mut self, name: &'a str) -> u32 {
        *self.vendors.entry(name).or_insert_with(|| {
            let next = self.keys.len() as u32;
            *self.keys.entry(vendor_key(name)).or_insert(next)
        })
    }

    /// The vendor whose name stands in a memo.
    fn named_in(&self, memo: &str) -> Option<u32> {
        const LONGEST_NAME: usize = 5;
        let words: Vec<&str> = memo.split_whitespace().take(MAX_TRIED).collect();
        let mut phrases = (1..=LONGEST_NAME).rev().flat_map(|length| words.windows(length));
        phrases.find_map(|phrase| self.keys.get(&vendor_key(&phrase.join(" ")))).copied()
    }

    fn enter(&mut self, entry: &[u32]) {
        let (books, ledger) = (self.books, &self.books.ledger);
        let lines: SmallVec<[_; 4]> = entry
            .iter()
            .map(|&at| (at, &ledger[at as usize], self.roles[ledger[at as usize].account.as_str()]))
            .collect();
        let has = |role| lines.iter().any(|line| line.2 == role);
        let (is_bill, marked) = (has(Role::Settles), lines.iter().any(|line| line.1.marker().is_some()));
        if !is_bill
            && (marked
                || has(Role::Accrued)
                || has(Role::Other) && lines.iter().all(|it| it.2 != Role::Cost || it.1.amount.is_positive()))
        {
            return;
        }
        // Some ledgers name the vendor on the payables line alone.
        let mut parties = lines.iter().map(|line| &line.1.party).filter(|party| !party.is_empty());
        let party = parties.next().filter(|first| parties.all(|other| other == *first));
        let party_of = |line: &'a LedgerLine| {
            books.vendor_name(party.filter(|_| line.party.is_empty()).unwrap_or(&line.party)).as_str()
        };

        let costs = lines.iter().filter(|line| line.2 == Role::Cost).map(|&(at, line, _)| (at, line));
        let (mut debits, credits): (SmallVec<[_; 2]>, SmallVec<[_; 2]>) =
            costs.partition(|(_, line)| line.amount.is_positive());
        let only_debit = debits.first().copied().filter(|_| debits.len() == 1);
        for (_, credit) in credits {
            let same_size = debits.iter().take(MAX_TRIED).position(|(_, debit)| debit.amount == -credit.amount);
            let target = same_size.map(|at| debits[at]).or(only_debit).filter(|_| !is_bill).map(|(_, line)| line);
            let vendor = Some(party_of(credit)).filter(|party| !party.is_empty()).map(|party| self.vendor(party));
            let vendor = vendor.or_else(|| self.named_in(&credit.memo));
            if self.take_back(credit, vendor, target) && target.is_some() && !debits.is_empty() {
                debits.remove(same_size.unwrap_or(0));
            }
        }
        for (at, line) in debits.into_iter().filter(|(_, line)| !party_of(line).is_empty()) {
            let vendor = self.vendor(party_of(line));
            let cost = Cost {
                record: Record::Ledger(at),
                id: &line.id,
                date: self.first_posted(vendor, line).unwrap_or(line.date),
                vendor: party_of(line),
                entity: "",
                department: &line.department,
                description: &line.memo,
                amount: line.amount,
                account: &line.account,
                own: marked,
            };
            self.postings.push(Posting { cost, posted: line.date, bill: None, vendor, reference: &line.reference });
            self.by_reference.entry(&line.reference).or_default().push(self.postings.len() - 1);
            self.index(self.postings.len() - 1);
        }
    }

    fn index(&mut self, at: usize) {
        let Posting { cost, vendor, .. } = self.postings[at];
        self.by_amount.entry((cost.account, cost.amount)).or_default().push(at);
        self.by_vendor.entry((vendor, cost.account)).or_default().push(at);
    }

    /// The date of a voided line that this one replaces.
    fn first_posted(&self, vendor: u32, line: &LedgerLine) -> Option<Date> {
        let earlier = &self.postings[*self.by_reference.get(&line.reference.as_str())?.last()?];
        (!line.reference.is_empty() && earlier.vendor == vendor && earlier.cost.amount.is_zero())
            .then_some(earlier.cost.date)
    }

    /// Takes `credit` off the lines that it corrects, and moves that much to `target` if there is one. Returns
    /// whether the credit is explained, so that its debit is no new cost.
    fn take_back(&mut self, credit: &'a LedgerLine, vendor: Option<u32>, target: Option<&'a LedgerLine>) -> bool {
        let is_prepaid = |line: &LedgerLine| self.books.settings.accounts.prepaid.as_ref() == Some(&line.account);
        // Spreading a cost over months leaves its bill's coding as it was.
        let spreads = target.is_some_and(|target| is_prepaid(credit) || is_prepaid(target));
        let (originals, mut left) = (self.originals(credit, vendor), -credit.amount);
        for &at in &originals {
            let whole = self.postings[at].cost.amount;
            let taken = whole.min(left);
            left -= taken;
            let Some(target) = target else {
                self.postings[at].cost.amount -= taken;
                continue;
            };
            if taken < whole && spreads {
                continue;
            }
            if taken < whole {
                let rest = Cost { amount: whole - taken, ..self.postings[at].cost };
                self.postings.push(Posting { cost: rest, ..self.postings[at] });
                self.index(self.postings.len() - 1);
            }
            let cost = &mut self.postings[at].cost;
            (cost.amount, cost.account, cost.own) = (taken, &target.account, false);
            if !target.department.is_empty() {
                cost.department = &target.department;
            }
            self.index(at);
        }
        spreads || !originals.is_empty()
    }

    /// The lines that a credit takes back: by the reference that it gives, else by its amount, else the vendor's
    /// latest lines in the account if they add up to it.
    fn originals(&self, credit: &'a LedgerLine, vendor: Option<u32>) -> Vec<usize> {
        let (account, amount) = (credit.account.as_str(), -credit.amount);
        let latest = |places: Option<&Places>| {
            let open = |at: &usize| {
                let it = &self.postings[*at];
                it.cost.account == account
                    && it.cost.amount.is_positive()
                    && vendor.is_none_or(|vendor| vendor == it.vendor)
            };
            places.into_iter().flatten().rev().take(MAX_TRIED).copied().filter(open).collect::<Vec<_>>()
        };
        let amount_of = |at: &usize| self.postings[*at].cost.amount;
        let quoted = credit.memo.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
        let references = std::iter::once(credit.reference.as_str()).chain(quoted.take(MAX_TRIED));
        let references = references.filter(|word| word.bytes().any(|byte| byte.is_ascii_digit()));
        let mut named: Vec<_> = references.flat_map(|word| latest(self.by_reference.get(&word))).collect();
        named.sort_unstable_by_key(|at| (amount_of(at) != amount, *at));
        named.dedup();
        if Money::total(amount.currency(), named.iter().map(amount_of)) >= amount {
            named.truncate(if named.first().is_some_and(|at| amount_of(at) >= amount) { 1 } else { named.len() });
            return named;
        }
        let mut equal = latest(self.by_amount.get(&(account, amount)));
        equal.retain(|at| amount_of(at) == amount);
        if let Some(&last) = equal.first() {
            let one_vendor = equal.iter().all(|at| self.postings[*at].vendor == self.postings[last].vendor);
            return if one_vendor { vec![last] } else { Vec::new() };
        }
        let recent = latest(vendor.and_then(|vendor| self.by_vendor.get(&(vendor, account))));
        let run_from = |start: usize| {
            let mut sum = Money::zero(amount.currency());
            let reaching = recent[start..].iter().position(|at| {
                sum += amount_of(at);
                sum >= amount
            });
            reaching.filter(|_| sum == amount).map(|length| recent[start..=start + length].to_vec())
        };
        (0..recent.len().min(24)).find_map(run_from).unwrap_or_default()
    }

    /// Finds each bill line's posting, by the bill's number or else by its amount.
    fn link_bills(&mut self) {
        let books = self.books;
        let mut unlinked: Keyed<(u32, &str, Option<Money>), Places> = Keyed::default();
        let vendors: Vec<u32> =
            (0..books.bills.len() as u32).map(|at| self.vendor(Cost::of_bill(books, at).vendor)).collect();
        let mut has_bills = vec![false; self.keys.len()];
        vendors.iter().for_each(|vendor| has_bills[*vendor as usize] = true);
        for (at, it) in self
            .postings
            .iter()
            .enumerate()
            .rev()
            .filter(|(_, it)| it.cost.amount.is_positive() && has_bills[it.vendor as usize])
        {
            let amount = Some(it.cost.amount);
            for key in [(it.vendor, it.reference, amount), (it.vendor, it.reference, None), (it.vendor, "", amount)] {
                unlinked.entry(key).or_default().push(at);
            }
        }
        let mut bills: Vec<(u32, &BillLine)> = (0..).zip(&books.bills).collect();
        bills.par_sort_by_key(|(_, line)| (line.date, &line.id, line.line));
        for pass in 0..3 {
            bills.retain(|&(place, line)| {
                let bill = Cost::of_bill(books, place);
                let (vendor, amount) = (vendors[place as usize], Some(bill.amount).filter(|_| pass != 1));
                let references = if pass == 2 { ["", ""] } else { [line.number.as_str(), line.id.as_str()] };
                let found = references.into_iter().filter(|it| pass == 2 || !it.is_empty()).find_map(|reference| {
                    let places = unlinked.get_mut(&(vendor, reference, amount))?;
                    let free = |at: &usize| {
                        self.postings[*at].bill.is_none() && (pass < 2 || self.postings[*at].posted >= line.date)
                    };
                    std::iter::from_fn(|| places.pop()).find(free)
                });
                let Some(posting) = found.map(|at| &mut self.postings[at]) else { return true };
                (posting.bill, posting.cost.date, posting.cost.entity) = (Some(place), line.date, bill.entity);
                posting.cost.description =
                    if bill.description.is_empty() { posting.cost.description } else { bill.description };
                false
            });
        }
    }
}
