//! People, their roles, and the checks that every person's action passes.

use books::event::Event;
use books::{Period, Role, Text};
use engine::{Decisions, Member};

use crate::error::refuse;
use crate::{Company, Error, Result};

const LONGEST_NAME: usize = 200;

impl Company {
    /// The company's people, by name. While there are none, any name may do anything.
    pub fn people(&self) -> Vec<Member> {
        self.decisions().team.members().cloned().collect()
    }

    /// Refuses unless `person` has `role` or a higher one, and gives their name as the log spells it. Every action that
    /// takes a person checks this itself; call it before reading (`Viewer`) and before importing, closing or exporting
    /// (`Preparer`) on someone's behalf.
    pub fn permit(&self, person: &str, role: Role) -> Result<Text> {
        let (team, name) = (&self.decisions().team, person_name(person)?);
        match team.member(&name) {
            None if !team.is_defined() => Ok(name),
            None => Err(Error::Forbidden(format!("{name} has no role in this company. An admin can give one"))),
            Some(member) if member.role < role => Err(Error::Forbidden(format!(
                "{}'s role is {}, and this takes {role} or above",
                member.name, member.role
            ))),
            Some(member) => Ok(member.name.clone()),
        }
    }

    /// Gives each person a role, or with `None` removes them: all or none. A company with people always has an admin.
    pub fn set_roles(&mut self, actor: &str, changes: &[(&str, Option<Role>)]) -> Result<()> {
        self.act(actor, |company| {
            company.permit(actor, Role::Admin)?;
            let (mut team, mut events) = (company.decisions().team.clone(), Vec::new());
            for (name, role) in changes {
                let member = team.member(name);
                let person = member.map_or_else(|| person_name(name), |member| Ok(member.name.clone()))?;
                let event = match *role {
                    None if member.is_none() => refuse!("{person} has no role in this company"),
                    None => Event::PersonRemoved { person },
                    Some(role) if member.is_some_and(|member| member.role == role) => continue,
                    Some(role) => Event::RoleGiven { person, role },
                };
                team.apply(&event);
                events.push(event);
            }
            if !events.is_empty() && team.members().all(|member| member.role != Role::Admin) {
                refuse!("a company with people needs an admin, and this would leave it without one");
            }
            Ok((events, ()))
        })
    }

    /// Refuses events that `person`'s role does not allow, or that would change a signed month.
    pub(crate) fn authorise(&self, person: &str, events: &[Event]) -> Result<()> {
        self.permit(person, events.iter().map(role_for).max().unwrap_or(Role::Preparer))?;
        let months = events.iter().filter_map(month_changed);
        months.min().map_or(Ok(()), |month| unlocked(self.decisions(), month))
    }
}

pub(crate) fn unlocked(decisions: &Decisions, month: Period) -> Result<()> {
    match decisions.sign_offs.months.range(month..).next() {
        Some((signed, _)) => {
            refuse!(hint "tieout reopen", "{month} is locked, since {signed} is signed off. Reopen it first, with a reason")
        }
        None => Ok(()),
    }
}

fn person_name(given: &str) -> Result<Text> {
    let name = given.trim();
    if name.is_empty() || name.eq_ignore_ascii_case(books::event::ENGINE) || name.contains(char::is_control) {
        refuse!("give a person's name; tieout prepares drafts and cannot decide on them");
    } else if name.chars().count() > LONGEST_NAME {
        refuse!("a name has at most {LONGEST_NAME} characters");
    }
    Ok(name.into())
}

/// Whatever is not known to be a preparer's work takes a controller.
fn role_for(event: &Event) -> Role {
    match event {
        Event::RoleGiven { .. } | Event::PersonRemoved { .. } => Role::Admin,
        Event::Edited { .. } | Event::Answered(_) | Event::Matched { item: None, .. } => Role::Preparer,
        Event::Unmatched { item: None, .. } | Event::Commented { .. } | Event::Attached { .. } => Role::Preparer,
        Event::Assigned { .. } | Event::StepAssigned { .. } => Role::Preparer,
        _ => Role::Controller,
    }
}

/// The earliest month whose result the event would change, where the event tells.
fn month_changed(event: &Event) -> Option<Period> {
    match event {
        Event::Approved { subject, .. } | Event::Rejected { subject, .. } | Event::Edited { subject, .. } => {
            Some(subject.period)
        }
        Event::Matched { period, .. } => Some(*period),
        Event::RuleMade(rule) => Some(rule.since),
        _ => None,
    }
}
