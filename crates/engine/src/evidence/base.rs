//! The part of the graph that only the books make, built in one pass over them.

use books::{Currency, Date, Money, day_number};
use rustc_hash::FxHashMap;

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
    /// Orders, bills and payments by id, and order lines by their number too.
    documents: FxHashMap<u64, Node>,
    first_words: FxHashMap<u64, Vec<Node>>,
}

impl Base {
    pub(super) fn of(Context { books, period, .. }: Context) -> Self {
        let (hubs, edges, amounts, named, parties, documents, first_words) = Default::default();
        let base = Self { rows: Rows::of(books), hubs, edges, amounts, named, parties, documents, first_words };
        let mut builder = Builder { books, end: period.last_day(), base, links: Vec::new() };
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

    fn document(&self, id: &str, line: Option<u32>) -> Option<Node> {
        let find = |line| self.documents.get(&document_key(id, line)).copied();
        (!id.is_empty()).then(|| line.and_then(|_| find(line)).or_else(|| find(None))).flatten()
    }

    /// The parties and documents that a free text seems to name.
    pub(super) fn mentioned(&self, text: &str) -> Vec<Node> {
        let parties = words(text)
            .filter_map(|word| self.first_words.get(&hash(word.as_str())))
            .flat_map(|it| it.iter().take(NAMESAKES));
        let ids = text.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
        parties.copied().chain(ids.filter(|id| id.len() > 3).filter_map(|id| self.document(id, None))).collect()
    }
}

fn document_key(id: &str, line: Option<u32>) -> u64 {
    hash((id, line))
}

struct Builder<'a> {
    books: &'a Books,
    end: Date,
    base: Base,
    links: Vec<(Node, Node, Link)>,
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

    /// The node that `id` names, which is `node` unless an earlier one has that name.
    fn claim(&mut self, id: &str, node: Node) -> Node {
        *self.base.documents.entry(document_key(id, None)).or_insert(node)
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
        self.link(node, Link::ConvertedAt, self.rate(amount.currency(), date));
        Some(node)
    }

    fn rate(&self, currency: Currency, day: Date) -> Option<Node> {
        let rates = if currency == self.books.currency() { &[] } else { self.books.rates.as_slice() };
        let at = rates.partition_point(|rate| (rate.currency, rate.date) <= (currency, day)).checked_sub(1)?;
        (rates[at].currency == currency).then(|| self.base.rows.node(Record::Rate(at as u32)))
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
            self.base.documents.insert(document_key(&line.id, Some(line.line)), node);
            let first = self.claim(&line.id, node);
            let vendor = self.party(Kind::Vendor, &line.vendor_id, "");
            self.link(node, Link::PartOf, first);
            self.link(node, Link::Party, vendor);
        }
        for (receipt, at) in books.receipts.iter().zip(0..).filter(|(receipt, _)| receipt.date <= end) {
            let order = self.base.document(&receipt.order, receipt.order_line);
            self.link(self.base.rows.node(Record::Receipt(at)), Link::Receives, order);
        }
    }

    fn bills(&mut self) {
        for (line, at) in self.books.bills.iter().zip(0..) {
            let Some(node) = self.priced(Record::Bill(at), line.date, line.amount) else { continue };
            let Some(bill) = self.hub(Kind::Bill, &line.id, &line.number) else { continue };
            self.base.documents.insert(document_key(&line.id, None), bill);
            self.claim(&line.number, bill);
            let ends = [
                (node, Link::PartOf, Some(bill)),
                (node, Link::Bills, self.base.document(&line.order, line.order_line)),
                (node, Link::PostedTo, self.account(&line.account)),
                (node, Link::Party, self.party(Kind::Vendor, &line.vendor_id, &line.vendor)),
                (bill, Link::EnteredBy, self.hub(Kind::Person, &line.entered_by, "")),
                (bill, Link::ApprovedBy, self.hub(Kind::Person, &line.approved_by, "")),
            ];
            ends.into_iter().for_each(|(from, link, to)| self.link(from, link, to));
        }
    }

    fn payments(&mut self) {
        for (payment, at) in self.books.payments.iter().zip(0..) {
            let Some(node) = self.priced(Record::Payment(at), payment.date, payment.amount) else { continue };
            let first = self.claim(&payment.id, node);
            self.claim(&payment.reference, first);
            let vendor = self.party(Kind::Vendor, &payment.vendor_id, "");
            self.link(node, Link::PartOf, first);
            self.link(node, Link::Pays, self.base.named(Kind::Bill, payment.bill.as_str()));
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
            for (&at, line) in lines.iter().map(|at| (at, &books.ledger[*at as usize])) {
                let Some(node) = self.priced(Record::Ledger(at), line.date, line.amount) else { continue };
                let kind = if self.is_sale(line) { Kind::Customer } else { Kind::Vendor };
                let ends = [
                    (Link::PartOf, entry),
                    (Link::PostedTo, self.account(&line.account)),
                    (Link::Party, self.party(kind, "", &line.party)),
                    (Link::Records, self.base.document(&line.reference, None)),
                ];
                ends.into_iter().for_each(|(link, to)| self.link(node, link, to));
            }
        }
    }

    /// Whether a party that first appears on this line is a customer.
    fn is_sale(&self, line: &books::LedgerLine) -> bool {
        let books = self.books;
        let is_cash = books.cash_accounts.iter().any(|account| account.code == line.account);
        is_cash && line.amount.is_positive()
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
