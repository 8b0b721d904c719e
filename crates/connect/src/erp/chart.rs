//! A system's accounts, by its own ids and by the codes that tieout uses.

use std::collections::HashMap;

use books::{AccountClass, Currency, Entry, EntryLine, Text};

use super::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Ordinary,
    Bank,
    Payables,
    Receivables,
    Tax,
    /// Only the system itself posts to it.
    Reserved,
}

#[derive(Clone, Debug)]
pub struct Account {
    pub id: Text,
    /// Its number or, where it has none, its name.
    pub code: Text,
    pub name: Text,
    pub class: Option<AccountClass>,
    pub kind: Kind,
    pub is_active: bool,
    pub currency: Currency,
}

pub struct Chart {
    pub currency: Currency,
    accounts: Vec<Account>,
    by_id: HashMap<Text, usize>,
    by_code: HashMap<Text, usize>,
}

impl Chart {
    pub(super) fn new(currency: Currency, mut accounts: Vec<Account>) -> Self {
        // An archived account's code can be given out again. The account in use keeps it.
        accounts.sort_by(|a, b| (!a.is_active, &a.id).cmp(&(!b.is_active, &b.id)));
        let (mut by_id, mut by_code) = (HashMap::new(), HashMap::new());
        for (at, account) in accounts.iter_mut().enumerate() {
            if account.code.is_empty() {
                account.code.clone_from(&account.name);
            }
            if by_code.contains_key(&account.code) {
                account.code = format!("{}#{}", account.code, account.id).into();
            }
            by_id.insert(account.id.clone(), at);
            by_code.insert(account.code.clone(), at);
        }
        Self { currency, accounts, by_id, by_code }
    }

    pub fn accounts(&self) -> &[Account] {
        &self.accounts
    }

    pub fn account(&self, code: &str) -> Option<&Account> {
        self.by_code.get(code).map(|at| &self.accounts[*at])
    }

    /// Why no system would take this entry as it stands.
    pub fn obstacle(&self, entry: &Entry) -> Option<String> {
        entry.lines.iter().find_map(|line| match self.account(&line.account) {
            None => Some(format!("account {} is not in the ERP's chart", line.account)),
            Some(account) if !account.is_active => Some(format!("account {} is inactive", line.account)),
            Some(account) if line.foreign.is_some() || account.currency != self.currency => {
                Some(format!("account {} is kept in another currency", line.account))
            }
            Some(_) => None,
        })
    }

    pub(super) fn code(&self, id: &str) -> Result<Text> {
        let unknown = || Error(format!("the ERP names an account (id `{id}`) that its chart does not list. Try again"));
        self.by_id.get(id).map(|at| self.accounts[*at].code.clone()).ok_or_else(unknown)
    }

    /// The lines that move something, each with its account.
    pub(super) fn lines<'a>(&'a self, entry: &'a Entry) -> impl Iterator<Item = (&'a Account, &'a EntryLine)> {
        let moving = entry.lines.iter().filter(|line| !line.amount.is_zero());
        moving.filter_map(|line| Some((self.account(&line.account)?, line)))
    }
}

impl Account {
    pub(super) fn lacks_party(&self, name: &str) -> String {
        let role = if self.kind == Kind::Payables { "vendor" } else { "customer" };
        let lack = if name.is_empty() { "the item names none".into() } else { format!("none is named {name}") };
        format!("a line on account {} needs a {role}, and {lack}", self.code)
    }
}
