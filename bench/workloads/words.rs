// Counts and sorts made-up words: iterators, maps and formatting, nearly all of it inlined.
use std::collections::{BTreeMap, HashMap};
use std::time::Instant;

fn make_words(seed: u64) -> Vec<String> {
    (0..20_000u64)
        .map(|i| format!("w{:x}", (i ^ seed).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 52))
        .collect()
}

fn rank(words: &[String]) -> usize {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for word in words {
        *counts.entry(word).or_default() += 1;
    }
    let ordered: BTreeMap<_, _> = counts.into_iter().collect();
    let mut ranked: Vec<_> = ordered.into_iter().collect();
    ranked.sort_by(|a, b| b.1.cmp(&a.1).then(a.0.cmp(b.0)));
    ranked.iter().take(10).map(|entry| entry.1).sum()
}

fn main() {
    let seconds: f64 = std::env::args().nth(1).unwrap().parse().unwrap();
    let start = Instant::now();
    let mut total = 0;
    while start.elapsed().as_secs_f64() < seconds {
        total += rank(&make_words(total as u64));
    }
    eprintln!("{total}");
}
