//! What can happen to a company. An action gives `None` when there is nothing to do it to.

use app::{Approve, Edit};
use books::{ItemId, LedgerLine, Money, Text};
use engine::{Close, Item, Record, Status};

use super::{Simulator, signing};

pub type Outcome = Option<app::Result<()>>;
type Action = (&'static str, u32, fn(&mut Simulator) -> Outcome);

/// Each with its weight.
pub const ACTIONS: &[Action] = &[
    ("next month", 4, next_month),
    ("overlapping ledger", 2, |it| it.repeat(|it| it.world.overlap_ledger(&mut it.random))),
    ("overlapping statement", 3, |it| it.repeat(|it| it.world.overlap_bank(&mut it.random))),
    ("corrected export", 6, correct),
    ("keyed by hand", 5, key_by_hand),
    ("approve", 12, |it| approve(it, Approve::default())),
    ("approve edited", 5, approve_edited),
    ("remember", 4, |it| approve(it, Approve { remember: Some(Some(500.into())), ..Approve::default() })),
    ("retire a rule", 1, retire_rule),
    ("reject", 3, reject),
    ("undo", 7, undo),
    ("match", 5, match_lines),
    ("unmatch", 4, unmatch),
    ("export", 9, |it| Some(it.export().map(drop))),
    ("book an export", 9, book),
    ("sign off", 1, signing::sign_off),
    ("audit", 2, signing::audit),
    ("reopen", 3, signing::reopen),
];

const PEOPLE: [&str; 4] = ["Ada", " ada", "Bo", "Cy"];

impl Simulator {
    /// Something happens outside tieout, and the month is closed again.
    fn outside(&mut self, change: impl FnOnce(&mut Self)) -> Outcome {
        change(self);
        self.close();
        Some(Ok(()))
    }

    /// An export that says nothing new changes no item and no figure.
    fn repeat(&mut self, export: impl FnOnce(&mut Self)) -> Outcome {
        let standing = |close: Close| {
            let items =
                close.items.iter().map(|item| format!("{} {} {:?}", item.finding.id, item.finding.kind, item.status));
            items.chain(close.statements.iter().map(|statement| format!("{statement:?}"))).collect::<Vec<_>>()
        };
        self.close();
        let before = standing(self.result());
        let outcome = self.outside(export);
        assert_eq!(standing(self.result()), before);
        outcome
    }

    fn person(&mut self) -> &'static str {
        self.random.choice(PEOPLE).unwrap()
    }

    /// What `take` makes of some item that it accepts.
    fn pick<T>(&mut self, take: impl Fn(&Item) -> Option<T>) -> Option<T> {
        let taken: Vec<T> = self.result().items.iter().filter_map(take).collect();
        self.random.choice(taken)
    }

    fn open_item(&mut self) -> Option<ItemId> {
        self.pick(|item| matches!(item.status, Status::Review | Status::Rejected).then_some(item.finding.id))
    }

    fn open_line(&mut self) -> Option<Text> {
        let records = self.pick(|item| item.finding.bank.as_ref().map(|_| item.finding.records.clone()))?;
        let record = self.random.choice(records)?;
        Some(self.result().context.books.name(record))
    }

    fn any_line(&mut self) -> Option<Text> {
        let (rows, start) = (self.world.cash_rows(self.period.last_day()), self.world.company.plan.first.first_day());
        let rows: Vec<_> = rows.into_iter().filter(|(_, row)| row.1 >= start).map(|(id, _)| id).collect();
        if self.random.bool() { self.open_line() } else { self.random.choice(rows) }
    }

    /// Adds the item to the story that a failing test prints.
    fn tell(&mut self, id: ItemId) {
        let close = self.result();
        let item = close.view(close.item(id).unwrap());
        println!("  {id} {} {:?} {:?} {} {}", item.kind, item.status, item.records, item.amount, item.note);
    }

    fn approve(&mut self, person: &str, items: &[ItemId], how: &Approve) -> app::Result<()> {
        let period = self.period;
        println!("  {person} {:?}", how.edit);
        items.iter().for_each(|id| self.tell(*id));
        self.company().approve(person, Some(period), items, how)?;
        for id in items {
            let person = person.trim().to_lowercase();
            if let Some(Edit::Account(account)) = how.edit.as_ref().filter(|_| self.checker.has_team) {
                self.checker.edits.insert(*id, (person, account.clone()));
                self.checker.approvers.remove(id);
                continue;
            }
            self.checker.approvers.entry(*id).or_default().insert(person);
            let close = self.result();
            let is_lost = |item: &Item| item.status == Status::Review && item.approved_by.is_empty();
            let is_match = |item: &Item| item.finding.kind == "possible_match";
            let was_matched = close.context.decisions.hand_matches.iter().any(|made| made.item == Some(*id));
            assert!(
                was_matched || close.item(*id).is_none_or(|item| !is_lost(item) || is_match(item)),
                "the approval of {id} is lost"
            );
        }
        Ok(())
    }

    /// Exports, and says whether the file holds anything.
    fn export(&mut self) -> app::Result<bool> {
        let (file, currency) = (self.company().export(|_| Ok(()))?.file, self.world.company.currency);
        let line = |row: csv::StringRecord| {
            let amount = |at: usize| Money::exact(row[at].parse().unwrap_or_default(), currency).unwrap();
            let [entry, account, party, reference, memo, department] = [1, 3, 6, 7, 8, 9].map(|at| row[at].into());
            let (date, amount) = (row[2].parse().unwrap(), amount(4) - amount(5));
            LedgerLine { entry, date, account, amount, party, reference, memo, department, ..LedgerLine::default() }
        };
        let lines: Vec<_> = csv::Reader::from_reader(file.as_slice()).records().map(|row| line(row.unwrap())).collect();
        lines.iter().for_each(|line| println!("  {} {} {} {}", line.entry, line.date, line.account, line.amount));
        self.checker.export(&self.world, &self.handles[0].result(self.world.month).unwrap(), &lines);
        self.outbox.extend((!lines.is_empty()).then_some(lines));
        Ok(file.iter().filter(|byte| **byte == b'\n').count() > 1)
    }

    /// Approves and books until nothing at the bank is left to approve or to book.
    pub fn settle(&mut self) {
        const MOST_ROUNDS: usize = 12;
        for _ in 0..MOST_ROUNDS {
            println!("{}: settle", self.period);
            let is_open =
                |item: &&Item| matches!(item.status, Status::Review | Status::Rejected) && item.finding.bank.is_some();
            let close = self.result();
            let lacks_entry = |item: &Item| {
                let has_gap = item.gaps().iter().any(|(_, gap)| !gap.is_zero());
                item.entries.is_empty() && item.finding.kind != "possible_match" && has_gap
            };
            let open: Vec<_> = close.items.iter().filter(is_open).map(|it| (it.finding.id, lacks_entry(it))).collect();
            for (id, lacks_entry) in &open {
                let edit = lacks_entry.then(|| Edit::Account(self.other_account()));
                for person in ["Ada", "Bo", "Cy"] {
                    if self.result().item(*id).is_some_and(|item| is_open(&item)) {
                        let edit = edit.clone().filter(|_| person == "Ada");
                        match self.approve(person, &[*id], &Approve { edit, ..Approve::default() }) {
                            Ok(()) | Err(app::Error::Forbidden(_)) => {}
                            Err(error) => panic!("{error}"),
                        }
                    }
                }
            }
            if self.export().unwrap() {
                self.world.book(&self.outbox.pop().unwrap(), &mut self.random);
            } else if open.is_empty() {
                return;
            }
            self.close();
            self.check();
        }
        panic!("the month does not settle");
    }

    fn other_account(&mut self) -> Text {
        let company = &self.world.company;
        let codes = company.records.accounts.iter().map(|account| &account.code);
        let codes: Vec<_> = codes.filter(|code| company.bank_accounts.iter().all(|it| it.account != **code)).collect();
        self.random.choice(codes).unwrap().clone()
    }
}

fn next_month(it: &mut Simulator) -> Outcome {
    (it.world.month < it.world.company.plan.last()).then_some(())?;
    it.outside(|it| {
        it.world.next_month();
        it.period = it.world.month;
    })
}

fn correct(it: &mut Simulator) -> Outcome {
    let decided = it.pick(|item| item.finding.records.last().filter(|_| item.is_accepted()).copied());
    let id = match decided.filter(|record| matches!(record, Record::Ledger(_)) && it.random.bool()) {
        Some(record) => it.result().context.books.name(record),
        None => it.any_line()?,
    };
    println!("  {id}");
    it.outside(|it| it.world.correct(&id, &mut it.random))
}

fn key_by_hand(it: &mut Simulator) -> Outcome {
    let (entry, record) = it.pick(|item| {
        item.finding.bank.as_ref()?;
        Some((item.entries.first()?.clone(), *item.finding.records.first()?))
    })?;
    let row = it.result().context.books.row(record).text;
    let memo = if it.random.bool() && !row.contains("TIEOUT") { row } else { "Correction".into() };
    println!("  {} {memo}", entry.lines[0].amount);
    it.outside(|it| it.world.key_by_hand(&entry.lines, &memo))
}

fn approve(it: &mut Simulator, how: Approve) -> Outcome {
    let count = if how.edit.is_none() && how.remember.is_none() { it.random.usize(1..5) } else { 1 };
    let items = (0..count).map(|_| it.open_item()).collect::<Option<Vec<_>>>()?;
    let person = it.person();
    Some(it.approve(person, &items, &how))
}

fn approve_edited(it: &mut Simulator) -> Outcome {
    let edit = Some(Edit::Account(it.other_account()));
    approve(it, Approve { edit, ..Approve::default() })
}

fn retire_rule(it: &mut Simulator) -> Outcome {
    let rules: Vec<u32> = it.result().context.decisions.rules.keys().copied().collect();
    let (rule, person) = (it.random.choice(rules)?, it.person());
    Some(it.company().retire_rule(person, rule))
}

fn reject(it: &mut Simulator) -> Outcome {
    let (id, person, period) = (it.open_item()?, it.person(), it.period);
    it.tell(id);
    let is_match = it.result().item(id)?.finding.kind == "possible_match";
    Some(it.company().reject(person, Some(period), &[id], "").map(|_| {
        assert!(is_match || it.result().item(id).unwrap().status == Status::Rejected, "the rejection is lost");
    }))
}

fn undo(it: &mut Simulator) -> Outcome {
    let (id, person, period) = (it.pick(|item| item.is_accepted().then_some(item.finding.id))?, it.person(), it.period);
    it.tell(id);
    Some(it.company().undo(person, Some(period), &[id], "").map(|_| {
        it.checker.approvers.remove(&id);
    }))
}

fn match_lines(it: &mut Simulator) -> Outcome {
    let (ids, person, period) = ([it.open_line()?, it.open_line()?], it.person(), it.period);
    println!("  {ids:?}");
    Some(it.company().match_lines(person, Some(period), &ids).map(drop))
}

fn unmatch(it: &mut Simulator) -> Outcome {
    let (id, person, period) = (it.any_line()?, it.person(), it.period);
    println!("  {id}");
    Some(it.company().unmatch(person, Some(period), &id).map(drop))
}

/// Mostly the last export, and at times one that has lain about.
fn book(it: &mut Simulator) -> Outcome {
    let last = it.outbox.len().checked_sub(1)?;
    let lines = it.outbox.remove(if it.random.u8(..4) == 0 { it.random.usize(..=last) } else { last });
    println!("  {:?}", lines.iter().map(|line| &line.entry).collect::<std::collections::BTreeSet<_>>());
    it.outside(|it| it.world.book(&lines, &mut it.random))
}
