//! `tieout people`, `comment` and `assign`

use std::path::PathBuf;

use books::Role;
use serde_json::json;

use super::decide::ids;
use super::{Folder, Person};
use crate::{Terminal, show};

/// List the company's people, give them roles, or remove them
#[derive(clap::Args)]
#[command(after_help = "Roles: viewer, preparer, controller, cfo, admin. The first person must be an admin.

Examples:
  tieout people books --set Ada=admin --set Bo=controller --as Ada
  tieout people books --remove Bo --as Ada")]
pub struct People {
    #[command(flatten)]
    folder: Folder,
    /// Give a person a role
    #[arg(long, value_name = "NAME=ROLE", value_parser = person_and_role, requires = "name")]
    set: Vec<(String, Role)>,
    /// Take a person's role away. What they decided stands
    #[arg(long, value_name = "NAME", requires = "name")]
    remove: Vec<String>,
    /// Who makes the change
    #[arg(long = "as", value_name = "NAME", env = "TIEOUT_AS")]
    name: Option<String>,
}

fn person_and_role(text: &str) -> Result<(String, Role), String> {
    let (person, role) = text.rsplit_once('=').ok_or("write a person and a role as Ada=controller")?;
    Ok((person.into(), role.parse()?))
}

impl People {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        let mut company = self.folder.open()?;
        let given = self.set.iter().map(|(person, role)| (person.as_str(), Some(*role)));
        let changes: Vec<_> = given.chain(self.remove.iter().map(|person| (person.as_str(), None))).collect();
        if let Some(actor) = self.name.filter(|_| !changes.is_empty()) {
            company.set_roles(&actor, &changes)?;
        }
        let people = company.people();
        terminal.print(&json!({ "people": people }), || match people.len() {
            0 => "Nobody is defined, so any name may decide. `tieout people --help` shows how to start.".to_owned(),
            _ => show::table("ll", people.iter().map(|it| [it.name.to_string(), it.role.to_string()])),
        })
    }
}

/// Comment on an item or attach a file to it, and show its history
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tieout comment books 7KQ2M9XD 'The bank confirms it' --attach letter.pdf --as Ada")]
pub struct Comment {
    #[command(flatten)]
    folder: Folder,
    item: String,
    #[arg(required_unless_present = "attach")]
    text: Option<String>,
    /// A file to keep with the item. It goes into the close package
    #[arg(long, value_name = "FILE")]
    attach: Option<PathBuf>,
    #[command(flatten)]
    person: Person,
}

impl Comment {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        let (mut company, item) = (self.folder.open()?, ids(&[self.item])?[0]);
        if let Some(file) = self.attach.as_deref().map(app::File::at).transpose()? {
            company.attach(&self.person.name, item, &file.path, &file.bytes)?;
        }
        if let Some(text) = &self.text {
            company.comment(&self.person.name, item, text)?;
        }
        let history: Vec<_> = company.history(item).collect();
        terminal.print(&json!({ "history": history }), || {
            show::table("lll", history.iter().map(|it| [it.at.clone(), it.actor.to_string(), it.event.to_string()]))
        })
    }
}

/// Ask a person to deal with items, or to own a step of the checklist
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tieout assign books 7KQ2M9XD --to Bo --as Ada
  tieout assign books --step payables --to Bo --as Ada")]
pub struct Assign {
    #[command(flatten)]
    folder: Folder,
    #[arg(value_name = "ITEM", required_unless_present = "step", conflicts_with = "step")]
    items: Vec<String>,
    /// A step, by the key that `tieout status` shows
    #[arg(long)]
    step: Option<String>,
    /// Who is to do it [default: nobody]
    #[arg(long, value_name = "NAME")]
    to: Option<String>,
    #[command(flatten)]
    person: Person,
}

impl Assign {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        let (mut company, to) = (self.folder.open()?, self.to.as_deref());
        match &self.step {
            Some(step) => company.assign_step(&self.person.name, step, to)?,
            None => company.assign(&self.person.name, &ids(&self.items)?, to)?,
        }
        terminal.print(&json!({ "assigned_to": to }), || format!("Assigned to {}.", to.unwrap_or("nobody")))
    }
}
