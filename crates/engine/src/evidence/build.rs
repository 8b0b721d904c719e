//! Builds the graph in one pass over the books.

use books::{Currency, Date, Money, Text, day_number};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Amounts, Graph, Hub, Kind, Link, Node, Rows};
use crate::coding::words::{vendor_key, words};
use crate::{Analysis, Books, Context, Record};

/// How many rows of an item's amount, on each side of its date, are tied to it.
const SAME_AMOUNTS: usize = 3;
/// How many of the parties that start with a word of a text are taken to be mentioned.
const NAMESAKES: usize = 3;

pub(super) fn graph(Context { books, period, .. }: Context, analysis: &Analysis) -> Graph {
    let (hubs, named, parties, documents, first_words, edges, amounts) = Default::default();
    let (rows, end) = (Rows::of(books), period.last_day());
    let mut builder = Builder { books, end, rows, hubs, named, parties, documents, first_words, edges, amounts };
    builder.vendors();
    builder.orders();
    builder.bills();
    builder.payments();
    builder.ledger();
    builder.bank(analysis);
    builder.notes();
    builder.rules(analysis);
    builder.amounts.0.par_sort_unstable();
    let items = analysis.findings.iter().map(|finding| (finding.id, builder.item(finding))).collect();

    let Builder { rows, hubs, mut edges, amounts, .. } = builder;
    edges.par_sort_unstable();
    edges.dedup_by_key(|edge| (edge.0, edge.1));
    let mut starts = vec![0; rows.count() as usize + hubs.len() + 1];
    edges.iter().for_each(|edge| starts[edge.0 as usize + 1] += 1);
    (1..starts.len()).for_each(|node| starts[node] += starts[node - 1]);
    Graph { rows, hubs, starts, edges: edges.into_iter().map(|(_, to, link)| (to, link)).collect(), items, amounts }
}

struct Builder<'a> {
    books: &'a Books,
    end: Date,
    rows: Rows,
    hubs: Vec<Hub>,
    named: FxHashMap<(Kind, &'a str), Node>,
    /// By `vendor_key`, so that every spelling of a name is one party.
    parties: FxHashMap<Text, Node>,
    /// Orders, bills and payments by id, and order lines by their number too.
    documents: FxHashMap<(&'a str, Option<u32>), Node>,
    first_words: FxHashMap<Text, Vec<Node>>,
    edges: Vec<(Node, Node, Link)>,
    amounts: Amounts,
}

impl<'a> Builder<'a> {
    fn link(&mut self, from: Node, link: Link, to: impl Into<Option<Node>>) {
        if let Some(to) = to.into().filter(|to| *to != from) {
            self.edges.extend([(from, to, link), (to, from, link)]);
        }
    }

    fn add(&mut self, kind: Kind, id: &str, text: &str, date: Option<Date>, amount: Option<Money>) -> Node {
        self.hubs.push(Hub { kind, id: id.into(), text: text.into(), date, amount });
        self.rows.count() + self.hubs.len() as Node - 1
    }

    /// The one hub of this kind and id. An empty id names none.
    fn hub(&mut self, kind: Kind, id: &'a str, text: &str) -> Option<Node> {
        if !id.is_empty() && !self.named.contains_key(&(kind, id)) {
            let node = self.add(kind, id, text, None, None);
            self.named.insert((kind, id), node);
        }
        self.named.get(&(kind, id)).copied()
    }

    fn account(&mut self, code: &'a str) -> Option<Node> {
        let known = self.named.get(&(Kind::Account, code)).copied();
        known.or_else(|| self.hub(Kind::Account, code, self.books.account(code).map_or("", |it| &it.name)))
    }

    /// The party of this name, or else of this vendor id. One that is new is made of `kind`.
    fn party(&mut self, kind: Kind, id: &'a str, name: &'a str) -> Option<Node> {
        let known = [id, name].into_iter().find_map(|key| self.named.get(&(Kind::Vendor, key)).copied());
        if known.is_some() || name.is_empty() {
            return known;
        }
        let key = vendor_key(name);
        let node = self.parties.get(&key).copied().unwrap_or_else(|| {
            let node = self.add(kind, if id.is_empty() { name } else { id }, name, None, None);
            let first = key.split(' ').next().filter(|word| word.len() > 3);
            first.into_iter().for_each(|word| self.first_words.entry(word.into()).or_default().push(node));
            self.parties.insert(key, node);
            node
        });
        self.named.extend([id, name].into_iter().filter(|key| !key.is_empty()).map(|key| ((Kind::Vendor, key), node)));
        Some(node)
    }

    fn document(&self, id: &str, line: Option<u32>) -> Option<Node> {
        self.documents.get(&(id, line)).or_else(|| self.documents.get(&(id, None))).filter(|_| !id.is_empty()).copied()
    }

    /// The node of a row with an amount, unless it is dated after the month.
    fn priced(&mut self, record: Record, date: Date, amount: Money) -> Option<Node> {
        let node = (date <= self.end).then(|| self.rows.node(record))?;
        self.amounts.0.push((Amounts::size(amount), day_number(date), node));
        self.link(node, Link::ConvertedAt, self.rate(amount.currency(), date));
        Some(node)
    }

    fn rate(&self, currency: Currency, day: Date) -> Option<Node> {
        let rates = if currency == self.books.currency() { &[] } else { self.books.rates.as_slice() };
        let at = rates.partition_point(|rate| (rate.currency, rate.date) <= (currency, day)).checked_sub(1)?;
        (rates[at].currency == currency).then(|| self.rows.node(Record::Rate(at as u32)))
    }

    fn vendors(&mut self) {
        for (vendor, at) in self.books.vendors.iter().zip(0..) {
            let party = self.party(Kind::Vendor, &vendor.id, &vendor.name);
            self.link(self.rows.node(Record::Vendor(at)), Link::Party, party);
        }
    }

    fn orders(&mut self) {
        let (books, end) = (self.books, self.end);
        for (line, at) in books.orders.iter().zip(0..).filter(|(line, _)| line.date <= end) {
            let node = self.rows.node(Record::Order(at));
            self.documents.insert((&line.id, Some(line.line)), node);
            let first = *self.documents.entry((&line.id, None)).or_insert(node);
            let vendor = self.party(Kind::Vendor, &line.vendor_id, "");
            self.link(node, Link::PartOf, first);
            self.link(node, Link::Party, vendor);
        }
        for (receipt, at) in books.receipts.iter().zip(0..).filter(|(receipt, _)| receipt.date <= end) {
            let order = self.document(&receipt.order, receipt.order_line);
            self.link(self.rows.node(Record::Receipt(at)), Link::Receives, order);
        }
    }

    fn bills(&mut self) {
        for (line, at) in self.books.bills.iter().zip(0..) {
            let Some(node) = self.priced(Record::Bill(at), line.date, line.amount) else { continue };
            let Some(bill) = self.hub(Kind::Bill, &line.id, &line.number) else { continue };
            self.documents.insert((&line.id, None), bill);
            self.documents.entry((&line.number, None)).or_insert(bill);
            let ends = [
                (node, Link::PartOf, Some(bill)),
                (node, Link::Bills, self.document(&line.order, line.order_line)),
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
            let first = *self.documents.entry((&payment.id, None)).or_insert(node);
            self.documents.entry((&payment.reference, None)).or_insert(first);
            let vendor = self.party(Kind::Vendor, &payment.vendor_id, "");
            self.link(node, Link::PartOf, first);
            self.link(node, Link::Pays, self.named.get(&(Kind::Bill, payment.bill.as_str())).copied());
            self.link(node, Link::Party, vendor);
        }
    }

    fn ledger(&mut self) {
        let books = self.books;
        for lines in books.entries() {
            let first = &books.ledger[lines[0] as usize];
            let is_entry = lines.len() > 1 && first.date <= self.end;
            let entry = is_entry.then(|| self.add(Kind::Entry, &first.entry, &first.memo, Some(first.date), None));
            for (&at, line) in lines.iter().map(|at| (at, &books.ledger[*at as usize])) {
                let Some(node) = self.priced(Record::Ledger(at), line.date, line.amount) else { continue };
                let kind = if self.is_sale(line) { Kind::Customer } else { Kind::Vendor };
                let ends = [
                    (Link::PartOf, entry),
                    (Link::PostedTo, self.account(&line.account)),
                    (Link::Party, self.party(kind, "", &line.party)),
                    (Link::Records, self.document(&line.reference, None)),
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

    fn bank(&mut self, analysis: &Analysis) {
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
        for made in &analysis.bank.matches {
            let mut lines = made.records().map(|record| self.rows.node(record)).collect::<Vec<_>>().into_iter();
            let first = lines.next();
            lines.for_each(|line| self.link(line, Link::Matches, first));
        }
    }

    fn notes(&mut self) {
        let mut threads: FxHashMap<&str, Node> = FxHashMap::default();
        for (note, at) in self.books.notes.iter().zip(0..) {
            if note.date.is_some_and(|date| date > self.end) {
                continue;
            }
            let (node, author) = (self.rows.node(Record::Note(at)), self.hub(Kind::Person, &note.author, ""));
            self.link(node, Link::WrittenBy, author);
            self.link(node, Link::RepliesTo, threads.insert(&note.thread, node).filter(|_| !note.thread.is_empty()));
            self.mentions(node, &note.text);
            for word in note.text.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric())) {
                self.link(node, Link::Mentions, self.named.get(&(Kind::Account, word)).copied());
            }
        }
    }

    /// Ties a free text to the parties and documents that it seems to name.
    fn mentions(&mut self, node: Node, text: &str) {
        let parties =
            words(text).filter_map(|word| self.first_words.get(&word)).flat_map(|it| it.iter().take(NAMESAKES));
        let ids = text.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
        let documents = ids.filter(|id| id.len() > 3).filter_map(|id| self.document(id, None));
        let named: Vec<Node> = parties.copied().chain(documents).collect();
        named.into_iter().for_each(|other| self.link(node, Link::Mentions, other));
    }

    fn rules(&mut self, analysis: &'a Analysis) {
        for (coding, rule) in analysis.codings.iter().filter_map(|it| Some((it, it.rule.as_ref()?))) {
            let Some(node) = self.hub(Kind::Rule, &rule.id, &rule.text) else { continue };
            let (account, vendor) = (self.account(&rule.account), self.party(Kind::Vendor, "", &rule.scope.vendor));
            self.link(self.rows.node(Record::Bill(coding.place)), Link::CodedBy, node);
            self.link(node, Link::PostedTo, account);
            self.link(node, Link::Party, vendor);
        }
    }

    fn item(&mut self, finding: &crate::Finding) -> Node {
        let node = self.add(Kind::Item, finding.id.as_str(), finding.kind, Some(finding.date), Some(finding.amount));
        let candidates = finding.bank.iter().flat_map(|facts| &facts.candidates).map(|it| (Link::Candidate, &it.lines));
        for (link, records) in
            [(Link::AtFault, &finding.records), (Link::Supports, &finding.supporting)].into_iter().chain(candidates)
        {
            records.iter().for_each(|record| self.link(node, link, self.rows.node(*record)));
        }
        // A line that nothing matched has no ties but its words and its amount.
        if let Some(&record @ Record::Bank(at)) = finding.records.first() {
            let (line, from) = (&self.books.bank[at as usize], self.rows.node(record));
            self.mentions(from, &format!("{} {} {}", line.party, line.description, line.reference));
            let alike = self.amounts.of(line.amount);
            let place = alike.partition_point(|it| (it.1, it.2) < (day_number(line.date), from));
            let near = alike[place.saturating_sub(SAME_AMOUNTS)..alike.len().min(place + SAME_AMOUNTS + 1)].to_vec();
            near.into_iter().for_each(|(.., other)| self.link(from, Link::SameAmount, other));
        }
        node
    }
}
