//! Who is who: vendor records, ids and names that stand for the same supplier.

use std::collections::BTreeMap;

use books::{Period, Text, Vendor};
use rustc_hash::FxHashMap;

use crate::Books;
use crate::coding::words::vendor_key;
use crate::keyed::Keyed;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Supplier(u32);

impl Supplier {
    /// The row names nobody, or a name that several suppliers share.
    pub const UNKNOWN: Self = Self(0);

    pub fn known(self) -> Option<Self> {
        (self != Self::UNKNOWN).then_some(self)
    }
}

#[derive(Default)]
pub struct Suppliers<'a> {
    /// Each vendor's records in `Books::vendors`, oldest first, without those of later months' exports.
    pub records: BTreeMap<&'a str, Vec<u32>>,
    names: Vec<&'a str>,
    by_id: Keyed<&'a str, Supplier>,
    by_name: Keyed<&'a str, Supplier>,
    by_name_key: Keyed<Text, Supplier>,
}

impl<'a> Suppliers<'a> {
    /// Records with one tax id are one supplier. One with no tax id joins another of the same name or bank account.
    pub fn of(books: &'a Books, period: Period) -> Self {
        let mut suppliers = Self { names: vec!["an unnamed vendor"], ..Self::default() };
        for (at, vendor) in books.vendors.iter().enumerate() {
            let records = suppliers.records.entry(&vendor.id).or_default();
            if records.is_empty() || export_month(books, vendor).is_none_or(|month| month <= period) {
                records.push(at as u32);
            }
        }
        let latest = suppliers.records.values().filter_map(|records| Some(&books.vendors[*records.last()? as usize]));
        let mut vendors: Vec<_> = latest.map(|vendor| (number_key(&vendor.tax_id), vendor)).collect();
        vendors.sort_by_key(|(tax_id, _)| tax_id.is_none());
        let (mut by_tax_id, mut by_account) = (FxHashMap::default(), Keyed::default());
        for (tax_id, vendor) in vendors {
            let (name, account) = (name_key(&vendor.name), number_key(&vendor.bank_account));
            let same = match &tax_id {
                Some(tax_id) => by_tax_id.get(tax_id),
                None => suppliers.by_name_key.get(&name).or_else(|| by_account.get(account.as_ref()?)),
            };
            let supplier = same.and_then(|it| it.known()).unwrap_or_else(|| suppliers.create(&vendor.id, &vendor.name));
            by_tax_id.extend(tax_id.map(|tax_id| (tax_id, supplier)));
            account.into_iter().for_each(|account| claim(&mut by_account, account, supplier));
            suppliers.by_id.insert(&vendor.id, supplier);
            if !name.is_empty() {
                claim(&mut suppliers.by_name, &vendor.name, supplier);
                claim(&mut suppliers.by_name_key, name, supplier);
            }
        }
        suppliers
    }

    /// The supplier with this vendor id or, failing that, this name. It is made if it is new.
    pub fn add(&mut self, id: &'a str, name: &'a str) -> Supplier {
        let known = if id.is_empty() { self.by_name.get(&name).or(self.by_id.get(&name)) } else { self.by_id.get(&id) };
        if let Some(&supplier) = known {
            return supplier;
        }
        let key = name_key(name);
        let supplier = match self.by_name_key.get(&key) {
            Some(&supplier) if id.is_empty() || supplier != Supplier::UNKNOWN => supplier,
            _ if id.is_empty() && key.is_empty() => Supplier::UNKNOWN,
            _ => self.create(id, name),
        };
        if !id.is_empty() {
            self.by_id.insert(id, supplier);
        }
        if !key.is_empty() {
            self.by_name.entry(name).or_insert(supplier);
            self.by_name_key.entry(key).or_insert(supplier);
        }
        supplier
    }

    /// Likewise, without making one. A ledger's party may be a name or an id.
    pub fn find(&self, id: &str, name: &str) -> Supplier {
        let by_name =
            || self.by_name.get(&name).or(self.by_id.get(&name)).or_else(|| self.by_name_key.get(&name_key(name)));
        self.by_id.get(&id).or_else(by_name).copied().unwrap_or_default()
    }

    pub fn name(&self, supplier: Supplier) -> &'a str {
        self.names[supplier.0 as usize]
    }

    fn create(&mut self, id: &'a str, name: &'a str) -> Supplier {
        self.names.push(if name.is_empty() { id } else { name });
        Supplier(self.names.len() as u32 - 1)
    }
}

/// A key that two suppliers claim names neither.
fn claim<K: std::hash::Hash>(owners: &mut Keyed<K, Supplier>, key: K, supplier: Supplier) {
    let owner = owners.entry(key).or_insert(supplier);
    if *owner != supplier {
        *owner = Supplier::UNKNOWN;
    }
}

/// The month in the name of the file that a vendor record came from, as in `vendors/2026-03.csv`.
pub fn export_month(books: &Books, vendor: &Vendor) -> Option<Period> {
    let (path, _) = books.files.get(vendor.origin.file as usize)?;
    path.match_indices("20").find_map(|(at, _)| path.get(at..at + 7)?.parse().ok())
}

fn name_key(name: &str) -> Text {
    vendor_key(&name.replace('.', "")).split(' ').filter(|word| *word != "and").collect()
}

/// An account number without its spacing, or the leading zeros that a spreadsheet drops.
pub fn account_key(number: &str) -> Text {
    number.chars().filter(|c| c.is_alphanumeric()).skip_while(|c| *c == '0').map(|c| c.to_ascii_uppercase()).collect()
}

/// A tax id or account number that can identify someone: not `N/A`, `99-9999999` or the last four digits.
fn number_key(number: &str) -> Option<Text> {
    let key = account_key(number);
    let digits: Vec<char> = key.chars().filter(char::is_ascii_digit).collect();
    (digits.len() >= 5 && digits.iter().any(|digit| *digit != digits[0])).then_some(key)
}
