//! The part of the graph that only the books make, built in one pass over them.

use books::{Currency, Date, Money, day_number};
use rustc_hash::FxHashMap;

use super::documents::Documents;
use super::{Amounts, Edges, Hub, Kind, Link, Node, Rows};
use crate::coding::words::{vendor_key, words};
use crate::grouping::hash;
use crate::{Books, Context, Record};

/// How many of the parties that start with a word of a text are taken to be mentioned.
const NAMESAKES: usize = 3;

/// Nodes are found by the hashes of their names.
#[derive(Debug)]
pub(crate) struct Base {
    pub(super) rows: Rows,
    pub(super) hubs: Vec<Hub>,
    pub(super) edges: Edges,
    pub(super) amounts: Amounts,
    named: FxHashMap<u64, Node>,
    /// By `vendor_key`, so that every spelling of a name is one party.
    parties: FxHashMap<u64, Node>,
    documents: Documents,
    first_words: FxHashMap<u64, Vec<Node>>,
}

impl Base {
    pub(super) fn of(Context { books, period, .. }: Context) -> Self {
        let (hubs, edges, amounts, named, parties, documents, first_words) = Default::default();
        let base = Self { rows: Rows::of(books), hubs, edges, amounts, named, parties, documents, first_words };
        let mut builder =
            Builder { books, end: period.last_day(), base, links: Vec::new(), order_lines: FxHashMap::default() };
        builder.vendors();
        builder.orders();
        builder.bills();
        builder.payments();
        builder.ledger();
        builder.bank();
        builder.notes();
        let Builder { mut base, links, .. } = builder;
        base.amounts.0.sort_unstable();
        Self { edges: Edges::of(&links, base.count() as usize), ..base }
    }

    pub(super) fn count(&self) -> Node {
        self.rows.count() + self.hubs.len() as Node
    }

    pub(super) fn named(&self, kind: Kind, id: &str) -> Option<Node> {
        self.named.get(&hash((kind, id))).copied()
    }

    pub(super) fn party_called(&self, name: &str) -> Option<Node> {
        self.named(Kind::Vendor, name).or_else(|| self.parties.get(&hash(vendor_key(name))).copied())
    }

    /// The parties and documents that a free text seems to name.
    pub(super) fn mentioned(&self, text: &str) -> Vec<Node> {
        let parties = words(text)
            .filter_map(|word| self.first_words.get(&hash(word.as_str())))
            .flat_map(|it| it.iter().take(NAMESAKES));
        let ids = text.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
        parties.copied().chain(ids.filter(|id| id.len() > 3).flat_map(|id| self.documents.called(id))).collect()
    }
}

struct Builder<'a> {
    books: &'a Books,
    end: Date,
    base: Base,
    links: Vec<(Node, Node, Link)>,
    /// By order and line. With no line, the order's first.
    order_lines: FxHashMap<(&'a str, Option<u32>), Node>,
}

impl Builder<'_> {
    fn link(&mut self, from: Node, link: Link, to: impl Into<Option<Node>>) {
        self.links.extend(to.into().filter(|to| *to != from).map(|to| (from, to, link)));
    }

    fn add(&mut self, hub: Hub) -> Node {
        self.base.hubs.push(hub);
        self.base.count() - 1
    }

    /// The one hub of this kind and id. An empty id names none.
    fn hub(&mut self, kind: Kind, id: &str, text: &str) -> Option<Node> {
        self.base.named(kind, id).or_else(|| {
            let node = (!id.is_empty()).then(|| self.add(Hub::new(kind, id, text)))?;
            self.base.named.insert(hash((kind, id)), node);
            Some(node)
        })
    }

    fn account(&mut self, code: &str) -> Option<Node> {
        let known = self.base.named(Kind::Account, code);
        known.or_else(|| self.hub(Kind::Account, code, self.books.account(code).map_or("", |it| &it.name)))
    }

    /// The party of this name, or else of this vendor id. One that is new is made of `kind`.
    fn party(&mut self, kind: Kind, id: &str, name: &str) -> Option<Node> {
        let known = [id, name].into_iter().find_map(|key| self.base.named(Kind::Vendor, key));
        if known.is_some() || name.is_empty() {
            return known;
        }
        let key = vendor_key(name);
        let node = self.base.parties.get(&hash(&key)).copied().unwrap_or_else(|| {
            let node = self.add(Hub::new(kind, if id.is_empty() { name } else { id }, name));
            let first = key.split(' ').next().filter(|word| word.len() > 3);
            first.into_iter().for_each(|word| self.base.first_words.entry(hash(word)).or_default().push(node));
            self.base.parties.insert(hash(&key), node);
            node
        });
        self.base
            .named
            .extend([id, name].into_iter().filter(|key| !key.is_empty()).map(|key| (hash((Kind::Vendor, key)), node)));
        Some(node)
    }

    /// The node of a row with an amount, unless it is dated after the month.
    fn priced(&mut self, record: Record, date: Date, amount: Money) -> Option<Node> {
        let node = (date <= self.end).then(|| self.base.rows.node(record))?;
        self.base.amounts.0.push((Amounts::size(amount), day_number(date), node));
        let rate = self.books.rate_place(amount.currency(), date);
        self.link(node, Link::ConvertedAt, rate.map(|at| self.base.rows.node(Record::Rate(at as u32))));
        Some(node)
    }

    fn vendors(&mut self) {
        for (vendor, at) in self.books.vendors.iter().zip(0..) {
            let party = self.party(Kind::Vendor, &vendor.id, &vendor.name);
            self.link(self.base.rows.node(Record::Vendor(at)), Link::Party, party);
        }
    }

    fn orders(&mut self) {
        let (books, end) = (self.books, self.end);
        for (line, at) in books.orders.iter().zip(0..).filter(|(line, _)| line.date <= end) {
            let node = self.base.rows.node(Record::Order(at));
            self.order_lines.insert((&line.id, Some(line.line)), node);
            let first = *self.order_lines.entry((&line.id, None)).or_insert(node);
            let vendor = self.party(Kind::Vendor, &line.vendor_id, "");
            self.base.documents.add(Kind::Order, &line.id, vendor, first);
            self.link(node, Link::PartOf, first);
            self.link(node, Link::Party, vendor);
        }
        for (receipt, at) in books.receipts.iter().zip(0..).filter(|(receipt, _)| receipt.date <= end) {
            let order = self.order(&receipt.order, receipt.order_line);
            self.link(self.base.rows.node(Record::Receipt(at)), Link::Receives, order);
        }
    }

    /// The order's line of this number, or else its first.
    fn order(&self, id: &str, line: Option<u32>) -> Option<Node> {
        [line, None].into_iter().find_map(|line| self.order_lines.get(&(id, line)).copied())
    }

    fn bills(&mut self) {
        let mut bills = FxHashMap::default();
        for (line, at) in self.books.bills.iter().zip(0..) {
            let Some(node) = self.priced(Record::Bill(at), line.date, line.amount) else { continue };
            let vendor = self.party(Kind::Vendor, &line.vendor_id, &line.vendor);
            let hub = || self.add(Hub::new(Kind::Bill, &line.id, &line.number));
            let bill = *bills.entry((&line.id, &line.vendor_id, vendor)).or_insert_with(hub);
            [&line.id, &line.number]
                .into_iter()
                .for_each(|name| self.base.documents.add(Kind::Bill, name, vendor, bill));
            let ends = [
                (node, Link::PartOf, Some(bill)),
                (node, Link::Bills, self.order(&line.order, line.order_line)),
                (node, Link::PostedTo, self.account(&line.account)),
                (node, Link::Party, vendor),
                (bill, Link::EnteredBy, self.hub(Kind::Person, &line.entered_by, "")),
                (bill, Link::ApprovedBy, self.hub(Kind::Person, &line.approved_by, "")),
            ];
            ends.into_iter().for_each(|(from, link, to)| self.link(from, link, to));
        }
    }

    fn payments(&mut self) {
        let mut firsts = FxHashMap::default();
        for (payment, at) in self.books.payments.iter().zip(0..) {
            let Some(node) = self.priced(Record::Payment(at), payment.date, payment.amount) else { continue };
            let first = *firsts.entry((&payment.id, &payment.vendor_id)).or_insert(node);
            let vendor = self.party(Kind::Vendor, &payment.vendor_id, "");
            for name in [&payment.id, &payment.reference] {
                self.base.documents.add(Kind::Payment, name, vendor, first);
            }
            self.link(node, Link::PartOf, first);
            self.link(node, Link::Pays, self.base.documents.find(&[Kind::Bill], &payment.bill, vendor));
            self.link(node, Link::Party, vendor);
        }
    }

    fn ledger(&mut self) {
        let books = self.books;
        for lines in books.entries() {
            let first = &books.ledger[lines[0] as usize];
            let is_entry = lines.len() > 1 && first.date <= self.end;
            let entry = is_entry
                .then(|| self.add(Hub { date: Some(first.date), ..Hub::new(Kind::Entry, &first.entry, &first.memo) }));
            let kinds = match lines.iter().any(|at| books.is_cash(&books.ledger[*at as usize].account)) {
                true => [Kind::Payment, Kind::Bill, Kind::Order],
                false => [Kind::Bill, Kind::Payment, Kind::Order],
            };
            for (&at, line) in lines.iter().map(|at| (at, &books.ledger[*at as usize])) {
                let Some(node) = self.priced(Record::Ledger(at), line.date, line.amount) else { continue };
                let kind = if self.is_sale(line) { Kind::Customer } else { Kind::Vendor };
                let (account, party) = (self.account(&line.account), self.party(kind, "", &line.party));
                let ends = [
                    (Link::PartOf, entry),
                    (Link::PostedTo, account),
                    (Link::Party, party),
                    (Link::Records, self.base.documents.find(&kinds, &line.reference, party)),
                ];
                ends.into_iter().for_each(|(link, to)| self.link(node, link, to));
            }
        }
    }

    /// Whether a party that first appears on this line is a customer.
    fn is_sale(&self, line: &books::LedgerLine) -> bool {
        let books = self.books;
        books.is_cash(&line.account) && line.amount.is_positive()
            || books.settings.accounts.receivables.as_ref() == Some(&line.account)
            || books.account(&line.account).is_some_and(|it| it.class == Some(books::AccountClass::Income))
    }

    fn bank(&mut self) {
        let books = self.books;
        for account in &books.cash_accounts {
            let currency = if account.currency == Currency::UNSTATED { "" } else { account.currency.code() };
            let Some(hub) = self.hub(Kind::BankAccount, &account.code, currency) else { continue };
            let in_ledger = self.account(&account.code);
            self.link(hub, Link::PostedTo, in_ledger);
            for at in account.lines.clone() {
                let node = self.priced(Record::Bank(at as u32), books.bank[at].date, books.bank[at].amount);
                self.link(hub, Link::PartOf, node);
            }
        }
    }

    fn notes(&mut self) {
        let mut threads: FxHashMap<&str, Node> = FxHashMap::default();
        for (note, at) in self.books.notes.iter().zip(0..) {
            if note.date.is_some_and(|date| date > self.end) {
                continue;
            }
            let (node, author) = (self.base.rows.node(Record::Note(at)), self.hub(Kind::Person, &note.author, ""));
            self.link(node, Link::WrittenBy, author);
            self.link(node, Link::RepliesTo, threads.insert(&note.thread, node).filter(|_| !note.thread.is_empty()));
            self.base.mentioned(&note.text).into_iter().for_each(|other| self.link(node, Link::Mentions, other));
            for word in note.text.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric())) {
                self.link(node, Link::Mentions, self.base.named(Kind::Account, word));
            }
        }
    }
}
