//! Which column holds which field: by the stated layout, then by heading, then by content.

use books::{Part, Problem};

use super::header;
use super::headings::{Field, Heading, Kind};
use super::rows::Split;
use crate::job::Job;
use crate::summary;
use crate::value::{self, date, number};
use crate::words;

pub struct Columns {
    pub headings: Vec<Heading>,
    places: [Option<usize>; Field::ALL.len()],
    /// The further columns that make up a statement line's description.
    pub more_text: Vec<usize>,
}

/// Rows from all over a table, from which its columns and customs are learned.
pub struct Sample<'a> {
    pub rows: Vec<Split<'a>>,
}

impl<'a> Sample<'a> {
    pub fn width(&self) -> usize {
        self.rows.iter().map(Split::len).max().unwrap_or(0).min(1024)
    }

    pub fn cells(&self, column: usize) -> impl Iterator<Item = &'a str> {
        self.rows.iter().map(move |row| row.get(column).copied().unwrap_or_default())
    }

    pub fn values(&self, column: usize) -> impl Iterator<Item = &'a str> {
        self.cells(column).filter(|cell| !super::cells::is_nothing(cell))
    }

    /// Whether the column has values, and more than half of them pass.
    pub fn mostly(&self, column: usize, test: impl Fn(&str) -> bool) -> bool {
        let (passed, all) = self
            .values(column)
            .take(200)
            .fold((0, 0), |(passed, all), cell| (passed + usize::from(test(cell)), all + 1));
        passed * 2 > all
    }

    fn suits(&self, column: usize, field: Field) -> bool {
        let mut values = self.values(column);
        match (field, field.kind()) {
            (_, Kind::Date) => values.any(|cell| date::written(cell).or(date::bare(cell)).is_some()),
            (_, Kind::Money | Kind::Number) => values.any(|cell| number::rough(cell).is_some()),
            (Field::Side, _) => self.mostly(column, |cell| super::sides::flag(cell).is_some()),
            (Field::Currency, _) => self.mostly(column, |cell| cell.parse::<books::Currency>().is_ok()),
            _ => values.next().is_some(),
        }
    }
}

impl Columns {
    pub fn choose(part: Part, headings: Vec<Heading>, sample: &Sample, job: &Job) -> Result<Self, Problem> {
        let mut columns = Self { headings, places: [None; Field::ALL.len()], more_text: Vec::new() };
        columns.take_stated(sample, job)?;
        let amounts = [Field::Amount, Field::Debit, Field::Credit];
        let amounts_are_stated = amounts.iter().any(|field| columns.has(*field));
        let is_stated = |field: &Field| {
            job.request.layout.columns.contains_key(field.name()) || amounts_are_stated && amounts.contains(field)
        };
        let open = Field::ALL.iter().copied().filter(|field| !is_stated(field));
        for field in open.clone() {
            let best = columns.candidates(part, field).into_iter().find(|column| sample.suits(*column, field));
            columns.set(field, best);
        }
        for field in open {
            if columns.keeps_unsuited(part, field) {
                columns.set(field, columns.candidates(part, field).first().copied());
            }
        }
        if columns.has(Field::Amount) {
            let has_both_sides = columns.has(Field::Debit) && columns.has(Field::Credit);
            let dropped: &[_] = if has_both_sides { &[Field::Amount] } else { &[Field::Debit, Field::Credit] };
            dropped.iter().for_each(|field| columns.set(*field, None));
        }
        if part == Part::Bank && !is_stated(&Field::Description) {
            columns.gather_description(sample);
        }
        Ok(columns)
    }

    fn take_stated(&mut self, sample: &Sample, job: &Job) -> Result<(), Problem> {
        let width = sample.width().max(self.headings.len());
        for (name, heading) in job.request.layout.columns.iter().filter(|(_, heading)| !heading.is_empty()) {
            let by_heading = self.headings.iter().position(|known| words::fold(&known.text) == words::fold(heading));
            let by_number = || heading.parse::<usize>().ok()?.checked_sub(1).filter(|column| *column < width);
            let (Some(field), Some(column)) = (Field::named(name), by_heading.or_else(by_number)) else {
                let message = format!("the layout gives `{name}` the column `{heading}`, which the file lacks");
                return Err(job.problem(message, "correct `columns` in this file's [[layout]]"));
            };
            self.set(field, Some(column));
        }
        Ok(())
    }

    /// Whether a field takes its heading's column although the sample has no good value there. Rows beyond the
    /// sample may have one, and bad values must be reported.
    fn keeps_unsuited(&self, part: Part, field: Field) -> bool {
        let is_needed = |group: &&[Field]| group.contains(&field) && !group.iter().any(|field| self.has(*field));
        !self.has(field)
            && match field {
                Field::Debit | Field::Credit => {
                    !self.has(Field::Amount) || self.has(Field::Debit) || self.has(Field::Credit)
                }
                Field::OtherDate | Field::Side => false,
                Field::Currency if matches!(part, Part::Bank | Part::Ledger) => false,
                _ => header::needs(part).iter().any(is_needed) || part != Part::Bank || field.kind() == Kind::Text,
            }
    }

    /// The free columns whose heading can mean this field, best first.
    fn candidates(&self, part: Part, field: Field) -> Vec<usize> {
        let rank = |heading: &Heading| match field {
            Field::OtherDate => heading.rank(part, field).or(heading.rank(part, Field::Date)),
            Field::Description | Field::Party | Field::Card if part == Part::Bank => {
                heading.rank(part, field).or_else(|| heading.hints_at(part, field).then_some(usize::MAX))
            }
            _ => heading.rank(part, field),
        };
        let free = self.headings.iter().enumerate().filter(|(column, _)| self.is_free(*column));
        let mut ranked: Vec<_> = free.filter_map(|(column, heading)| Some((rank(heading)?, column))).collect();
        ranked.sort_unstable();
        ranked.into_iter().map(|(_, column)| column).collect()
    }

    /// Banks spread what they say over several columns; they are read from left to right.
    fn gather_description(&mut self, sample: &Sample) {
        let mut all = self.candidates(Part::Bank, Field::Description);
        all.extend(self.get(Field::Description));
        let is_figures = |column: usize| {
            !self.headings.get(column).is_some_and(Heading::is_known)
                && sample.mostly(column, |cell| number::rough(cell).is_some())
        };
        all.retain(|column| !is_figures(*column));
        all.sort_unstable();
        self.describe_with(all);
    }

    pub fn describe_with(&mut self, all: Vec<usize>) {
        self.set(Field::Description, all.first().copied());
        self.more_text = all.into_iter().skip(1).collect();
    }

    #[inline]
    pub fn get(&self, field: Field) -> Option<usize> {
        self.places[field as usize]
    }

    pub fn has(&self, field: Field) -> bool {
        self.get(field).is_some()
    }

    pub fn set(&mut self, field: Field, column: Option<usize>) {
        self.places[field as usize] = column;
        self.more_text.retain(|other| Some(*other) != column);
    }

    pub fn is_free(&self, column: usize) -> bool {
        !self.places.contains(&Some(column))
    }

    pub fn heading(&self, field: Field) -> Option<&Heading> {
        self.headings.get(self.get(field)?)
    }

    /// The fields of a kind that the table has, with their columns.
    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = (Field, usize)> {
        Field::ALL
            .iter()
            .filter(move |field| field.kind() == kind)
            .filter_map(|field| Some((*field, self.get(*field)?)))
    }

    pub fn shown(&self) -> Vec<summary::Column> {
        let placed = Field::ALL.iter().filter_map(|field| Some((self.get(*field)?, *field)));
        let mut all: Vec<_> = placed.chain(self.more_text.iter().map(|column| (*column, Field::Description))).collect();
        all.sort_by_key(|(column, _)| *column);
        let heading =
            |column: usize| value::joined(self.headings.get(column).map(|heading| heading.text.as_str())).into();
        all.into_iter()
            .map(|(at, field)| summary::Column { field: field.name(), column: at + 1, heading: heading(at) })
            .collect()
    }
}
