//! What a person may do in one company. A stored format: add to it, and never change what is there.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Each role may do all that the ones before it may. Only `Cfo` counts as the CFO.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Reads everything and changes nothing.
    Viewer,
    /// Edits drafts, matches lines, answers coding questions, comments and assigns.
    Preparer,
    /// Approves, rejects, undoes, sets policy, signs off and reopens.
    Controller,
    Cfo,
    /// Gives people their roles.
    Admin,
}

impl Role {
    pub const ALL: [Self; 5] = [Self::Viewer, Self::Preparer, Self::Controller, Self::Cfo, Self::Admin];
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Viewer => "viewer",
            Self::Preparer => "preparer",
            Self::Controller => "controller",
            Self::Cfo => "CFO",
            Self::Admin => "admin",
        })
    }
}

impl FromStr for Role {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let role = Self::ALL.into_iter().find(|role| role.to_string().eq_ignore_ascii_case(text.trim()));
        role.ok_or_else(|| format!("`{text}` is not a role; choose viewer, preparer, controller, cfo or admin"))
    }
}
