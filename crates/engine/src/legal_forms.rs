//! The words that give a company's legal form, and so are no part of its name.

#[rustfmt::skip]
pub const LEGAL_FORMS: [&str; 42] = [
    "AB", "AG", "APS", "AS", "BV", "BVBA", "CIE", "CO", "COMPANY", "CORP", "CORPORATION", "EIRL", "GBR", "GMBH", "INC",
    "INCORPORATED", "KG", "LDA", "LIMITED", "LLC", "LLP", "LP", "LTD", "LTDA", "LTEE", "NV", "OHG", "OY", "PC", "PLC",
    "PLLC", "PTE", "PTY", "SA", "SARL", "SAS", "SL", "SPA", "SRL", "UG", "ULC", "VOF",
];

/// Whether the word at `place` in a name leaves the name the same. Two letters in front are initials: `PC World`.
pub fn is_no_part_of_name(place: usize, word: &str) -> bool {
    let is_form = || LEGAL_FORMS.iter().any(|form| form.eq_ignore_ascii_case(word));
    word.eq_ignore_ascii_case("the") || (place > 0 || word.len() > 2) && is_form()
}
