//! Why a request was refused.

use std::path::{Path, PathBuf};

use books::Problem;

const MOVED_HINT: &str = "give its address with --store, or bring it back with tieout move";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Everything that is wrong with the files.
    #[error("{}", .0.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))]
    Input(Vec<Problem>),
    /// The request breaks a rule. The text names it and says what to do.
    #[error("{0}")]
    Refused(String),
    /// Likewise, where a command or an option does it. The text also serves people who never see a terminal.
    #[error("{message}")]
    Hinted { message: String, hint: String },
    /// The person's role, or their part in the entry, does not allow it.
    #[error("{0}")]
    Forbidden(String),
    /// What the person saw is no longer what is there.
    #[error("{0} has changed since you saw it. Look at it again")]
    Stale(String),
    #[error("the audit trail is broken: {0}. It must be restored from a backup")]
    Broken(#[from] store::Break),
    #[error("a different file named {0} is there already")]
    Taken(String),
    #[error(transparent)]
    Store(#[from] store::Error),
    #[error("{}: {source}", path.display())]
    Io { path: PathBuf, source: std::io::Error },
}

impl Error {
    /// Whether the same request may work a little later.
    pub fn may_pass(&self) -> bool {
        matches!(self, Self::Store(store::Error::Database(_) | store::Error::Overtaken))
    }

    /// What to type next, for whoever is at a terminal.
    pub fn hint(&self) -> Option<&str> {
        match self {
            Self::Hinted { hint, .. } => Some(hint),
            Self::Input(problems) => problems.iter().find_map(|problem| problem.hint),
            Self::Broken(_) => Some("tieout restore"),
            Self::Store(store::Error::Moved(_)) => Some(MOVED_HINT),
            _ => None,
        }
    }

    pub fn io(path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |source| Self::Io { path: path.to_owned(), source }
    }
}

impl From<Vec<Problem>> for Error {
    fn from(problems: Vec<Problem>) -> Self {
        Self::Input(problems)
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self::Input(vec![problem])
    }
}

/// Returns a refusal with a formatted message.
macro_rules! refuse {
    (hint $hint:expr, $($message:tt)*) => {
        return Err($crate::Error::Hinted { message: format!($($message)*), hint: $hint.into() })
    };
    ($($message:tt)*) => {
        return Err($crate::Error::Refused(format!($($message)*)))
    };
}
pub(crate) use refuse;
