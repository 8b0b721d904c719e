//! What a column can hold, and the headings that say so. The headings are data: see `headings.txt`.

use std::sync::LazyLock;

use books::{Currency, Part, Text};
use rustc_hash::FxHashMap;

use crate::{value, words};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Date,
    Money,
    Number,
    Text,
}

macro_rules! fields {
    ($($kind:ident: $($field:ident $name:literal),+;)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Field { $($($field),+),+ }

        impl Field {
            pub const ALL: &[Self] = &[$($(Self::$field),+),+];

            pub fn name(self) -> &'static str {
                match self { $($(Self::$field => $name),+),+ }
            }

            pub fn kind(self) -> Kind {
                match self { $($(Self::$field)|+ => Kind::$kind),+ }
            }
        }
    };
}

// A column goes to the first field that can use it.
fields! {
    Date: Date "date", OtherDate "other_date", ServiceStart "service_start", ServiceEnd "service_end";
    Money: Debit "debit", Credit "credit", Amount "amount", Balance "balance", Fee "fee", Foreign "foreign_amount",
        ForeignCredit "foreign_credit";
    Number: Quantity "quantity", UnitPrice "unit_price", Rate "rate", Line "line", OrderLine "order_line";
    Text: Side "side", Status "status", Currency "currency", Id "id", Entry "entry", Journal "journal",
        Account "account", Iban "iban", Card "card", Split "split", Type "type", Party "party", Reference "reference",
        Description "description", Memo "memo", Department "department", Entity "entity", Code "code", Name "name",
        TaxId "tax_id", BankAccount "bank_account", VendorId "vendor_id", Vendor "vendor", Order "order",
        Number "number", Bill "bill", Method "method", PayeeAccount "payee_account", EnteredBy "entered_by",
        ApprovedBy "approved_by";
}

impl Field {
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|field| field.name() == name)
    }
}

/// One thing that a heading can mean. The lower rank wins where two columns could hold the field.
#[derive(Clone, Copy)]
pub struct Meaning {
    pub field: Field,
    pub rank: usize,
    parts: u16,
    /// Only this part's files have such a heading.
    pub telltale: bool,
}

static MEANINGS: LazyLock<FxHashMap<Text, Vec<Meaning>>> = LazyLock::new(|| {
    let mut meanings = FxHashMap::<_, Vec<_>>::default();
    let mut rank = 0;
    for (key, headings) in words::entries(include_str!("headings.txt")) {
        let (field, parts) = key.split_once(' ').expect("headings.txt gives a field and its parts");
        let field = Field::named(field).expect("headings.txt names known fields");
        let listed =
            Part::ALL.into_iter().filter(|part| parts.split(' ').any(|name| name == "all" || name == part.name()));
        let parts = listed.map(|part| 1 << part as u16).sum();
        for heading in headings {
            rank += 1;
            let meaning = Meaning { field, rank, parts, telltale: heading.ends_with('!') };
            meanings.entry(words::fold(heading)).or_default().push(meaning);
        }
    }
    meanings
});

/// A heading, and what it can mean.
#[derive(Clone, Default)]
pub struct Heading {
    pub text: String,
    meanings: &'static [Meaning],
    /// The currency in a heading such as `Amount (EUR)`.
    pub currency: Option<Currency>,
}

impl Heading {
    /// Tries the heading whole, then without a currency, a remark in brackets or a number at its end.
    pub fn new(text: &str) -> Self {
        if text.len() > 80 {
            return Self { text: text.chars().take(80).collect(), ..Self::default() };
        }
        let currency = words::split(text).skip(1).find_map(value::currency);
        let known = |text: &str| MEANINGS.get(&words::fold(text));
        let is_idle = |word: &&str| {
            value::currency(word).is_some() || ["in", "en", "em", "euro", "euros"].contains(&&*word.to_lowercase())
        };
        let bare = |text: &str| {
            let mut words: Vec<_> = words::split(text).collect();
            let has_currency =
                currency.is_some() || text.contains(['€', '$', '£']) || text.to_lowercase().contains("euro");
            while has_currency && words.len() > 1 && words.last().is_some_and(is_idle) {
                words.pop();
                if known(&words.concat()).is_some() {
                    break;
                }
            }
            known(&words.concat())
        };
        let meanings = known(text).or_else(|| bare(text)).or_else(|| bare(text.split(['(', '[']).next()?));
        Self { text: text.into(), meanings: meanings.map_or(&[], Vec::as_slice), currency }
    }

    /// Whether an unknown heading starts or ends with a word that alone would mean this field.
    pub fn hints_at(&self, part: Part, field: Field) -> bool {
        let mut ends = words::split(&self.text).take(1).chain(words::split(&self.text).next_back());
        self.meanings(part).next().is_none()
            && ends.any(|word| word.len() > 3 && Self::new(word).rank(part, field).is_some())
    }

    pub fn is_known(&self) -> bool {
        !self.meanings.is_empty()
    }

    pub fn meanings(&self, part: Part) -> impl Iterator<Item = Meaning> {
        self.meanings.iter().copied().filter(move |meaning| meaning.parts >> part as u16 & 1 == 1)
    }

    pub fn rank(&self, part: Part, field: Field) -> Option<usize> {
        self.meanings(part).find(|meaning| meaning.field == field).map(|meaning| meaning.rank)
    }
}
