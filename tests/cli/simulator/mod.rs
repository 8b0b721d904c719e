//! People and systems act at random on a generated company, and every result is checked.

mod actions;
mod checker;
mod signing;
mod world;

use std::collections::BTreeMap;

use app::Company;
use books::{LedgerLine, Period, Role};
use engine::Close;
use fastrand::Rng;
use serde_json::Value;

use crate::folder::{assert_same, seeds};
use actions::ACTIONS;
use checker::Checker;
use world::World;

const STEPS: usize = 60;

struct Simulator {
    random: Rng,
    world: World,
    checker: Checker,
    /// Two long-lived handles, as two servers would hold. Either may be behind the other.
    handles: [Company; 2],
    /// The month that this step works on.
    period: Period,
    /// Exports that may yet reach the ledger.
    outbox: Vec<Vec<LedgerLine>>,
    signed: BTreeMap<Period, signing::Signed>,
}

impl Simulator {
    fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        // Few scenarios make few items, so that many things happen to each.
        let one_in = |name: &str| if name.starts_with("bank") { 5 } else { 16 };
        let runs = |name: &&str| *name == "bank/fees" || random.u8(..one_in(name)) == 0;
        let only = demo::scenarios().filter(runs).map(String::from).collect();
        let world = World::new(demo::generate(&demo::Plan { only, history: 1, ..demo::Plan::new(seed) }));
        let handles = [(); 2].map(|()| Company::import(&world.folder.path(""), &|_| ()).unwrap());
        let (checker, outbox, signed) = Default::default();
        let mut simulator = Self { random, period: world.month, world, checker, handles, outbox, signed };
        simulator.close();
        if seed % 2 == 1 {
            let people = [("Ada", Some(Role::Admin)), ("Bo", Some(Role::Controller)), ("Cy", Some(Role::Cfo))];
            simulator.company().set_roles("Ada", &people).unwrap();
            simulator.checker.has_team = true;
        }
        simulator
    }

    fn company(&mut self) -> &mut Company {
        &mut self.handles[0]
    }

    fn result(&mut self) -> Close<'_> {
        self.handles[0].refresh().unwrap();
        self.handles[0].result(self.period).unwrap()
    }

    /// Takes in the folder as it is now, and closes the month.
    fn close(&mut self) {
        let (files, period) = (app::read_folder(&self.world.folder.path("")).unwrap(), self.period);
        self.company().take_in(&files).unwrap();
        self.company().close(period, &|_| ()).unwrap();
    }

    /// Does one random thing, and returns its name if it took effect.
    fn step(&mut self) -> Option<&'static str> {
        let log = self.log();
        self.handles.swap(0, self.random.usize(..2));
        let earlier = self.random.choice(self.world.company.plan.first.through(self.world.month).collect::<Vec<_>>());
        self.period = earlier.filter(|_| self.random.u8(..5) == 0).unwrap_or(self.world.month);
        let mut ticket = self.random.u32(..ACTIONS.iter().map(|action| action.1).sum::<u32>());
        let drawn = |weight| ticket.checked_sub(weight).map(|left| ticket = left).is_none();
        let (name, _, action) = ACTIONS[ACTIONS.iter().map(|action| action.1).position(drawn).unwrap()];
        println!("{}: {name}", self.period);
        let outcome = action(self);
        match &outcome {
            Some(Ok(())) => assert!(self.log().starts_with(&log), "the log was rewritten"),
            Some(Err(refusal @ (app::Error::Refused(_) | app::Error::Hinted { .. } | app::Error::Forbidden(_)))) => {
                assert!(self.log() == log, "half done: {refusal}")
            }
            Some(Err(error)) => panic!("{error}"),
            None => return None,
        }
        self.check();
        outcome?.inspect_err(|refusal| println!("  refused: {refusal}")).ok().map(|()| name)
    }

    fn log(&mut self) -> Vec<books::event::Event> {
        self.company().refresh().unwrap();
        self.company().log().iter().map(|logged| logged.event.clone()).collect()
    }

    fn check(&mut self) {
        for period in [self.period, self.world.month] {
            self.checker.result(&self.world, &self.handles[0].result(period).unwrap());
        }
        self.check_signed();
        if self.random.u8(..8) == 0 {
            let mut fresh = Company::open(&self.world.folder.path("")).unwrap();
            assert_same(&json(&self.result()), &json(&fresh.result(self.period).unwrap()));
        }
    }

    /// Finishes the last month, and has a new process confirm it.
    fn finish(&mut self) {
        self.period = self.world.month;
        self.reopen(self.world.company.plan.first);
        self.settle();
        checker::settled(&self.world, &self.handles[0].result(self.period).unwrap());
        assert_same(&json(&self.result()), &self.world.folder.close(&self.period.to_string()));
        self.world.folder.text("verify .");
    }
}

fn json(close: &Close) -> Value {
    serde_json::from_slice(&close.json()).unwrap()
}

#[test]
fn nothing_is_lost_or_booked_twice_whatever_people_do() {
    let mut done = BTreeMap::new();
    for seed in seeds(3) {
        println!("seed {seed}");
        let mut simulator = Simulator::new(seed);
        (0..STEPS).filter_map(|_| simulator.step()).for_each(|name| *done.entry(name).or_insert(0) += 1);
        simulator.finish();
    }
    println!("{done:?}");
    assert!(seeds(3).count() < 3 || done.len() * 2 > ACTIONS.len(), "few kinds of action took effect");
}
