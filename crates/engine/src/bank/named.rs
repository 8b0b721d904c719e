//! Whom a line names.

use smallvec::SmallVec;

/// A place in the directory.
pub type PartyId = u32;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Named {
    #[default]
    Nobody,
    Party(PartyId),
    /// The few parties that the text fits equally well.
    OneOf(Box<Parties>),
    /// Words that are in no name of the books; `firm` if they look like a company's.
    Stranger {
        firm: bool,
    },
    /// A batch of lines from different parties.
    Several,
}

pub type Parties = SmallVec<[PartyId; 4]>;

impl Named {
    #[inline]
    pub fn parties(&self) -> &[PartyId] {
        match self {
            Self::Party(party) => std::slice::from_ref(party),
            Self::OneOf(parties) => parties,
            _ => &[],
        }
    }

    pub fn shared_with(&self, other: &Self) -> Option<PartyId> {
        self.parties().iter().copied().find(|party| other.parties().contains(party))
    }
}
