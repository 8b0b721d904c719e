//! Joins an instruction that a note spreads over several paragraphs: the vendor in one, the account in another.

use super::Remark;

/// How many remarks may stand between a vendor and its account.
const REACH: usize = 3;
/// A heading or list item holds a name and at most this many other words.
const LABEL_WORDS: usize = 3;
const POINTS_BACK: [&str; 10] = ["it", "its", "they", "them", "their", "these", "those", "both", "vendor", "supplier"];
const POINTS_AHEAD: [&str; 4] = ["following", "below", "subject", "re"];

/// Takes the remarks of one note, in order.
pub fn join(remarks: Vec<Remark>) -> Vec<Remark> {
    let mut joined: Vec<Remark> = Vec::new();
    // The remarks that have named a vendor and no account for it, and one that has done the reverse.
    let (mut waiting, mut lead) = (Vec::<usize>::new(), None::<Remark>);
    for mut remark in remarks {
        let names_vendor = !remark.said.vendors.is_empty();
        if remark.is_heading() || waiting.last().is_some_and(|at| joined.len() - at > REACH) {
            waiting.clear();
        }
        if remark.said.limit.is_some() || names_vendor && !remark.said.to.is_empty() {
            (waiting, lead) = (Vec::new(), None);
        } else if let Some(lead) = lead.as_ref().filter(|_| names_vendor && remark.is_label()) {
            let item = std::mem::replace(&mut remark, lead.clone());
            remark.said.vendors.clone_from(&item.said.vendors);
            remark.extend(&item.passage.passage, item.said);
        } else if names_vendor {
            waiting.retain(|at| remark.is_label() && joined[*at].is_label() && !joined[*at].is_heading());
            waiting.push(joined.len());
            lead = None;
        } else if remark.said.names_account() {
            waiting.retain(|at| joined[*at].leads_on() || remark.says(&POINTS_BACK));
            waiting.iter().for_each(|at| joined[*at].extend(&remark.passage.passage, remark.said.clone()));
            lead = (waiting.is_empty() && remark.introduces()).then(|| remark.clone());
            waiting.retain(|at| joined[*at].said.to.is_empty());
        } else if remark.is_heading() || remark.introduces() && !remark.is_label() {
            lead = None;
        }
        joined.push(remark);
    }
    joined
}

impl Remark {
    fn is_heading(&self) -> bool {
        self.passage.passage.starts_with('#')
    }

    fn is_label(&self) -> bool {
        self.said.rest.len() <= LABEL_WORDS && !self.passage.passage.ends_with(['.', '!', '?'])
    }

    fn introduces(&self) -> bool {
        self.is_heading() || self.passage.passage.trim_end_matches('*').ends_with(':') || self.says(&POINTS_AHEAD)
    }

    /// Whether a reader would expect an account to follow.
    fn leads_on(&self) -> bool {
        let said = &self.said;
        self.is_label() || self.introduces() || said.changes || said.effective.is_some() || !said.away.is_empty()
    }
}
