//! Times the graph and every item's dossier: `cargo bench --bench dossier -- DIR PERIOD`.

use std::path::Path;
use std::time::Instant;

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|it| it != "--bench").collect();
    let [folder, period] = arguments.as_slice() else { return eprintln!("give a company's folder and a month") };
    let mut company = tieout_app::Company::import(Path::new(folder), &|_| {}).unwrap();
    let close = company.close(period.parse().unwrap(), &|_| {}).unwrap();
    assert!(close.analysis.graph.get().is_none(), "the close built the graph");
    let started = Instant::now();
    let (nodes, edges) = close.graph().size();
    println!("graph: {nodes} nodes and {edges} edges in {:.0?}", started.elapsed());
    let time = |finding| {
        let started = Instant::now();
        std::hint::black_box(close.dossier(finding));
        started.elapsed()
    };
    let mut times: Vec<_> = close.items.iter().filter_map(|item| (0..3).map(|_| time(item.finding)).min()).collect();
    times.sort_unstable();
    if let Some(slowest) = times.last() {
        println!(
            "{} dossiers, best of 3 each: median {:.2?}, slowest {slowest:.2?}",
            times.len(),
            times[times.len() / 2]
        );
    }
}
