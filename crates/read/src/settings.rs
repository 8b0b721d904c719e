//! `tieout.toml`.

use books::{Problem, Settings};

use crate::table::Field;

/// Reads the settings, or names the line of the first mistake.
pub fn settings(name: &str, bytes: &[u8]) -> Result<Settings, Problem> {
    let text = crate::decode(bytes);
    let mistake = |offset: Option<usize>, message: &str, remedy: &str| {
        let problem = Problem::new(name, message, remedy);
        let Some(before) = offset.and_then(|offset| text.get(..offset)) else { return problem };
        let line = before.matches('\n').count();
        problem.at(line as u32 + 1).found(text.lines().nth(line).unwrap_or_default())
    };
    let settings: Settings = toml::from_str(&text).map_err(|error| {
        let remedy = "correct this line; text and account codes go in double quotes";
        mistake(error.span().map(|span| span.start), error.message().trim(), remedy)
    })?;
    let mut stated = settings.layout.iter().flat_map(|layout| layout.columns.keys());
    match stated.find(|key| Field::named(key).is_none()) {
        Some(key) => {
            let fields: Vec<_> = layout_fields().collect();
            let remedy = format!("use one of: {}", fields.join(", "));
            Err(mistake(text.rfind(key.as_str()), &format!("`{key}` is not a field of a layout"), &remedy))
        }
        None => Ok(settings),
    }
}

/// The fields that a layout can name a column for.
pub fn layout_fields() -> impl Iterator<Item = &'static str> {
    Field::ALL.iter().map(|field| field.name())
}
