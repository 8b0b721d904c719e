//! The ways in which a vendor's bills come to their accounts.

use books::{Period, Text, format_text};

use super::notes::{self, Writer};
use super::{Biller, Bought, DEPARTMENTS};
use crate::chart::Gl;
use crate::world::{Cents, World};

const TRADES: [(Gl, &[&str]); 8] = [
    (Gl::Software, &["User licences", "Helpdesk plan", "Design suite"]),
    (Gl::Hosting, &["Server hours", "Backup space"]),
    (Gl::Utilities, &["Power supply", "Gas supply"]),
    (Gl::Telephone, &["Mobile plans", "Fibre line"]),
    (Gl::Cleaning, &["Window cleaning", "Bin collection"]),
    (Gl::Legal, &["Contract review", "Company filings"]),
    (Gl::Marketing, &["Search adverts", "Trade show stand", "Brochures"]),
    (Gl::Training, &["Safety course", "Forklift refresher"]),
];
const SHELVES: [(Gl, &[&str]); 3] = [
    (Gl::Office, &["Lever arch files", "Ink cartridges", "Labels"]),
    (Gl::Meals, &["Tea bags", "Biscuits", "Fruit basket"]),
    (Gl::SmallTools, &["Webcam", "Extension leads", "Cordless drill"]),
];

fn around(world: &mut World, usual: Cents) -> Cents {
    world.rng.i64(usual * 7 / 10..usual * 13 / 10)
}

/// A vendor with one trade and one usual amount.
fn routine(world: &mut World) -> (Gl, impl Fn(&mut World, Period) -> Bought + use<>) {
    let ((account, descriptions), usual) = (world.pick(&TRADES), world.rng.i64(20_000..180_000));
    (account, move |world: &mut World, _| {
        let amount = around(world, usual);
        Bought { is_service: true, ..Bought::new(world, descriptions, amount, account) }
    })
}

fn steady_with(world: &mut World, vendors: usize, slips: u8) {
    for _ in 0..world.many(vendors) {
        let (times, (_, buy)) = (world.rng.usize(1..=2), routine(world));
        Biller { slips, ..Biller::new(world) }.trade(world, times, buy);
    }
}

pub fn steady(world: &mut World) {
    steady_with(world, 12, 0);
}

/// Many bills were first posted wrongly, and put right in one of four ways.
pub fn corrected(world: &mut World) {
    steady_with(world, 3, 35);
}

pub fn by_department(world: &mut World) {
    Biller::new(world).trade(world, 3, |world, _| {
        let (department, amount) = (world.pick(&DEPARTMENTS), around(world, 150_000));
        let account = if department == DEPARTMENTS[0] { Gl::Research } else { Gl::Consulting };
        Bought { department, rule: Some(department.into()), ..Bought::new(world, &["Agency days"], amount, account) }
    });
}

pub fn by_words(world: &mut World) {
    Biller::new(world).trade(world, 4, |world, _| {
        let ((account, goods), amount) = (world.pick(&SHELVES), around(world, 9_000));
        let bought = Bought::new(world, goods, amount, account);
        let description = format_text!("{} x {}", world.rng.u8(1..12), bought.description);
        Bought { rule: Some(bought.description.clone()), description, ..bought }
    });
}

/// Tools are capitalised from a limit that a memo states in most companies. A second vendor has only ever sold cheap
/// ones, until its last bill.
pub fn capitalised(world: &mut World) {
    let limit = world.pick(&[200_000, 300_000, 500_000]);
    let tool = move |world: &mut World, amount| {
        let account = if amount >= limit { Gl::Equipment } else { Gl::SmallTools };
        Bought { edge: Some(limit), ..Bought::new(world, &["Machine tools", "Test gear"], amount, account) }
    };
    Biller::new(world).trade(world, 2, |world, _| {
        let amount = world.rng.i64(limit / 6..limit * 3 / 2);
        tool(world, amount)
    });
    Biller::new(world).trade(world, 1, |world, month| {
        let amount = around(world, if month == world.plan.last() { limit * 3 } else { limit / 12 });
        tool(world, amount)
    });
    if world.chance(70) {
        let wording = world.pick(&[
            "Tools and machines that cost {limit} or more each go to {to}; cheaper ones are a cost of the month.",
            "Reminder: our capitalisation limit is {limit}.",
            "Anything over {limit} an item is a fixed asset, so post it to {to} and not to {from}.",
        ]);
        let text = notes::fill(world, wording, "", Gl::SmallTools, Gl::Equipment, world.plan.first);
        let month = world.plan.first.plus(-(world.plan.history as i32));
        notes::memo(world, month, &text.replace("{limit}", &world.money(limit).to_string()));
    }
}

/// Small monthly charges, and now and then a large licence that is prepaid.
pub fn rare_large(world: &mut World) {
    Biller::new(world).trade(world, 2, |world, _| {
        let (usual, account) = if world.chance(8) { (900_000, Gl::Prepaid) } else { (40_000, Gl::Software) };
        let amount = around(world, usual);
        Bought { edge: Some(300_000), ..Bought::new(world, &["Analytics plan", "Analytics seats"], amount, account) }
    });
}

const MOVES: [&str; 5] = [
    "Starting {month}, {vendor} goes to {to} instead of {from}.",
    "{vendor}: these are development costs now. Use {to} for bills from {month} onwards, not {from}.",
    "We are moving {short} out of {from} and into {to}, effective 1 {month}.",
    "As of {month} please book everything from {vendor} under {to_name}.",
    "Stop putting {short} in {from}; it should be {to} from {month}.",
];

/// A vendor that an owner moves to another account from `month`. Gives what the owner writes.
fn moving_in(world: &mut World, month: Period) -> String {
    let (biller, (from, buy)) = (Biller::new(world), routine(world));
    biller.trade(world, 2, |world, now| match buy(world, now) {
        bought if now < month => bought,
        bought => Bought { account: Gl::Research, rule: Some("moved".into()), ..bought },
    });
    let wording = world.pick(&MOVES);
    notes::fill(world, wording, &biller.party.name, from, Gl::Research, month)
}

/// The move was some months ago, and history shows it.
pub fn moved(world: &mut World) {
    let month = world.plan.first.plus(-world.rng.i32(1..=6));
    let text = moving_in(world, month);
    notes::memo(world, month.plus(-1), &text);
}

/// The move starts in the second month to close, and only a message shows it.
pub fn moving(world: &mut World) {
    let text = moving_in(world, world.plan.first.plus(1));
    let day = world.day_in(world.plan.first, 20..=27);
    notes::thread(world, day, &[(Writer::Owner, &text), (Writer::Clerk, "Noted, thanks")]);
}

/// A clerk suggests another account, and the owner turns it down.
pub fn overruled(world: &mut World) {
    let (biller, (account, buy)) = (Biller::new(world), routine(world));
    biller.trade(world, 1, buy);
    let idea = world.pick(&["I think {vendor} belongs in {to}.", "Could we put {short} under {to} from now on?"]);
    let reply =
        world.pick(&["No, leave it where it is.", "Let's not. Keep using {from} &amp; we can look again at year end."]);
    let month = world.plan.first.plus(-1);
    let [idea, reply] = [idea, reply].map(|it| notes::fill(world, it, &biller.party.name, account, Gl::Travel, month));
    let day = world.early_day(month);
    notes::thread(world, day, &[(Writer::Clerk, &idea), (Writer::Owner, &reply)]);
}

/// Nothing on the bill decides between two accounts.
pub fn no_pattern(world: &mut World) {
    Biller::new(world).trade(world, 2, |world, _| {
        let (account, amount) = (world.pick(&[Gl::Consulting, Gl::Marketing]), around(world, 120_000));
        Bought { rule: None::<Text>, ..Bought::new(world, &["Work as agreed"], amount, account) }
    });
}

/// One new vendor a month, which then keeps billing.
pub fn newcomers(world: &mut World) {
    for month in world.rarely() {
        let (_, buy) = routine(world);
        Biller::new(world).trade_from(world, month, 1, buy);
    }
}
