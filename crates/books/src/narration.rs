//! Events in words, for the audit trail.

use std::fmt::{self, Display, Formatter};

use crate::event::{Event, LineRef, Rule, Subject};

fn ids(lines: &[LineRef]) -> String {
    lines.iter().map(|line| line.id.as_str()).collect::<Vec<_>>().join(", ")
}

fn because(note: &str) -> String {
    if note.is_empty() { String::new() } else { format!(": {note}") }
}

impl Display for Subject {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(
            f,
            "{} ({} {} of {} in {})",
            self.item,
            self.control,
            self.kind.replace('_', " "),
            self.amount,
            self.period
        )
    }
}

impl Display for Rule {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self { number, kind, signature, cap, account, .. } = self;
        let direction = if signature.money_in { "into" } else { "out of" };
        let party = if signature.party.is_empty() { String::new() } else { format!(" with {}", signature.party) };
        let (cash, pattern, kind) = (&signature.cash_account, &signature.pattern, kind.replace('_', " "));
        write!(f, "rule {number}: {kind} \"{pattern}\"{party}, {direction} {cash}, up to {cap}, goes to {account}")
    }
}

impl Display for Event {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::FilesRead { files } => write!(f, "read {} files", files.len()),
            Self::FileAdded(file) => write!(f, "handed in {}", file.path),
            Self::FileRemoved { path } => write!(f, "removed {path}"),
            Self::Closed(it) => write!(f, "closed {}: {} matches, {} to review", it.period, it.matches, it.to_review),
            Self::Resolved { subject, reason, .. } => write!(f, "resolved {subject}{}", because(reason)),
            Self::Approved { subject, edited, note, .. } => {
                write!(f, "approved {subject}{}{}", if *edited { " with an edited entry" } else { "" }, because(note))
            }
            Self::Edited { subject, note, .. } => write!(f, "edited the entry of {subject}{}", because(note)),
            Self::Overridden { item, reason } => write!(f, "approved {item} with no second person{}", because(reason)),
            Self::Commented { item, text } => write!(f, "commented on {item}{}", because(text)),
            Self::Attached { item, name, .. } => write!(f, "attached {name} to {item}"),
            Self::Assigned { item, to } => write!(f, "assigned {item} to {}", to.as_deref().unwrap_or("nobody")),
            Self::StepAssigned { step, to } => write!(f, "assigned {step} to {}", to.as_deref().unwrap_or("nobody")),
            Self::RoleGiven { person, role } => write!(f, "gave {person} the role {role}"),
            Self::PersonRemoved { person } => write!(f, "removed {person}"),
            Self::SignedOff(it) => write!(f, "signed off {}{}", it.checkpoint.period, because(&it.note)),
            Self::SignOffSuspended(it) => write!(f, "suspended sign-off from {}; rows changed: {}", it.from, it.count),
            Self::SignOffRestored => f.write_str("restored sign-off: the files say again what was signed"),
            Self::Reopened { period, reason } => write!(f, "reopened {period}{}", because(reason)),
            Self::Rejected { subject, note } => write!(f, "rejected {subject}{}", because(note)),
            Self::Undone { item, note } => write!(f, "undid {item}{}", because(note)),
            Self::Matched { lines, .. } => write!(f, "matched {}", ids(lines)),
            Self::Unmatched { lines, .. } => write!(f, "parted {}", ids(lines)),
            Self::Erp(step) => step.fmt(f),
            Self::RuleMade(rule) => write!(f, "made {rule}"),
            Self::RuleRetired { rule } => write!(f, "retired rule {rule}"),
            Self::Answered(answer) => {
                let lines = answer.lines.iter().map(|it| format!("{}:{} {}", it.bill, it.line, it.account));
                let service = answer.service.map(|(first, last)| format!("service {first} to {last}"));
                write!(f, "answered: {}", lines.chain(service).collect::<Vec<_>>().join(", "))
            }
            Self::PolicyStated(ruling) => write!(f, "stated a coding rule for account {}", ruling.account),
            Self::PolicyWithdrawn { version } => write!(f, "withdrew version {version} of the coding policy"),
            Self::BillsCoded { lines } => write!(f, "coded {} bill lines", lines.len()),
            Self::Models(work) => work.fmt(f),
            Self::Exported { format, entries, .. } => write!(f, "exported {} entries as {format}", entries.len()),
        }
    }
}
