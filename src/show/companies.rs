//! The table of where each company stands.

use app::{Standing, State};
use books::Period;

use super::{count, table};

pub fn companies(period: Period, standings: &[Standing]) -> String {
    let row = |Standing { company, state }: &Standing| {
        let figures = match state {
            State::Closed(it) => {
                [it.matches.to_string(), it.to_review.to_string(), format!("{} of {}", it.reconciled, it.accounts)]
            }
            _ => Default::default(),
        };
        let [matches, to_review, reconciled] = figures;
        [company.clone(), label(state), matches, to_review, reconciled]
    };
    let heading = ["Company", "State", "Matches", "To review", "Accounts at 0.00"].map(String::from);
    let rows = table("llrrr", [heading].into_iter().chain(standings.iter().map(row)));
    let stopped = standings.iter().filter(|it| matches!(it.state, State::Stopped { .. }));
    let reasons: String = stopped.map(|it| format!("\n{}: {}\n", it.company, state(&it.state))).collect();
    let closed = standings.iter().filter(|it| matches!(it.state, State::Closed(_))).count();
    format!("{period}: {closed} of {} closed\n\n{rows}{reasons}", count(standings.len(), "company"))
}

/// With the reason, if the company was stopped.
pub fn state(state: &State) -> String {
    if let State::Stopped { reason, .. } = state { reason.clone() } else { label(state) }
}

fn label(state: &State) -> String {
    match state {
        State::NotRun => "not run".into(),
        State::Running { step } => format!("at {}", step.name()),
        State::Stopped { step, .. } => format!("stopped at {}", step.name()),
        State::Closed(_) => "closed".into(),
    }
}
