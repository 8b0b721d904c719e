//! The accounting systems that tieout knows, their settings, and what the log records of them.

use std::fmt::{self, Display, Formatter};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::settings::DateOrder;
use crate::{Marker, Period, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum System {
    QuickBooks,
    Xero,
    NetSuite,
}

impl System {
    pub const ALL: [Self; 3] = [Self::QuickBooks, Self::Xero, Self::NetSuite];

    /// As it is typed in a command.
    pub fn key(self) -> &'static str {
        match self {
            Self::QuickBooks => "quickbooks",
            Self::Xero => "xero",
            Self::NetSuite => "netsuite",
        }
    }
}

impl Display for System {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::QuickBooks => "QuickBooks",
            Self::Xero => "Xero",
            Self::NetSuite => "NetSuite",
        })
    }
}

impl FromStr for System {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let system = Self::ALL.into_iter().find(|system| system.key().eq_ignore_ascii_case(text));
        system.ok_or_else(|| format!("`{text}` is not quickbooks, xero or netsuite"))
    }
}

/// `[erp]` in `tieout.toml`. Addresses and credentials belong to the connection, so that no file can redirect a token.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// How long one call may take.
    pub timeout_seconds: u16,
    /// The order of day and month in QuickBooks and NetSuite import files.
    pub dates: DateOrder,
    /// Xero's name for the rate of a line without tax, which differs by region.
    pub tax_rate: Text,
    /// The Xero tracking category that holds departments.
    pub tracking: Text,
    /// The subsidiary's full name, for NetSuite import files.
    pub subsidiary: Text,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            timeout_seconds: 60,
            dates: DateOrder::Mdy,
            tax_rate: "Tax Exempt".into(),
            tracking: "Department".into(),
            subsidiary: Text::default(),
        }
    }
}

/// One company in an accounting system.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remote {
    pub system: System,
    pub id: Text,
    pub name: Text,
}

/// The request that creates one entry.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Document {
    /// The system's name for the kind of record.
    pub kind: Text,
    pub body: String,
}

/// A stored format, like the events that hold it. It never holds a credential.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum Step {
    Connected {
        remote: Remote,
    },
    Disconnected,
    Pulled {
        from: Period,
        through: Period,
    },
    /// Written before each request. Until `until` the request may still be on its way, and nobody sends another.
    Sending {
        marker: Marker,
        key: Text,
        document: Document,
        until: jiff::Timestamp,
    },
    /// The system holds the entry as `id`. `doubt` says what reading it back did not confirm.
    Posted {
        marker: Marker,
        id: Text,
        doubt: Option<String>,
    },
    /// The system said that it did not take the request.
    Refused {
        marker: Marker,
        reason: String,
    },
}

impl Step {
    pub fn marker(&self) -> Option<Marker> {
        match self {
            Self::Sending { marker, .. } | Self::Posted { marker, .. } | Self::Refused { marker, .. } => Some(*marker),
            Self::Connected { .. } | Self::Disconnected | Self::Pulled { .. } => None,
        }
    }
}

impl Display for Step {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Connected { remote } => write!(f, "connected to {} in {}", remote.name, remote.system),
            Self::Disconnected => f.write_str("disconnected from the ERP"),
            Self::Pulled { from, through } => write!(f, "pulled {from} to {through} from the ERP"),
            Self::Sending { marker, document, .. } => write!(f, "began to send {marker} as {}", document.kind),
            Self::Posted { marker, id, doubt: None } => write!(f, "read {marker} back from the ERP as {id}"),
            Self::Posted { marker, id, doubt: Some(doubt) } => write!(f, "posted {marker} as {id}. {doubt}"),
            Self::Refused { marker, reason } => write!(f, "the ERP did not take {marker}: {reason}"),
        }
    }
}
