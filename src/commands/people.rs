//! `tieout people`, `grant`, `revoke`, `comment` and `assign`

use std::path::PathBuf;

use books::Role;
use serde_json::json;

use super::{Folder, Person, id, ids};
use crate::{Terminal, show};

/// List the company's people and their roles
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tieout people books")]
pub struct People {
    #[command(flatten)]
    folder: Folder,
}

impl People {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        list(&self.folder.open()?, terminal)
    }
}

fn list(company: &app::Company, terminal: &Terminal) -> app::Result<()> {
    let people = company.people();
    terminal.print(&json!({ "people": people }), || match people.len() {
        0 => "Nobody is defined, so any name may decide. `tieout grant --help` shows how to start.".to_owned(),
        _ => show::table("ll", people.iter().map(|it| [it.name.to_string(), it.role.to_string()])),
    })
}

/// Give people roles
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tieout grant books Ada=admin Bo=controller --as Ada")]
pub struct Grant {
    #[command(flatten)]
    folder: Folder,
    /// A role is viewer, preparer, controller, cfo or admin. The first person must be an admin
    #[arg(value_name = "NAME=ROLE", value_parser = person_and_role, required = true)]
    roles: Vec<(String, Role)>,
    #[command(flatten)]
    person: Person,
}

fn person_and_role(text: &str) -> Result<(String, Role), String> {
    let (person, role) = text.rsplit_once('=').ok_or("write a person and a role as Ada=controller")?;
    Ok((person.into(), role.parse()?))
}

impl Grant {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        let mut company = self.folder.open()?;
        let changes: Vec<_> = self.roles.iter().map(|(person, role)| (person.as_str(), Some(*role))).collect();
        company.set_roles(&self.person.name, &changes)?;
        list(&company, terminal)
    }
}

/// Take people's roles away. What they decided stands
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tieout revoke books Bo --as Ada")]
pub struct Revoke {
    #[command(flatten)]
    folder: Folder,
    /// People, as `tieout people` lists them
    #[arg(value_name = "NAME", required = true)]
    people: Vec<String>,
    #[command(flatten)]
    person: Person,
}

impl Revoke {
    pub fn run(self, terminal: &Terminal) -> app::Result<()> {
        let mut company = self.folder.open()?;
        let changes: Vec<_> = self.people.iter().map(|person| (person.as_str(), None)).collect();
        company.set_roles(&self.person.name, &changes)?;
        list(&company, terminal)
    }
}

/// Comment on an item or attach a file to it, and show its history
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tieout comment books 7KQ2M9XD 'The bank confirms it' --attach letter.pdf --as Ada")]
pub struct Comment {
    #[command(flatten)]
    folder: Folder,
    /// The item's id
    item: String,
    /// The comment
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
        let (mut company, item) = (self.folder.open()?, id(&self.item)?);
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
    /// Items, by the ids that `tieout inbox` shows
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
