//! The store against a plain set, and one thread against several.

use std::collections::BTreeSet;

use petgraph::graph::{DiGraph, NodeIndex};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::closed::ClosedSet;
use super::{Goal, Request, Searched, Shape, Sparse, Verdict, order, search};
use crate::budget::{Budget, Limit};
use crate::host::each_at_once;

#[test]
fn every_form_of_store_keeps_each_state_once() {
    let shapes = [(1, 3), (1, 22), (1, 37), (1, 38), (1, 44), (1, 45), (1, 63), (2, 9), (5, 63)];
    for ((width, last_bits), threads) in shapes.into_iter().flat_map(|shape| [(shape, 1), (shape, 3)]) {
        let mut store = ClosedSet::new(Shape {
            width,
            last_bits,
            sparse: None,
            least_weight: 1,
            greatest_weight: 1,
            overflow: 1 << 63,
        });
        let (mut random, mut known) = (ChaCha8Rng::seed_from_u64(last_bits.into()), BTreeSet::new());
        let masks: Vec<_> =
            (1..=width).map(|word| u64::MAX >> if word == width { 64 - last_bits } else { 1 }).collect();
        // Keys are near one of a few, so that many repeat or share a slot.
        let mut centres: Vec<Vec<u64>> =
            (0..3000).map(|_| masks.iter().map(|_| random.random()).collect()).collect();
        centres[..2].clone_from_slice(&[vec![0; width], masks.clone()]);
        for length in (0..700).step_by(17) {
            let mut key = || {
                let (centre, slip) =
                    (&centres[random.random_range(0..=4 * length)], random.random_range(0..128) & 0x61);
                Vec::from_iter(centre.iter().zip(&masks).map(|(word, mask)| (word ^ slip) & mask))
            };
            let mut lists: Vec<Vec<u64>> =
                (0..threads).map(|_| (0..length).flat_map(|_| key()).collect()).collect();
            let offered = lists.iter().flat_map(|list| list.chunks(width)).map(<[u64]>::to_vec);
            let mut wanted: Vec<_> = offered.filter(|key| known.insert(key.clone())).collect();
            store.reserve(threads * length, |_| Ok(())).unwrap();
            let sifted = each_at_once(lists.iter_mut().collect(), |list| store.keep_new(list, threads > 1));
            let mut kept = Vec::new();
            for (list, (words, added)) in lists.iter().zip(sifted) {
                kept.extend(list[..words].chunks(width));
                store.note(added);
            }
            kept.sort_unstable();
            wanted.sort_unstable();
            assert_eq!(kept, wanted, "{width} words, {last_bits} bits");
        }
        assert_eq!((store.states, store.is_bitmap()), (known.len() as u64, width == 1 && last_bits <= 22));
    }
}

#[test]
fn a_table_of_sparse_keys_grows_into_a_ranked_bitmap() {
    for (shift, last_bits) in [(0, 40), (3, 44), (6, 48), (7, 63)] {
        let sparse = Some(Sparse { shift, most_ones: 3 });
        let mut store = ClosedSet::new(Shape {
            width: 1,
            last_bits,
            sparse,
            least_weight: 1,
            greatest_weight: 1,
            overflow: 1 << 63,
        });
        let (mut random, mut known, mut forms) =
            (ChaCha8Rng::seed_from_u64(1), BTreeSet::new(), BTreeSet::new());
        for length in 0..400 {
            let mut key = || {
                let low = random.random_range(0..1 << shift);
                (0..3).fold(low, |key: u64, _| key | 1 << random.random_range(shift..last_bits))
            };
            let mut list: Vec<_> = (0..length / 4).map(|_| key()).collect();
            let wanted: Vec<_> = list.iter().copied().filter(|&key| known.insert(key)).collect();
            store.reserve(if length < 200 { list.len() } else { 1 << 17 }, |_| Ok(())).unwrap();
            let (words, added) = store.keep_new(&mut list, false);
            store.note(added);
            assert_eq!(BTreeSet::from_iter(&list[..words]), BTreeSet::from_iter(&wanted));
            forms.insert(store.form_name());
        }
        assert_eq!((store.states, forms), (known.len() as u64, ["hash table", "ranked bitmap"].into()));
    }
}

#[test]
fn dealing_orders_by_the_highest_bits_and_loses_nothing() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut states: Vec<u64> = (0..10_000).map(|_| random.random_range(0..1 << 30)).collect();
    for threads in [1, 3] {
        let mut dealt = vec![7; 5];
        order::deal(&Vec::from_iter(states.chunks(states.len().div_ceil(threads))), 30, &mut dealt).unwrap();
        assert!(dealt.is_sorted_by_key(|state| state >> 20));
        dealt.sort_unstable();
        states.sort_unstable();
        assert_eq!(dealt, states);
        states.reverse();
    }
}

/// Wide and shallow, so that its rounds are shared out, and with many paths of one cost.
fn wide_graph(weights: std::ops::RangeInclusive<u64>) -> DiGraph<bool, u64> {
    const WIDTH: usize = 30_000;
    let (mut graph, mut random) = (DiGraph::new(), ChaCha8Rng::seed_from_u64(2));
    (0..4 * WIDTH).for_each(|node| _ = graph.add_node(node >= 3 * WIDTH && node % 100 == 0));
    for from in (0..3 * WIDTH).flat_map(|from| [from; 3]) {
        let to = (from / WIDTH + 1) * WIDTH + random.random_range(0..WIDTH);
        graph.add_edge(NodeIndex::new(from), NodeIndex::new(to), random.random_range(weights.clone()));
    }
    graph
}

fn search_wide(graph: &DiGraph<bool, u64>, goal: Goal, threads: usize, budget: &Budget) -> Searched {
    let starts = (0..30_000).collect();
    search(graph, &Request { threads, ..Request::new(starts, goal, budget) })
}

#[test]
fn no_result_depends_on_the_threads() {
    for weights in [1..=1, 0..=1, 2..=3] {
        let graph = wide_graph(weights.clone());
        for goal in [Goal::Cost, Goal::Path, Goal::Everything] {
            let [alone, shared] =
                [1, 3].map(|threads| search_wide(&graph, goal, threads, &Budget::default()));
            assert_eq!(
                (&alone.verdict, alone.states, alone.won.len()),
                (&shared.verdict, shared.states, shared.won.len())
            );
            match alone.verdict {
                Verdict::Found { cost, path } => {
                    assert_eq!(
                        (cost, path.len()),
                        (3 * weights.start(), if goal == Goal::Path { 4 } else { 0 })
                    )
                }
                _ => assert!(goal == Goal::Everything && alone.states > 100_000 && alone.won.len() > 250),
            }
        }
    }
}

#[test]
fn a_limit_stops_any_number_of_threads_with_the_same_bound() {
    let graph = wide_graph(1..=1);
    let few_states = Budget { max_states: Some(70_000), ..Budget::default() };
    let little_memory = Budget { max_memory: Some(300_000), ..Budget::default() };
    for threads in [1, 3] {
        let stopped = |budget| search_wide(&graph, Goal::Path, threads, budget).verdict;
        assert_eq!(stopped(&few_states), Verdict::Stopped { limit: Limit::States, lower_bound: 2 });
        assert_eq!(stopped(&little_memory), Verdict::Stopped { limit: Limit::Memory, lower_bound: 1 });
    }
}
