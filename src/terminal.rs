//! Standard output for results, standard error for progress and refusals.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::OnceLock;
use std::time::Duration;

use app::{Error, Result};
use engine::Close;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

type Output = BufWriter<io::StdoutLock<'static>>;

pub struct Terminal {
    json: bool,
    spinner: OnceLock<ProgressBar>,
}

impl Terminal {
    pub fn new(json: bool) -> Self {
        Self { json, spinner: OnceLock::new() }
    }

    /// Shows the stage that a run has reached, if standard error is a terminal.
    pub fn stage(&self, name: &str) {
        let spinner = self.spinner.get_or_init(|| {
            let style = ProgressStyle::with_template("{spinner} {msg} ({elapsed})").expect("the template is valid");
            ProgressBar::new_spinner().with_style(style)
        });
        if !spinner.is_hidden() {
            spinner.set_message(name.to_owned());
            spinner.enable_steady_tick(Duration::from_millis(120));
        }
    }

    /// Progress that is worth a line of its own where standard error is a log.
    pub fn step(&self, message: impl Display) {
        match self.spinner.get().is_some_and(|spinner| !spinner.is_hidden()) {
            true => self.stage(&printable(&message.to_string())),
            false => self.warn(message),
        }
    }

    pub fn warn(&self, message: impl Display) {
        self.clear();
        eprintln!("{}", printable(&message.to_string()));
    }

    /// Prints `value` as JSON, or what `text` makes for a person.
    pub fn print<T: Display>(&self, value: &impl Serialize, text: impl FnOnce() -> T) -> Result<()> {
        self.write(|out| Ok(serde_json::to_writer(out, value)?), text)
    }

    /// The same for a close, with the fields of `more` added to its JSON.
    pub fn print_close<T: Display>(
        &self,
        close: &Close,
        more: &impl Serialize,
        text: impl FnOnce() -> T,
    ) -> Result<()> {
        self.write(|out| close.write_json(out, more), text)
    }

    fn write<T: Display>(
        &self,
        json: impl FnOnce(&mut Output) -> io::Result<()>,
        text: impl FnOnce() -> T,
    ) -> Result<()> {
        self.clear();
        let mut out = BufWriter::with_capacity(1 << 15, io::stdout().lock());
        let written = match self.json {
            true => json(&mut out),
            false => out.write_all(printable(text().to_string().trim_end()).as_bytes()),
        };
        match written.and_then(|()| writeln!(out)).and_then(|()| out.flush()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Error::io(Path::new("standard output"))(error))
            }
            _ => Ok(()),
        }
    }

    pub fn refuse(&self, error: &Error) {
        let problems = if let Error::Input(problems) = error { problems.as_slice() } else { &[] };
        match problems.len() {
            0 => self.warn(format_args!("tieout: {error}")),
            count => self.warn(format_args!(
                "{error}\n\ntieout: {} in the input; nothing was stored",
                crate::show::count(count, "problem")
            )),
        }
        error.hint().inspect(|hint| self.warn(format_args!("  hint: {hint}")));
        if self.json {
            let refusal = serde_json::json!({ "error": error.to_string(), "problems": problems, "hint": error.hint() });
            _ = self.print(&refusal, || "");
        }
    }

    fn clear(&self) {
        self.spinner.get().inspect(|spinner| spinner.finish_and_clear());
    }
}

/// Text from a user's files must not steer the terminal.
fn printable(text: &str) -> String {
    let steers =
        |c: char| c.is_control() && c != '\n' || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.replace(steers, " ")
}
