//! The rule that history gives for a line, and the reasons to hold the line whatever the confidence.

use smallvec::SmallVec;

use super::ladder::{Band, Ladder};
use super::lines::{Key, Line};
use super::memory::{Cell, View};

const MIN_LINES: u32 = 3;
const MIN_AGREEMENT: f32 = 0.9;
/// An amount this many times a rule's largest is beyond it, and so is one this many times below its smallest.
pub const FAR_ABOVE: i64 = 3;
pub const FAR_BELOW: i64 = 10;
/// Where fewer first guesses than this were right, a rule for some of the vendor's lines must be unlikely by chance.
const MIN_FORM: f32 = 0.8;
const ERRATIC_CHANCE: f32 = 0.001;
/// A rule that is likelier than this to be luck is cited last.
const MAX_CHANCE: f32 = 0.01;

/// The keys that a person can read as a rule, most general first.
const READABLE: [Key; 8] = [
    Key::Vendor,
    Key::VendorEntity,
    Key::VendorUnit,
    Key::VendorWord,
    Key::VendorPhrase,
    Key::VendorUnitPhrase,
    Key::VendorAmount,
    Key::VendorUnitAmount,
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extent {
    Whole,
    /// The account changed on this day.
    Since(i32),
    /// Amounts from and up to these; an open end is one that no other account borders.
    Between(Option<i64>, Option<i64>),
}

#[derive(Clone, Copy, Debug)]
pub struct Citation {
    pub key: Key,
    /// For `Key::VendorWord`.
    pub word: u32,
    pub extent: Extent,
    pub account: u32,
    pub lines: u32,
    pub least: i64,
    pub most: i64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hold {
    NoRule,
    Conflicted,
    /// The most specific rule gives this account, and the weight of the evidence another.
    Contradicted(u32),
    /// The amount lies between the largest seen for one account and the smallest seen for another.
    Gap {
        lower: u32,
        up_to: i64,
        upper: u32,
        from: i64,
    },
    /// A large line of about this size went to another account.
    LargeException {
        account: u32,
        size: i64,
    },
    Far,
    /// The bill is dated before the account changed.
    Earlier,
}

/// The rules that cover a line.
pub struct Rules {
    /// Most general first, each with the chance that its lines agree by luck.
    all: SmallVec<[(Citation, f32); 10]>,
}

impl Rules {
    pub fn of(view: &View, line: &Line) -> Self {
        // Among the many ways to cut up a vendor with no pattern, some agree by luck.
        let most_chance = if erratic(view) { ERRATIC_CHANCE } else { 1.0 };
        Self {
            all: rules(view, line).map(|rule| (rule, chance(view, &rule))).filter(|it| it.1 <= most_chance).collect(),
        }
    }

    /// The most specific rule. A few neighbouring amounts often agree by luck, so such a band overrules nothing.
    pub fn winner(&self) -> Option<u32> {
        let sound = self.all.iter().rfind(|it| it.1 <= MAX_CHANCE || !matches!(it.0.extent, Extent::Between(..)));
        sound.or(self.all.last()).map(|(rule, _)| rule.account)
    }

    /// The plainest rule that gives `account`, and what stands in its way.
    pub fn cite(&self, view: &View, line: &Line, account: u32) -> (Option<Citation>, Option<Hold>) {
        let giving = self.all.iter().filter(|(rule, _)| rule.account == account);
        let (sound, lucky) = (giving.clone().filter(|it| it.1 <= MAX_CHANCE), giving.filter(|it| it.1 > MAX_CHANCE));
        let mut cited = sound.chain(lucky).map(|(rule, _)| (Some(*rule), beyond(view, line, rule)));
        let plainest = cited.next().unwrap_or_default();
        let (rule, hold) =
            if plainest.1.is_some() { cited.find(|(_, hold)| hold.is_none()).unwrap_or(plainest) } else { plainest };
        let exact = agreed(view.cell(Key::VendorAmount)).is_some_and(|(agreed, _)| agreed == account);
        // A threshold for the whole vendor is known better from all its lines than from one department's.
        let ladders = &view.ladders[..if splits_by_amount(view) { 1 } else { 2 }];
        let gap = ladders.iter().flatten().find_map(|ladder| gap(ladder, line.size)).filter(|_| !exact);
        let hold = gap.or(match self.winner() {
            Some(winner) if winner != account => Some(Hold::Contradicted(winner)),
            Some(_) => hold,
            None if view.cell(Key::Vendor).lines >= MIN_LINES => Some(Hold::Conflicted),
            None => Some(Hold::NoRule),
        });
        (rule, hold)
    }
}

/// Every rule that covers the line, most general first.
fn rules<'v>(view: &'v View, line: &'v Line) -> impl Iterator<Item = Citation> + 'v {
    let of_cell = |key: Key| {
        let ((account, extent), (_, word)) = (agreed(view.cell(key))?, view.numbers[key as usize]);
        let tally = view.cell(key).tally(account)?;
        Some(Citation { key, word, extent, account, lines: tally.lines, least: tally.least, most: tally.most })
    };
    let of_ladder = |(key, ladder): (Key, Option<&Ladder>)| {
        let (band, extent) = band_around(ladder?, line.size)?;
        let Band { account, least, most, lines } = band;
        Some(Citation { key, word: 0, extent, account, lines, least, most })
    };
    let (broad, exact) = READABLE.split_at(READABLE.len() - 2);
    let bands = [Key::Vendor, Key::VendorUnit].into_iter().zip(view.ladders).filter_map(of_ladder);
    let cells = move |keys: &'static [Key]| keys.iter().copied().filter_map(of_cell);
    cells(broad).chain(bands).chain(cells(exact))
}

/// The account that a cell's lines agree on: nine in ten of them, or all since a clean change.
fn agreed(cell: &Cell) -> Option<(u32, Extent)> {
    let (top, streak) = (cell.tallies.first()?, cell.streak);
    let latest = cell.tally(streak.account)?;
    let (before, strays) = (cell.lines - streak.lines, latest.lines - streak.lines);
    if streak.lines >= MIN_LINES && streak.since < streak.until && before >= MIN_LINES && strays * 10 <= before {
        Some((streak.account, Extent::Since(streak.since)))
    } else if latest.lines >= MIN_LINES && latest.lines as f32 >= MIN_AGREEMENT * cell.lines as f32 {
        Some((latest.account, Extent::Whole))
    } else {
        (top.lines >= MIN_LINES && cell.share(top) >= MIN_AGREEMENT).then_some((top.account, Extent::Whole))
    }
}

fn band_around(ladder: &Ladder, size: i64) -> Option<(Band, Extent)> {
    let band = match ladder.bands_beside(size) {
        (Some(below), Some(above)) => (below == above).then_some(below),
        (below, above) => below.or(above),
    }?;
    let bordered = |end: Option<&Band>, size| (end != Some(&band)).then_some(size);
    let extent = Extent::Between(bordered(ladder.bands.first(), band.least), bordered(ladder.bands.last(), band.most));
    // One amount is no band: it may have gone to the next account as well.
    (band.lines >= MIN_LINES && band.least < band.most && ladder.bands.len() > 1).then_some((band, extent))
}

/// Whether the vendor's small lines all went to one account and its large ones to another.
pub fn splits_by_amount(view: &View) -> bool {
    view.ladders[0].is_some_and(|ladder| matches!(ladder.bands[..], [lower, upper] if lower.most < upper.least))
}

/// The account that other vendors' lines with the description's words go to, where this vendor has had none.
pub fn described(view: &View) -> Option<u32> {
    let cell = view.cell(Key::Word);
    let top = cell.tallies.first().filter(|_| view.cell(Key::VendorWord).lines == 0)?;
    (top.lines >= MIN_LINES && top.lines as f32 >= MIN_AGREEMENT * cell.lines as f32).then_some(top.account)
}

/// Whether first guesses for the vendor have often been wrong.
pub fn erratic(view: &View) -> bool {
    view.guesses.lines >= MIN_LINES && view.guesses.share_right() < MIN_FORM
}

/// The chance that so many of the vendor's lines, taken at random, would all have the rule's account.
fn chance(view: &View, rule: &Citation) -> f32 {
    let vendor = view.cell(Key::Vendor);
    if rule.key == Key::Vendor && (splits_by_amount(view) || !matches!(rule.extent, Extent::Between(..))) {
        return 0.0;
    }
    let share = vendor.tally(rule.account).map_or(0.0, |tally| tally.lines as f32 / vendor.lines as f32);
    // A run of neighbouring amounts could have turned up at any of the places where the account changes.
    let places = view.ladders[0].filter(|_| matches!(rule.extent, Extent::Between(..))).map_or(1, |it| it.bands.len());
    (0..rule.lines.min(32)).fold(places as f32, |chance, _| chance * share).min(1.0)
}

/// A threshold is known only as the interval between the amounts seen on its two sides.
fn gap(ladder: &Ladder, size: i64) -> Option<Hold> {
    let (Some(lower), Some(upper)) = ladder.bands_beside(size) else { return None };
    let between = lower.most < size && size < upper.least;
    let explains = (lower.lines + upper.lines) as f32 >= MIN_AGREEMENT * ladder.lines as f32;
    let no_stray = lower.lines >= MIN_LINES || upper.least >= 2 * lower.most;
    let hold = Hold::Gap { lower: lower.account, up_to: lower.most, upper: upper.account, from: upper.least };
    (between && explains && no_stray).then_some(hold)
}

pub fn is_far(size: i64, least: i64, most: i64) -> bool {
    size > most * FAR_ABOVE || size * FAR_BELOW < least
}

/// Whether the line lies outside what the rule has seen.
fn beyond(view: &View, line: &Line, rule: &Citation) -> Option<Hold> {
    if is_far(line.size, rule.least, rule.most) {
        return Some(Hold::Far);
    }
    match rule.extent {
        Extent::Since(day) => (line.day < day).then_some(Hold::Earlier),
        Extent::Between(..) => None,
        Extent::Whole => large_exception(view, line, rule),
    }
}

/// A majority of small lines says nothing of a large one.
fn large_exception(view: &View, line: &Line, rule: &Citation) -> Option<Hold> {
    let others = || view.cell(rule.key).tallies.iter().filter(|tally| tally.account != rule.account);
    if let Some(larger) = others().find(|other| line.size > rule.most && other.most > rule.most) {
        return Some(Hold::LargeException { account: larger.account, size: larger.most });
    }
    let ladder = view.ladders[0]?;
    let (below, above) = ladder.around(line.size, 1);
    let nearest = below.iter().chain(above).min_by_key(|rung| (rung.size - line.size).abs())?;
    let large = nearest.size > ladder.median * FAR_ABOVE && others().any(|other| other.account == nearest.account);
    large.then_some(Hold::LargeException { account: nearest.account, size: nearest.size })
}
