//! The company's people, and who has been asked to do what.

use std::collections::BTreeMap;

use books::event::Event;
use books::{ItemId, Role, Text};
use rustc_hash::FxHashMap;
use serde::Serialize;

#[derive(Clone, Debug, Default)]
pub struct Team {
    /// By name in lower case.
    members: BTreeMap<String, Member>,
    pub assignees: FxHashMap<ItemId, Text>,
    /// By the key of a step of the checklist. An owner stays from month to month.
    pub owners: BTreeMap<Text, Text>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Member {
    pub name: Text,
    pub role: Role,
}

/// Case and spacing do not make a second person.
fn folded(name: &str) -> String {
    name.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

/// Whether `person` is one of `names`.
pub fn is_among(person: &str, names: &[Text]) -> bool {
    names.iter().any(|name| folded(name) == folded(person))
}

impl Team {
    /// Until people are defined, any name may do anything.
    pub fn is_defined(&self) -> bool {
        !self.members.is_empty()
    }

    pub fn members(&self) -> impl Iterator<Item = &Member> + Clone {
        self.members.values()
    }

    pub fn member(&self, name: &str) -> Option<&Member> {
        self.members.get(&folded(name))
    }

    /// Whether there is a CFO who could approve an entry and is not among its approvers.
    pub fn awaits_cfo(&self, prepared_by: &[Text], approved_by: &[Text]) -> bool {
        let mut cfos = self.members().filter(|it| it.role == Role::Cfo && !is_among(&it.name, prepared_by)).peekable();
        cfos.peek().is_some() && !cfos.any(|cfo| is_among(&cfo.name, approved_by))
    }

    pub fn apply(&mut self, event: &Event) {
        match event {
            Event::RoleGiven { person, role } => {
                self.members.insert(folded(person), Member { name: person.clone(), role: *role });
            }
            Event::PersonRemoved { person } => {
                self.members.remove(&folded(person));
                self.assignees.retain(|_, name| folded(name) != folded(person));
                self.owners.retain(|_, name| folded(name) != folded(person));
            }
            Event::Assigned { item, to: Some(to) } => _ = self.assignees.insert(*item, to.clone()),
            Event::Assigned { item, to: None } => _ = self.assignees.remove(item),
            Event::StepAssigned { step, to: Some(to) } => _ = self.owners.insert(step.clone(), to.clone()),
            Event::StepAssigned { step, to: None } => _ = self.owners.remove(step),
            _ => {}
        }
    }
}
