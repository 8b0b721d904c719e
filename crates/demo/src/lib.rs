//! Made-up companies with planted faults, their answer key, and a grader. This crate never sees the engine.

mod bank;
mod chart;
mod coding;
mod company;
mod dialect;
mod files;
pub mod formats;
mod grade;
mod key;
mod names;
mod payables;
mod plan;
mod style;
mod world;

pub use company::{BankAccount, Company, Document};
pub use grade::{BankScore, CodingScore, PayablesScore, Ratio, Score, grade};
pub use key::{CodingKey, Fault, Key, Kind, Line, Planted, State, StatementKey, Story};
pub use plan::Plan;

use world::World;

/// Something that happens to a company, in every month that it applies to.
type Scenario = fn(&mut World);

/// Each scenario's name seeds its random numbers, so renaming one changes what it makes.
const SCENARIOS: &[(&str, Scenario)] = &[
    ("bank/history", bank::singles::history),
    ("bank/exact", bank::singles::exact),
    ("bank/shared_reference", bank::singles::shared_reference),
    ("bank/mangled_names", bank::singles::mangled_names),
    ("bank/nameless", bank::singles::nameless),
    ("bank/recurring", bank::singles::recurring),
    ("bank/equal_amounts", bank::singles::equal_amounts),
    ("bank/namesakes", bank::singles::namesakes),
    ("bank/twins", bank::singles::twins),
    ("bank/month_end", bank::singles::month_end),
    ("bank/cheques", bank::cheques::cheques),
    ("bank/opening_cheques", bank::cheques::opening_cheques),
    ("bank/voids", bank::cheques::voids),
    ("bank/decoy", bank::cheques::decoy),
    ("bank/deposit_batches", bank::groups::deposit_batches),
    ("bank/payment_runs", bank::groups::payment_runs),
    ("bank/several_invoices", bank::groups::several_invoices),
    ("bank/many_to_many", bank::groups::many_to_many),
    ("bank/payouts", bank::groups::payouts),
    ("bank/payroll", bank::groups::payroll),
    ("bank/transfers", bank::groups::transfers),
    ("bank/fees", bank::faults::fees),
    ("bank/interest", bank::faults::interest),
    ("bank/transposition", bank::faults::transposition),
    ("bank/wrong_sign", bank::faults::wrong_sign),
    ("bank/rounding", bank::faults::rounding),
    ("bank/amount_difference", bank::faults::amount_difference),
    ("bank/duplicate_entry", bank::faults::duplicate_entry),
    ("bank/returned_booked", bank::faults::returned_booked),
    ("bank/returned_unbooked", bank::faults::returned_unbooked),
    ("bank/unidentified", bank::faults::unidentified),
    ("bank/instructions", bank::faults::instructions),
    ("coding/people", coding::notes::people),
    ("coding/steady", coding::vendors::steady),
    ("coding/corrected", coding::vendors::corrected),
    ("coding/by_department", coding::vendors::by_department),
    ("coding/by_words", coding::vendors::by_words),
    ("coding/capitalised", coding::vendors::capitalised),
    ("coding/rare_large", coding::vendors::rare_large),
    ("coding/moved", coding::vendors::moved),
    ("coding/moving", coding::vendors::moving),
    ("coding/overruled", coding::vendors::overruled),
    ("coding/no_pattern", coding::vendors::no_pattern),
    ("coding/newcomers", coding::vendors::newcomers),
    ("bank/sales", bank::singles::sales),
    ("payables/routine", payables::matching::routine),
    ("payables/price_variance", payables::matching::price_variance),
    ("payables/quantity_variance", payables::matching::quantity_variance),
    ("payables/returns", payables::matching::returns),
    ("payables/missing_receipt", payables::matching::missing_receipt),
    ("payables/services", payables::matching::services),
    ("payables/unknown_order", payables::matching::unknown_order),
    ("payables/duplicates", payables::bills::duplicates),
    ("payables/look_alikes", payables::bills::look_alikes),
    ("payables/self_approval", payables::bills::self_approval),
    ("payables/paid_too_much", payables::payments::paid_too_much),
    ("payables/instalments", payables::payments::instalments),
    ("payables/without_bill", payables::payments::without_bill),
    ("payables/split", payables::payments::split),
    ("payables/bank_details", payables::payments::bank_details),
    ("payables/unposted", payables::payments::unposted),
    ("payables/currencies", payables::currencies::currencies),
    ("payables/received_not_billed", payables::month_end::received_not_billed),
    ("payables/regular_sellers", payables::month_end::regular_sellers),
    ("payables/posted_late", payables::month_end::posted_late),
    ("payables/manual_entry", payables::month_end::manual_entry),
];

/// The name of every scenario, for `Plan::only` and `Plan::without`.
pub fn scenarios() -> impl Iterator<Item = &'static str> {
    SCENARIOS.iter().map(|(name, _)| *name)
}

/// Makes the company that `plan` describes. The same plan always gives the same company.
pub fn generate(plan: &Plan) -> Company {
    let mut world = World::new(plan);
    for (name, scenario) in SCENARIOS.iter().filter(|(name, _)| plan.runs(name)) {
        world.begin(name);
        scenario(&mut world);
    }
    Company::from(world)
}
