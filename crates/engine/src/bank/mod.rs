//! The bank reconciliation.
//!
//! Months form a chain: each one's lines join what is still open, [`passes`] match what they can prove, and
//! [`exceptions`] name the rest. A month sees no row dated after it.

mod arrivals;
mod balances;
mod drafts;
mod evidence;
mod exceptions;
mod heirs;
mod likeness;
mod line;
mod load;
mod marked;
mod named;
mod opening;
mod parties;
mod passes;
mod pool;
mod reference;
mod rule;
mod spelling;
mod subset;
mod text;
mod vocabulary;

use books::event::Side;
use books::{ItemId, Part, Period, Text};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

pub use balances::{Balances, COMPLETENESS};
use exceptions::Exception;
use heirs::Heirs;
use marked::Marked;
use opening::Opening;
use passes::by_hand::ByHand;
use pool::{At, Pool, State};
pub use rule::{Match, Rule};

use crate::prefetch::{fetching, prefetch};
use crate::{Context, Control, Finding, Outcome, Record, Standing, gate};

pub static CONTROL: Control = Control { name: "bank", label: "BANK-01", needs: &[Part::Bank, Part::Ledger] };

/// How often a month is matched again for entries of tieout's that found no item.
const MOST_ROUNDS: usize = 8;

#[derive(Debug, Default)]
pub struct Reconciliation {
    /// Every match since the first statement, month by month.
    pub matches: Vec<Match>,
    /// How many of them were made before this month.
    pub earlier_matches: usize,
    pub balances: Vec<Balances>,
    pub notices: Vec<String>,
}

impl Reconciliation {
    pub fn holding(&self, record: Record) -> Option<&Match> {
        self.matches.iter().find(|made| made.records().any(|line| line == record))
    }
}

/// With `ends_with_statement`, items age to their statement's last day instead of the month's.
pub fn reconcile(context: Context, ends_with_statement: bool) -> (Reconciliation, Outcome) {
    let (mut reconciliation, mut gaps) = (Reconciliation::default(), Vec::new());
    let matching = Outcome::of(&CONTROL, context.books, || {
        let openings: Vec<_> =
            context.books.cash_accounts.par_iter().map(|it| Opening::of(context.books, it)).collect();
        let mut chain = Chain::new(context, &openings);
        chain.pool.ends_with_statement = ends_with_statement;
        let first = arrivals::first_month(&openings).map_or(context.period, |first| first.min(context.period));
        first.through(context.period).for_each(|month| chain.close_month(month));

        let pool = &chain.pool;
        let balances = || {
            let stated = openings.iter().zip(0..).map(|(it, place)| balances::of_account(pool, place, it, &mut gaps));
            [stated.collect(), balances::without_statements(context.books, context.period, &mut gaps)].concat()
        };
        let (balances, (matches, findings)) =
            rayon::join(balances, || rayon::join(|| chain.matches(), || chain.findings()));
        (reconciliation.balances, reconciliation.matches) = (balances, matches);
        reconciliation.earlier_matches = chain.earlier_matches;
        reconciliation.notices = chain.by_hand.notices(pool);
        // Freeing a large month takes a while, and nothing waits for it.
        let spent = (chain.pool.lines, chain.pool.matches, chain.pool.directory, chain.open);
        rayon::spawn(move || drop(spent));
        Ok(findings)
    });
    (reconciliation, [matching, Outcome::of(&COMPLETENESS, context.books, || Ok(gaps))].into_iter().collect())
}

/// How many months on a correction is looked for before an entry is exported.
const MONTHS_AHEAD: i32 = 12;

/// Those of `items` that the rows dated after the month have already put right.
pub fn corrected_later(context: Context, mut items: FxHashSet<ItemId>) -> FxHashSet<ItemId> {
    let Context { books, period, .. } = context;
    let cash = books.ledger.iter().filter(|line| books.cash_accounts.iter().any(|it| it.code == line.account));
    let later = cash.filter(|line| line.date > period.last_day()).map(|line| Period::of(line.date)).max();
    let Some(later) = later.filter(|_| !items.is_empty()) else { return FxHashSet::default() };
    let (_, outcome) = reconcile(Context { period: later.min(period.plus(MONTHS_AHEAD)), ..context }, false);
    outcome.findings.iter().filter(|finding| finding.bank.is_some()).for_each(|open| _ = items.remove(&open.id));
    items
}

struct Chain<'a> {
    pool: Pool<'a>,
    openings: &'a [Opening<'a>],
    by_hand: ByHand<'a>,
    heirs: Heirs<'a>,
    marked: Marked,
    /// The exceptions at the end of the month reached.
    open: Vec<Exception>,
    /// Those that were put right in it.
    settled: Vec<Exception>,
    earlier_matches: usize,
}

impl<'a> Chain<'a> {
    fn new(Context { books, decisions, period }: Context<'a>, openings: &'a [Opening<'a>]) -> Self {
        let mut pool = Pool::new(books, decisions, period);
        let by_hand = ByHand::new(&mut pool, period);
        Self {
            pool,
            openings,
            by_hand,
            heirs: Heirs::new(books, decisions),
            marked: Marked::default(),
            open: Vec::new(),
            settled: Vec::new(),
            earlier_matches: 0,
        }
    }

    fn close_month(&mut self, month: Period) {
        let earlier = self.carry_forward();
        let pool = &mut self.pool;
        let first = pool.lines.len() as At;
        (pool.period, self.earlier_matches) = (month, pool.matches.len());
        pool.load(&arrivals::rows(pool.books, self.openings, month), self.openings);
        self.by_hand.apply(pool, first);
        self.marked.hold(pool, first);

        self.match_and_name(&earlier);
        self.settled = self.marked.settle(&mut self.pool, &mut self.open);
        for round in 1.. {
            // An entry that has met its item shows which hand-keyed lines repeat it, so they are named again first.
            let names_again = round == 1 && !self.settled.is_empty();
            if !names_again && !self.marked.release(&mut self.pool, &self.open, round <= MOST_ROUNDS) {
                break;
            }
            self.reopen();
            self.match_and_name(&earlier);
            self.settled.extend(self.marked.settle(&mut self.pool, &mut self.open));
        }
        let seen: FxHashSet<_> = self.settled.iter().chain(&self.open).map(|it| it.lines[0]).collect();
        let is_matched = |at: &At| self.pool.state(*at) == State::Matched;
        let corrected = earlier
            .into_iter()
            .filter(|it| it.awaits_correction() && !seen.contains(&it.lines[0]) && it.lines.iter().all(is_matched));
        self.settled.extend(corrected.collect::<Vec<_>>());
    }

    /// Reopens last month's items for the new month's lines to meet. A bounce that cleared itself is done with.
    fn carry_forward(&mut self) -> Vec<Exception> {
        let mut earlier = self.reopen();
        let Pool { books, decisions, .. } = self.pool;
        let is_done = |it: &mut Exception| {
            it.kind == exceptions::BOUNCED_UNBOOKED
                && gate::clears_without_entry(books, decisions, &self.pool.finding(it))
        };
        let done: Vec<_> = earlier.extract_if(.., is_done).collect();
        done.iter().for_each(|exception| self.pool.set(&exception.lines, State::Closed));
        earlier
    }

    fn reopen(&mut self) -> Vec<Exception> {
        let claimed = self.open.iter().flat_map(|it| &it.lines).filter(|at| self.pool.state(**at) == State::Claimed);
        self.pool.set(&claimed.copied().collect::<Vec<_>>(), State::Open);
        self.pool.cut_short.clear();
        self.pool.likely_sums.clear();
        std::mem::take(&mut self.open)
    }

    fn match_and_name(&mut self, earlier: &[Exception]) {
        let pool = &mut self.pool;
        // Most lines from before the first statement cleared long ago. They take part last, and only while the
        // opening balances disagree.
        pool.admits_early.fill(false);
        passes::run(pool, passes::NEAR);
        let disagrees = |(opening, account)| pool.opening_left(account, opening).is_none_or(|left| !left.is_zero());
        pool.admits_early = self.openings.iter().zip(0..).map(disagrees).collect();
        if pool.early.iter().any(|at| pool.is_open(*at)) {
            passes::run(pool, passes::NEAR);
        }
        passes::corrections::of_earlier_items(pool, earlier);
        passes::run(pool, passes::FAR);
        for (opening, account) in self.openings.iter().zip(0..) {
            pool.explain_opening(account, opening);
            pool.admits_early[account as usize] &=
                pool.opening_left(account, opening).is_none_or(|left| !left.is_zero());
        }
        self.open = exceptions::name(pool, &self.by_hand.uneven(pool));
        self.heirs.rename(pool, &self.by_hand, &mut self.open);
    }

    /// Month by month, and this month's in the order in which their last lines came.
    fn matches(&self) -> Vec<Match> {
        let made = &self.pool.matches;
        let mut order: Vec<u64> =
            made.iter().zip(0..).map(|((lines, _), number)| u64::from(lines[lines.len() - 1]) << 32 | number).collect();
        order[self.earlier_matches..].par_sort();
        let numbered = |place: &u64| &made[*place as u32 as usize];
        fetching(&order, |place| prefetch(numbered(place))).map(|place| self.pool.to_match(numbered(place))).collect()
    }

    fn findings(&self) -> Vec<Finding> {
        let pool = &self.pool;
        let settle = |finding: Finding, how: String| Finding {
            standing: Standing::Settled(how),
            entries: Vec::new(),
            bank: None,
            ..finding
        };
        let corrected = self.settled.iter().map(|exception| {
            let by = pool.partners(exception.lines[0], Side::Ledger).filter(|at| !exception.lines.contains(at));
            let ids: Vec<&str> = by.take(3).map(|at| pool.id(at).as_str()).collect();
            let how = if ids.is_empty() {
                "Cleared by the bank.".into()
            } else {
                format!("Corrected in the ledger by {}.", ids.join(", "))
            };
            settle(pool.finding(exception), how)
        });
        let confirmed = self
            .by_hand
            .matches
            .iter()
            .filter(|(made, lines)| made.period == pool.period && lines.len() == made.lines.len());
        let confirmed = confirmed.filter(|(_, lines)| pool.gap(lines).is_zero()).filter_map(|(made, lines)| {
            let first = pool.line(lines[0]);
            let ids: Vec<Text> = lines.iter().map(|at| pool.id(*at).clone()).collect();
            let finding = Finding {
                records: pool.records(lines),
                explanation: format!("{} are one payment.", ids.join(", ")),
                ..Finding::with_id(made.item?, &CONTROL, "possible_match", first.date, first.amount)
            };
            Some(settle(finding, format!("Confirmed by {}.", made.by)))
        });
        let mut findings: Vec<_> = self.open.par_iter().map(|exception| pool.finding(exception)).collect();
        findings.extend(corrected.chain(confirmed));
        findings
    }
}
