//! The one write path: load, decide, append, then act. Every interface goes through [`Company`].

mod approval;
mod coding;
mod company;
mod decide;
mod discuss;
mod draft;
mod error;
mod export;
mod folder;
mod init;
mod load;
mod matching;
mod models;
mod people;
mod reconcile;
mod remember;
mod site;
mod staged;
mod standing;
mod steps;
mod transfer;
mod upload;
mod verify;

pub use approval::Approve;
pub use coding::{Coded, code, history};
pub use company::{Company, Progress};
pub use decide::Decided;
pub use discuss::{MAX_ATTACHMENT_BYTES, MAX_COMMENT_CHARS};
pub use draft::Edit;
pub use error::Error;
pub use export::Export;
pub use folder::{File, read_folder};
pub use init::{Survey, init};
pub use models::{Inquired, Trace, Transcript};
pub use reconcile::{Reconciled, reconcile};
pub use remember::{Previewed, RulePreview};
pub use site::{Home, Site};
pub use staged::Staged;
pub use standing::{Figures, Standing, State};
pub use steps::Step;
pub use store::Secrets;
pub use transfer::Transferred;
pub use verify::Verified;

pub type Result<T> = std::result::Result<T, Error>;
