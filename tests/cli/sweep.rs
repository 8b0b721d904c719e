//! Generated companies, closed month by month and graded against keys that the engine never sees.

use crate::folder::{Folder, seeds};

/// `TIEOUT_SEEDS=500 cargo test sweep` tries more.
#[test]
fn no_seed_has_a_wrong_match_and_nearly_all_is_named() {
    let mut score = demo::Score::default();
    for seed in seeds(10) {
        let company = demo::generate(&demo::Plan { only: vec!["bank".into()], history: 2, ..demo::Plan::new(seed) });
        let folder = Folder::new();
        for period in company.plan.periods() {
            company.files_through(period).iter().for_each(|(path, bytes)| folder.write(path, bytes));
            demo::grade(&company, period, &folder.close(&period.to_string()), &mut score);
        }
    }
    score
        .misses
        .iter()
        .filter(|miss| miss.contains("bank/") || miss.contains("account"))
        .for_each(|miss| println!("{miss}"));
    println!("{score}");
    let bank = &score.bank;
    assert_eq!((bank.wrong_matches, bank.wrongly_cleared), (0, 0));
    assert!(bank.matched.share() >= 0.99 && bank.timing_items.share() >= 0.99 && bank.corrections_seen.share() >= 0.99);
    assert!(bank.exceptions_named.share() >= 0.97 && bank.entries_right.share() >= 0.97);
    assert!(bank.statements_tie.share() == 1.0 && bank.difference_right.share() >= 0.9);
    assert!(bank.needless_reviews * 100 <= bank.matches);
}
