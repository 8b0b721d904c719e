//! Personalised PageRank by local pushes (Andersen, Chung and Lang, 2006).

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::Node;

pub const DAMPING: f64 = 0.85;
/// A node passes its rank on only while it holds this much for each edge. So at most
/// `1 / (PRECISION * (1 - DAMPING))` edges are followed, about 67,000, however large the graph is.
const PRECISION: f64 = 1e-4;

/// The rank of each node that a walk from `seed` reaches, in no order.
pub fn around<'a, L: 'a, const LISTS: usize>(
    seed: Node,
    edges: impl Fn(Node) -> [&'a [(Node, L)]; LISTS],
) -> Vec<(Node, f64)> {
    let degree = |node| edges(node).iter().map(|list| list.len()).sum::<usize>() as f64;
    let threshold = |node| PRECISION * degree(node);
    // For each node, the rank that it has kept and what it has yet to pass on.
    let mut held = FxHashMap::from_iter([(seed, (0.0, 1.0))]);
    let mut queue = VecDeque::from_iter((threshold(seed) <= 1.0).then_some(seed));
    while let Some(node) = queue.pop_front() {
        let (kept, waiting) = held.entry(node).or_default();
        let passed = std::mem::take(waiting);
        *kept += (1.0 - DAMPING) * passed;
        let share = DAMPING * passed / degree(node);
        for &(next, _) in edges(node).into_iter().flatten() {
            let (_, waiting) = held.entry(next).or_default();
            if *waiting < threshold(next) && *waiting + share >= threshold(next) {
                queue.push_back(next);
            }
            *waiting += share;
        }
    }
    held.into_iter().map(|(node, (kept, waiting))| (node, kept + (1.0 - DAMPING) * waiting)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn graph(nodes: u32, pairs: impl Iterator<Item = (Node, Node)>) -> Vec<Vec<(Node, ())>> {
        let mut edges = vec![Vec::new(); nodes as usize];
        for (a, b) in pairs.filter(|(a, b)| a != b) {
            edges[a as usize].push((b, ()));
            edges[b as usize].push((a, ()));
        }
        edges
    }

    #[test]
    fn it_agrees_with_power_iteration() {
        for seed in 0..20 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let edges = graph(40, (0..100).map(|at| (at % 40, if at < 40 { (at + 1) % 40 } else { rng.u32(..40) })));
            let mut exact = vec![0.0; 40];
            for _ in 0..150 {
                let inflow = |to: &Vec<(Node, ())>| -> f64 {
                    to.iter().map(|&(from, ())| exact[from as usize] / edges[from as usize].len() as f64).sum()
                };
                exact = edges.iter().map(|to| DAMPING * inflow(to)).collect();
                exact[0] += 1.0 - DAMPING;
            }
            for (node, rank) in around(0, |node| [&edges[node as usize]]) {
                assert!((rank - exact[node as usize]).abs() <= PRECISION * edges[node as usize].len() as f64);
            }
        }
    }

    #[test]
    fn a_huge_hub_is_not_walked() {
        let edges = graph(100_000, (2..100_000).map(|leaf| (1, leaf)).chain([(0, 2)]));
        assert_eq!(around(0, |node| [&edges[node as usize]]).len(), 3);
    }
}
