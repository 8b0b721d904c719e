//! Signing months off and reopening them, and what a signed month promises.

use books::{ItemId, Period};
use engine::Status;
use engine::signed::MonthState;

use super::Simulator;
use super::actions::Outcome;

/// A month as it was when it was signed.
pub struct Signed {
    ledger: (Vec<String>, Vec<String>),
    package: Vec<Vec<u8>>,
}

pub fn sign_off(it: &mut Simulator) -> Outcome {
    let period = it.period;
    (period == it.world.month && !it.signed.contains_key(&period)).then_some(())?;
    if it.signed.keys().any(|month| it.handles[0].decisions().sign_offs.state(*month) == MonthState::Suspended) {
        return reopen(it);
    }
    it.settle();
    let open: Vec<ItemId> = it.result().with_status(Status::Review).map(|item| item.finding.id).collect();
    it.company().reject("Bo", Some(period), &open, "").unwrap();
    let key = app::SigningKey::at(&it.world.folder.path(".signing.key")).unwrap();
    if let Err(refusal) = it.company().sign_off("Cy", period, "", &key) {
        assert!(refusal.to_string().contains("cannot be signed off yet"), "{refusal}");
        return None;
    }
    let signed = Signed { ledger: it.ledger_rows(period), package: it.package(period) };
    it.signed.insert(period, signed);
    audit(it)
}

/// Whatever has happened, the month's package accounts for every line, and running it again gives the same.
pub fn audit(it: &mut Simulator) -> Outcome {
    let (period, folder) = (it.period, tempfile::tempdir().unwrap());
    it.company().package(period).unwrap().write(folder.path()).unwrap();
    let verified = app::verify_package(folder.path()).unwrap();
    assert!(verified.same_version && verified.accounted.cash_lines.is_some());
    Some(Ok(()))
}

pub fn reopen(it: &mut Simulator) -> Outcome {
    let month = it.random.choice(it.signed.keys().copied().collect::<Vec<_>>())?;
    it.reopen(month);
    Some(Ok(()))
}

impl Simulator {
    pub fn reopen(&mut self, month: Period) {
        let later: Vec<_> = self.signed.split_off(&month).into_keys().collect();
        if let Some(first) = later.first() {
            assert_eq!(self.company().reopen("Ada", *first, "A late bill").unwrap(), later);
        }
    }

    /// A month whose rows changed is suspended. Until then it stays reconciled, and its package stays.
    pub fn check_signed(&mut self) {
        for month in self.signed.keys().copied().collect::<Vec<_>>() {
            let (then, now) = (&self.signed[&month].ledger, self.ledger_rows(month));
            // Tieout's own entries may arrive without changing the month, if they were due.
            let (is_changed, is_same) = (then.0 != now.0, *then == now);
            match self.company().decisions().sign_offs.state(month) {
                MonthState::Suspended => assert!(!is_same, "{month} is suspended for nothing"),
                MonthState::Signed => {
                    assert!(!is_changed, "{month} has changed and is still signed");
                    let list = self.company().result(month).unwrap().checklist();
                    let blockers: Vec<_> = list.steps.iter().flat_map(|step| &step.blockers).collect();
                    assert!(blockers.is_empty(), "{month} is signed, and has {blockers:?}");
                    assert!(self.package(month) == self.signed[&month].package, "the package of {month} has changed");
                }
                state => panic!("{month} was signed and is {state:?}"),
            }
        }
    }

    /// The month's rows and earlier ones: people's, then tieout's.
    fn ledger_rows(&self, month: Period) -> (Vec<String>, Vec<String>) {
        let rows = self.world.ledger.iter().filter(|line| line.date <= month.last_day());
        let rows = rows.map(|it| format!("{} {} {} {} {}", it.id, it.amount, it.entry, it.reference, it.memo));
        rows.partition(|row| !row.contains("TIEOUT"))
    }

    fn package(&mut self, month: Period) -> Vec<Vec<u8>> {
        self.company().package(month).unwrap().files.into_iter().map(|file| file.bytes).collect()
    }
}
