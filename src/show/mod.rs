//! Results as text for a person.

mod close;
mod coding;
mod companies;
mod item;
mod models;

pub use close::{close, differences, next_steps};
pub use coding::{backtest, breaches, codings, policy, policy_difference};
pub use companies::{companies, state};
pub use engine::count;
pub use item::{item, items, rows};
pub use models::{dossier, inquired, investigation, suggestions};

/// Indented columns, each aligned left or right as its letter in `aligns` says.
pub fn table<const N: usize>(aligns: &str, rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows: Vec<_> = rows.into_iter().map(|row| row.map(|cell| cell.replace('\n', " "))).collect();
    let widths: [usize; N] =
        std::array::from_fn(|at| rows.iter().map(|row| row[at].chars().count()).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        let cells = row.iter().zip(widths).zip(aligns.chars()).filter(|((_, width), _)| *width > 0);
        let cells = cells.map(|((cell, width), align)| {
            let gap = " ".repeat(width - cell.chars().count());
            if align == 'r' { format!("  {gap}{cell}") } else { format!("  {cell}{gap}") }
        });
        cells.collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

/// Breaks a paragraph into indented lines that fit a terminal.
fn wrapped(text: &str, indent: usize) -> String {
    const WIDTH: usize = 100;
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut().filter(|line| line.chars().count() + word.chars().count() < WIDTH) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(format!("{:indent$}{word}", "")),
        }
    }
    lines.iter().map(|line| format!("{line}\n")).collect()
}
