//! The matching passes, strongest proof first. Each takes what it can prove and leaves the rest.

pub mod amounts;
pub mod by_hand;
pub mod corrections;
mod learning;
mod pairs;
mod sums;
pub mod units;
mod voids;

use super::pool::Pool;

/// For lines that lie close together in time.
pub const NEAR: &[fn(&mut Pool)] = &[
    pairs::by_reference,
    sums::by_reference,
    pairs::by_familiar_party,
    learning::learn_wording,
    pairs::by_party,
    amounts::lines_and_batches,
    sums::by_party,
    amounts::daily_batches,
    sums::within_a_day,
    amounts::daily_batches,
    amounts::parts_of_batches,
];

/// For what is left once the open items of earlier months have met their corrections.
pub const FAR: &[fn(&mut Pool)] =
    &[pairs::by_party_far_apart, amounts::far_apart, learning::learn_charges, sums::of_bank_charges, voids::any];

pub fn run(pool: &mut Pool, passes: &[fn(&mut Pool)]) {
    for pass in passes {
        pass(pool);
        pool.forget_settled();
    }
}
