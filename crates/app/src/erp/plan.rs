//! What would be sent, and what holds the rest back.

use std::collections::{BTreeMap, BTreeSet};

use books::erp::{Document, Remote, Step};
use books::event::Event;
use books::{Date, Decimal, Entry, ItemId, LedgerLine, Marker, Money, Period, Text, sha256};
use connect::erp::{Erp, Found, Kind, Posting};
use engine::Due;
use serde::Serialize;

use crate::{Company, Result};

#[derive(Clone, Debug, Serialize)]
pub struct Plan {
    pub remote: Remote,
    pub entries: Vec<Planned>,
    /// Names exactly what would be sent, and to whom.
    pub digest: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Planned {
    pub marker: Marker,
    pub entry: Entry,
    pub party: Text,
    pub memo: String,
    pub document: Option<Document>,
    #[serde(flatten)]
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Action {
    Send,
    /// The system holds it, once and as approved.
    Posted {
        id: Text,
    },
    /// A person has to look before anything more is done.
    Held {
        reason: String,
    },
    /// The connection cannot carry it: a person keys it, with its marker.
    ByHand {
        reason: String,
    },
}

impl Planned {
    pub(super) fn posting(&self) -> Posting<'_> {
        Posting { marker: self.marker, entry: &self.entry, party: &self.party, memo: &self.memo }
    }

    /// Compares what the system holds under the marker with what was approved.
    pub(super) fn judge(&self, found: &[Found]) -> Option<Action> {
        let (Found { id, date, lines, flaw }, others) = found.split_first()?;
        let reason = match flaw {
            _ if !others.is_empty() => format!("{} records carry its marker. Remove all but one", found.len()),
            Some(flaw) => format!("record {id} carries its marker and {flaw}"),
            None if !self.entry.period.contains(*date) => format!("record {id} carries its marker and is dated {date}"),
            None if net(lines.iter().map(|it| (&it.0, it.1))) != self.net() => {
                format!("record {id} carries its marker, with other accounts or amounts than were approved")
            }
            None => return Some(Action::Posted { id: id.clone() }),
        };
        Some(Action::Held { reason })
    }

    fn net(&self) -> Net {
        net(self.entry.lines.iter().map(|line| (&line.account, line.amount)))
    }
}

/// What an entry does to each account.
type Net = BTreeMap<Text, Decimal>;

fn net<'a>(lines: impl Iterator<Item = (&'a Text, Money)>) -> Net {
    let mut net = Net::new();
    lines.for_each(|(account, amount)| *net.entry(account.clone()).or_default() += amount.decimal());
    net.retain(|_, amount| !amount.is_zero());
    net
}

/// The system's entries around the months in question.
#[derive(Default)]
struct Keyed {
    marked: BTreeMap<Marker, Vec<Found>>,
    unmarked: BTreeMap<(Period, Net), Text>,
    /// Bank lines that the close has not seen, by account and amount.
    new_cash: BTreeMap<(Text, Decimal), Vec<(Date, Text)>>,
}

impl Keyed {
    fn of(mut lines: Vec<LedgerLine>, known: &[LedgerLine]) -> Self {
        let (mut keyed, mut seen) = (Self::default(), BTreeMap::<_, usize>::new());
        let first = lines.iter().map(|line| line.date).min().unwrap_or(Date::MAX);
        for line in known.iter().filter(|line| line.date >= first && line.marker().is_none()) {
            *seen.entry((line.date, line.account.clone(), line.amount.decimal())).or_default() += 1;
        }
        lines.sort_by(|a, b| a.entry.cmp(&b.entry));
        for entry in lines.chunk_by(|a, b| a.entry == b.entry) {
            let (id, date) = (entry[0].entry.clone(), entry[0].date);
            if let Some(marker) = entry.iter().find_map(LedgerLine::marker) {
                let lines = entry.iter().map(|line| (line.account.clone(), line.amount)).collect();
                keyed.marked.entry(marker).or_default().push(Found { id, date, lines, flaw: None });
                continue;
            }
            for line in entry {
                let (account, amount) = (line.account.clone(), line.amount.decimal());
                match seen.get_mut(&(date, account.clone(), amount)).filter(|count| **count > 0) {
                    Some(count) => *count -= 1,
                    None => keyed.new_cash.entry((account, amount)).or_default().push((date, id.clone())),
                }
            }
            keyed.unmarked.insert((Period::of(date), net(entry.iter().map(|it| (&it.account, it.amount)))), id);
        }
        keyed
    }

    /// The close has judged the bank lines that it has seen, so only newer ones count, whatever their other side.
    fn look_alike(&self, planned: &Planned, erp: &dyn Erp) -> Option<&Text> {
        let is_bank = |code: &Text| erp.chart().account(code).is_some_and(|account| account.kind == Kind::Bank);
        match planned.net().into_iter().find(|(account, _)| is_bank(account)) {
            Some(cash) => self.new_cash.get(&cash)?.first().map(|(_, id)| id),
            None => self.unmarked.get(&(planned.entry.period, planned.net())),
        }
    }
}

impl Company {
    /// Works out what [`Company::post`] would do, and sends nothing. The items in `anyway` are not held back for a
    /// look-alike or an earlier export.
    pub fn plan_posting(&mut self, anyway: &[ItemId]) -> Result<Plan> {
        self.with_erp(|company, remote, erp| company.plan(remote, erp, anyway))
    }

    pub(super) fn plan(&mut self, remote: &Remote, erp: &dyn Erp, anyway: &[ItemId]) -> Result<Plan> {
        let due = self.due()?;
        let months: BTreeSet<_> = due.iter().flat_map(|due| [due.entry.period, due.entry.period.plus(1)]).collect();
        let lines = months.into_iter().map(|month| erp.keyed(month)).collect::<std::result::Result<Vec<_>, _>>()?;
        let keyed = Keyed::of(lines.concat(), &self.result(self.latest()?)?.context.books.ledger);
        let mut entries = Vec::new();
        for Due { marker, entry, party, memo } in due {
            let mut planned = Planned { marker, entry, party, memo, document: None, action: Action::Send };
            match erp
                .chart()
                .obstacle(&planned.entry)
                .map_or_else(|| erp.compose(planned.posting()), |it| Ok(Err(it)))?
            {
                Ok(document) => planned.document = Some(document),
                Err(reason) => planned.action = Action::ByHand { reason },
            }
            planned.action = self.action(&planned, erp, &keyed, anyway.contains(&marker.item))?;
            entries.push(planned);
        }
        let sent: Vec<_> = entries.iter().filter(|it| it.action == Action::Send).map(|it| &it.document).collect();
        let digest = sha256(&serde_json::to_vec(&(remote, sent)).expect("requests are JSON"))[..12].to_owned();
        Ok(Plan { remote: remote.clone(), entries, digest })
    }

    fn action(&self, planned: &Planned, erp: &dyn Erp, keyed: &Keyed, anyway: bool) -> Result<Action> {
        let (marker, history) = (planned.marker, self.postings(planned.marker));
        let found = match planned.document.as_ref().filter(|_| !history.is_empty()) {
            Some(document) => erp.find(planned.posting(), &document.kind)?,
            None => Vec::new(),
        };
        if let Some(action) = planned.judge(&found).or_else(|| planned.judge(keyed.marked.get(&marker)?)) {
            return Ok(action);
        }
        let holds = |event: &Event| matches!(event, Event::Exported { entries, .. } if entries.contains(&marker));
        let reason = match (history.last(), keyed.look_alike(planned, erp)) {
            (Some(Step::Posted { id, .. }), _) => {
                format!("it was posted as {id}, which is gone or voided. To post it anew, undo and approve the item")
            }
            (_, Some(id)) if !anyway => {
                format!("entry {id} looks like it, keyed by hand. If it is another, send this one anyway")
            }
            _ if planned.document.is_none() => return Ok(planned.action.clone()),
            _ if erp.is_locked(planned.entry.period) => format!("{} is locked in the ERP", planned.entry.period),
            _ if !anyway && self.log().iter().any(|it| holds(&it.event)) => {
                "it was exported in a file. If nobody will import that, send it anyway".into()
            }
            _ => return Ok(Action::Send),
        };
        Ok(Action::Held { reason })
    }
}
