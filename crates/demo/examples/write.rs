//! Writes a made-up company to `DIR/books` and its key to `DIR/key.json`, and times the generator:
//! `cargo run --release -p tieout-demo --example write -- DIR [SEED [BANK_LINES_A_MONTH [MONTHS [MONTHS_OF_HISTORY]]]]`

use std::error::Error;
use std::fs;
use std::io::BufWriter;
use std::path::PathBuf;
use std::time::Instant;

use tieout_demo::{Plan, generate};

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(std::env::args().nth(1).ok_or("name a folder to write to")?);
    let number = |place, default| std::env::args().nth(place).map_or(Ok(default), |text| text.parse::<u32>());
    let plan = Plan {
        months: number(4, 3)?,
        history: number(5, 12)?,
        ..Plan::new(number(2, 1)?.into()).with_bank_lines(number(3, 150)?)
    };
    let started = Instant::now();
    let company = generate(&plan);
    let banked: usize = company.records.statements.iter().map(|statement| statement.lines.len()).sum();
    println!("{banked} bank lines and {} ledger lines in {:.2?}", company.records.ledger.len(), started.elapsed());
    for (path, bytes) in company.files_through(plan.last()) {
        let path = folder.join("books").join(path);
        fs::create_dir_all(path.parent().unwrap_or(&folder))?;
        fs::write(path, bytes)?;
    }
    Ok(serde_json::to_writer(BufWriter::new(fs::File::create(folder.join("key.json"))?), &company.key)?)
}
