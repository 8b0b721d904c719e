//! What is wrong with an input, as a value.

use std::fmt;

use serde::Serialize;

/// One thing wrong in a file: where it is, what stands there and what to do.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Problem {
    pub file: String,
    pub line: Option<u32>,
    pub message: String,
    pub found: Option<String>,
    pub remedy: String,
    /// The option that settles it on the command line.
    #[serde(skip)]
    pub hint: Option<&'static str>,
}

impl Problem {
    pub fn new(file: impl Into<String>, message: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { file: file.into(), message: message.into(), remedy: remedy.into(), ..Self::default() }
    }

    pub fn at(self, line: u32) -> Self {
        Self { line: Some(line), ..self }
    }

    pub fn hint(self, option: &'static str) -> Self {
        Self { hint: Some(option), ..self }
    }

    /// Quotes the start of the offending text.
    pub fn found(self, text: &str) -> Self {
        Self { found: Some(text.chars().take(120).collect()), ..self }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.file)?;
        if let Some(line) = self.line {
            write!(f, ":{line}")?;
        }
        write!(f, ": {}", self.message)?;
        if let Some(found) = &self.found {
            write!(f, "\n  found: {found:?}")?;
        }
        write!(f, "\n  to do: {}", self.remedy)
    }
}
