//! The bounded search for lines that add up.

use books::Money;
use smallvec::SmallVec;

use super::pool::{At, Group, Pool};

/// The most lines that one search takes. Their 4,096 subsets hit a given sum by chance well under once in a hundred.
pub const MOST_LINES: usize = 12;
/// Enough ways to show that a search is ambiguous and to give a person a choice.
const MOST_WAYS: usize = 4;

/// The smallest sets of `lines` whose gaps add up to `target`. A set that merely extends another is left out.
pub fn reaching(pool: &Pool, lines: &[At], target: Money) -> Vec<Group> {
    let gaps: SmallVec<[i128; MOST_LINES]> = lines.iter().map(|at| pool.line(*at).gap().minor()).collect();
    let members =
        |mask: u32| lines.iter().enumerate().filter(|(bit, _)| mask >> bit & 1 == 1).map(|(_, at)| *at).collect();
    masks(&gaps, target.minor()).into_iter().map(members).collect()
}

fn masks(values: &[i128], target: i128) -> Vec<u32> {
    assert!(values.len() <= MOST_LINES, "the caller bounds the search");
    let (least, most) =
        values.iter().fold((0, 0), |(least, most), value| (least + value.min(&0), most + value.max(&0)));
    if !(least..=most).contains(&target) {
        return Vec::new();
    }
    // The sums of each half, which then meet in the middle.
    let (low, high) = values.split_at(values.len() / 2);
    let sums = |half: &[i128], sums: &mut [(i128, u32)]| {
        for mask in 1..sums.len() {
            sums[mask] = (sums[mask & (mask - 1)].0 + half[mask.trailing_zeros() as usize], mask as u32);
        }
    };
    let (mut found, mut room) = (Vec::new(), [(0, 0); 2 << (MOST_LINES / 2)]);
    let (lows, highs) = room[..(1 << low.len()) + (1 << high.len())].split_at_mut(1 << low.len());
    sums(low, lows);
    sums(high, highs);
    lows.sort_unstable();
    for &(sum, mask) in &*highs {
        let rest = lows[lows.partition_point(|it| it.0 < target - sum)..].iter().take_while(|it| it.0 == target - sum);
        found.extend(rest.map(|(_, other)| mask << low.len() | other).filter(|mask| *mask != 0));
    }
    found.sort_unstable_by_key(|mask| (mask.count_ones(), *mask));
    let mut smallest: Vec<u32> = Vec::new();
    for mask in found {
        if smallest.len() < MOST_WAYS && smallest.iter().all(|kept| kept & mask != *kept) {
            smallest.push(mask);
        }
    }
    smallest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_what_brute_force_finds() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let values: Vec<i128> = (0..rng.usize(1..9)).map(|_| rng.i128(-20..40)).collect();
            let target = rng.i128(1..60);
            let sum =
                |mask: u32| (0..values.len()).filter(|bit| mask >> bit & 1 == 1).map(|bit| values[bit]).sum::<i128>();
            let found = masks(&values, target);
            assert!(found.iter().all(|mask| sum(*mask) == target));
            assert_eq!(found.is_empty(), (1..1 << values.len()).all(|mask| sum(mask) != target));
        }
    }

    #[test]
    fn two_ways_are_both_reported_and_a_padded_way_is_not() {
        assert_eq!(masks(&[1, 4, 2, 3], 5), [0b0011, 0b1100]);
        assert_eq!(masks(&[5, 7, -7], 5), [0b001]);
    }
}
