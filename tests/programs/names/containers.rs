//! Spends its time in deeply inlined library generics.
use std::collections::BTreeMap;

#[inline(never)]
fn fill(groups: &mut BTreeMap<String, Vec<u32>>) {
    for i in 0..600_000u32 {
        let key = (i.wrapping_mul(7919) % 1009).to_string();
        groups.entry(key).or_default().push(i.wrapping_mul(2654435761));
    }
}

fn main() {
    let mut groups = BTreeMap::new();
    fill(&mut groups);
    groups.values_mut().for_each(|group| group.sort());
    println!("{}", groups.values().map(|group| group[0] as u64).sum::<u64>());
}
