//! Both fast executors against the simulator, successor by successor.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use super::{Machine, Pass, Purpose, Settings, Tier};
use crate::budget::{Budget, Limit};
use crate::edges::{Expansion, Scratch};
use crate::files::Files;
use crate::graph::difference;
use crate::level::{Draft, Level};
use crate::sim::{Sim, Status};
use crate::testing::{
    levels_of, machine_of, random_puzzle, seeds, shipped_levels, small_budget, themed_puzzle, vector_of,
};

/// For each state, its targets, whether they are won, and their weights.
fn expand(machine: &Machine, keys: &[Vec<u64>]) -> Vec<BTreeSet<(Vec<u64>, bool, u64)>> {
    let mut out = Expansion { wants_weights: true, wants_sources: true, ..Expansion::default() };
    machine.expand(&keys.concat(), &mut Scratch::default(), &mut out, &Budget::default()).unwrap();
    let mut all = vec![BTreeMap::new(); keys.len()];
    for (edges, won) in [(&out.onward, false), (&out.winning, true)] {
        for ((target, weight), source) in edges.each(machine.width()) {
            let least = all[source as usize].entry((target.to_vec(), won)).or_insert(weight);
            *least = weight.min(*least);
        }
    }
    all.into_iter()
        .map(|edges| edges.into_iter().map(|((key, won), weight)| (key, won, weight)).collect())
        .collect()
}

/// Compares the two on a seeded walk. Gives how many states were compared. A disagreement panics, and so does a
/// state that the simulator finds easy and the machine too large.
pub fn compare(level: &Level, purpose: Purpose, steps: usize, about: &str) -> Result<usize, Limit> {
    let on = |tier| {
        walk(
            level,
            &machine_of(level, purpose, tier, &Budget::default())?,
            steps,
            &format!("{tier:?}: {about}"),
        )
    };
    on(Tier::Vector).and(on(Tier::Scalar))
}

fn walk(level: &Level, machine: &Machine, steps: usize, about: &str) -> Result<usize, Limit> {
    let (world, budget, about) = (&level.world, small_budget(), format!("{about}\n{}", level.span.text()));
    let sim = Sim { ignore_win: machine.purpose == Purpose::Count, ..Sim::new(world, &budget) };

    let starts = sim.starts(&level.drawn)?.into_iter().filter_map(|start| start.result.ok());
    let mut known: Vec<_> = starts
        .filter(|start| start.status == Status::Playing)
        .map(|start| (start.position, start.measures))
        .collect();
    let (mut random, mut keys) = (ChaCha8Rng::seed_from_u64(1), Vec::new());
    while let Some((position, totals)) =
        known[known.len().saturating_sub(8)..].choose(&mut random).cloned().filter(|_| keys.len() < steps)
    {
        let key = machine.pack(&position, &totals).expect(&about);
        assert_eq!(world.key(&machine.unpack(&key)), world.key(&position), "{about}");
        let (successors, _) = machine.simulate(&position, &totals, &budget)?;
        assert_eq!(difference(machine, &key, 1, &Budget::default()), Ok(None), "{about}\nfrom {position:?}");
        known.extend(
            successors.into_iter().filter(|next| !next.is_won).map(|next| (next.position, next.totals)),
        );
        keys.push(key);
    }
    let alone: Vec<_> = keys.chunks(1).flat_map(|key| expand(machine, key)).collect();
    assert!(expand(machine, &keys) == alone, "in a column: {about}");
    Ok(keys.len())
}

fn is_tabled(text: &str) -> bool {
    vector_of(&levels_of(text).unwrap()[0]).passes.has_applied(Pass::TabledSlides)
}

#[test]
fn they_agree_on_every_shipped_puzzle() {
    let mut compared = BTreeMap::new();
    for (name, level) in shipped_levels() {
        for purpose in [Purpose::Solve, Purpose::Count] {
            *compared.entry(name).or_insert(0) += compare(&level, purpose, 100, name).unwrap();
        }
    }
    assert_eq!(compared.len(), crate::files::SHIPPED.len());
    assert!(compared.values().all(|&states| states >= 200), "{compared:?}");
}

#[test]
fn they_agree_on_random_rule_files() {
    let (mut states, mut failures) = (0, Vec::new());
    for seed in seeds(250) {
        let text = random_puzzle(seed);
        let about = format!("seed {seed}:\n{}", text.split("level ").next().unwrap());
        let purpose = if seed % 4 == 1 { Purpose::Count } else { Purpose::Solve };
        let run = || {
            levels_of(&text)
                .unwrap_or_default()
                .iter()
                .map(|level| compare(level, purpose, 20, &about).unwrap_or(0))
                .sum::<usize>()
        };
        match std::panic::catch_unwind(run) {
            Ok(compared) => states += compared,
            Err(_) => failures.push(seed),
        }
    }
    assert!(failures.is_empty(), "seeds {failures:?}");
    assert!(states >= 25 * seeds(250).count(), "only {states} states were compared");
}

#[test]
fn they_agree_on_themed_random_rule_files() {
    let (mut states, mut crowded) = (0, 0);
    for seed in seeds(160) {
        let text = themed_puzzle(seed);
        for level in levels_of(&text).unwrap_or_else(|error| panic!("{error}")) {
            states += compare(&level, Purpose::Solve, 30, &text)
                .or_else(|limit| if limit == Limit::Memory { Ok(0) } else { Err(limit) })
                .unwrap();
            let machine = vector_of(&level);
            crowded += usize::from(machine.passes.has_applied(Pass::Gap));
        }
    }
    assert!(
        states >= 36 * seeds(160).count() && crowded * 8 >= seeds(160).count(),
        "{states} states, {crowded} crowded"
    );
}

#[test]
fn they_agree_on_random_games() {
    let mut states = 0;
    for text in seeds(60).map(crate::testing::game_puzzle) {
        for level in levels_of(&text).unwrap_or_else(|error| panic!("{error}")).iter().take(2) {
            let compared = compare(level, Purpose::Solve, 20, &text);
            states +=
                compared.or_else(|limit| if limit == Limit::Memory { Ok(0) } else { Err(limit) }).unwrap();
        }
    }
    assert!(states >= 12 * seeds(60).count(), "only {states} states");
}

#[test]
fn compiling_can_be_stopped_at_any_point() {
    let random =
        seeds(40).flat_map(|seed| levels_of(&random_puzzle(seed)).unwrap_or_default().into_iter().take(1));
    let mut stops = 0;
    for level in shipped_levels().dedup_by(|a, b| a.0 == b.0).map(|(_, level)| level).chain(random) {
        // Lowering looks at its memory as it goes, so each limit ends it at another place.
        for bytes in std::iter::successors(Some(4000), |bytes| Some(bytes * 9 / 8)).take(50) {
            let budget = Budget { max_memory: Some(bytes), ..Budget::default() };
            match Machine::compile(
                &level.world,
                &level.drawn,
                Purpose::Solve,
                Settings { skips_runs: true, preferred: Some(Tier::Vector), ..Settings::default() },
                &budget,
            ) {
                Err(Limit::Memory) => stops += 1,
                _ => break,
            }
        }
    }
    assert!(stops > 500, "only {stops} stops");
}

#[test]
fn a_long_chain_of_conditional_steps_compiles_in_little_work() {
    let text = "tile floor '.'\ntile goal 'G'\ntile belt '^' '>' 'v' '<' as way: direction\nmover hero '@'\nmovers crate '$'
        move walk(d: direction) { step hero toward d }\nhero pushes crate\nsink crate at edge\nwin when all crate at goal
        after move { for c in crate, b in belt where c at b { step c toward b.way } }
        level \"\" \"\"\"\n@...$\n$.>.>\n..G..\n^....\nG....\n\"\"\"";
    let level = &levels_of(text).unwrap()[0];
    assert_eq!(compare(level, Purpose::Solve, 50, text), Ok(50));
    let budget = Budget::default();
    let machine = machine_of(level, Purpose::Solve, Tier::Vector, &budget).unwrap();
    assert!(
        machine.tier() == Tier::Vector && (1..1 << 20).contains(&budget.ticks()),
        "{} ticks",
        budget.ticks()
    );
}

#[test]
fn they_agree_on_the_language_tests_and_the_invented_puzzles() {
    let mut states = 0;
    for folder in ["tests/language", "tests/invented", "tests/unsolvable"] {
        for entry in std::fs::read_dir(std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap()
        {
            let (files, path) = (Files::default(), entry.unwrap().path());
            let Some(rules) = files.read_rules(&path).ok().and_then(|source| files.check(&source, &[]).rules)
            else {
                continue;
            };
            let rules = std::sync::Arc::new(rules);
            for draft in Draft::own(&rules)
                .chain(rules.notes.tests.iter().map(|test| Draft::only(&rules, &test.level)))
            {
                let level = draft.load(&Budget::default()).unwrap();
                states += compare(&level, Purpose::Solve, 20, &path.display().to_string()).unwrap();
            }
        }
    }
    assert!(states > 1000, "only {states} states were compared");
}

#[test]
fn a_state_that_is_too_wide_is_left_to_the_simulator() {
    let compiles = |side: usize| {
        let text = format!(
            "tile floor '.'\nmover hero '@'\nvar cell.wear: 0..1000000000 = 0\nwin when hero.cell.wear == 1
            move tread {{ hero.cell.wear += 1 }}\nlevel \"\" \"\"\"\n@{}\"\"\"",
            format!("{}\n", ".".repeat(side)).repeat(side)
        );
        let level = &levels_of(&text).unwrap()[0];
        let machine = vector_of(level);
        (machine.tier(), machine.width())
    };
    assert_eq!([compiles(20), compiles(200)], [(Tier::Vector, 201), (Tier::Simulator, 1)]);
}

#[test]
fn a_slide_whose_rules_ask_who_has_moved_is_not_tabled() {
    for who in ["hero", "ball"] {
        let text = format!(
            "tile floor '.'\ntile mud '~'\nmover hero '@'\nmover ball 'o'\nwin when hero at last(cell)
            move go(d: direction) {{ step ball toward d; slide hero toward d }}
            when hero meets mud where {who} has moved {{ stop }}\nlevel \"\" \"\"\"\n@.~.\no~..\n....\n\"\"\""
        );
        assert_eq!(compare(&levels_of(&text).unwrap()[0], Purpose::Solve, 40, &text), Ok(40));
        assert!(!is_tabled(&text));
        assert!(is_tabled(&text.replace(&format!("{who} has moved"), "heading == right")));
    }
}

fn assert_agree(text: &str) {
    let compared = compare(&levels_of(text).unwrap()[0], Purpose::Solve, 40, text);
    assert!(compared.as_ref().is_ok_and(|&states| states > 0), "{compared:?}");
}

#[test]
fn a_mover_that_is_replaced_by_its_like_makes_a_new_situation() {
    assert_agree(
        "tile floor '.'\nmovers seed 's' count 0..1\nvar n: 0..1 = 0\nwin when n == 1
        move sow { n = 1; repeat any { remove seed; spawn seed at first(cell) } }\nlevel \"\" \"s.\"",
    );
}

#[test]
fn turning_a_mover_that_has_stopped_makes_no_new_situation() {
    assert_agree(
        "tile floor '.'\nmover hero '@' facing right\nmover ball 'o'\nvar flag: bool = false\nwin when flag
        move go(d: direction) { step hero, ball toward d }\ncollide in order
        when ball leaves floor { repeat any { turn hero toward right; flag = not flag }; flag = not flag }
        level \"\" \"\"\"\n..\n@o\n\"\"\"",
    );
}

#[test]
fn a_mover_that_is_leaving_the_board_shares_its_cell_with_the_next() {
    assert_agree(
        "tile floor '.'\nmover hero '@'\nmovers box '$'\nvar seen: 0..3 = 0\nwin when seen == 3
        move go { step hero toward right }\nwhen hero meets b: box { push b; push box[b.cell + heading] }
        when box meets edge { pass }\nwhen b: box enters edge { seen = count(box) }
        level \"\" \"\"\"\n@$$\n..$\n\"\"\"",
    );
}

#[test]
fn states_with_many_runs_are_expanded_one_by_one() {
    let text = "tile floor '.'\nmover hero '@'\nvar n: 0..1000 = 0\nwin when n == 1000
        move go { choose a in 0..199; choose b in 0..199; if a != b { fail }; n = n + a + 1 }\nlevel \"\" \"@\"";
    let level = &levels_of(text).unwrap()[0];
    let machine = vector_of(level);
    let keys = Vec::from_iter((0..50).map(|n| vec![n]));
    for (n, successors) in (0..).zip(expand(&machine, &keys)) {
        assert_eq!(successors, (n + 1..=n + 200).map(|target| (vec![target], false, 1)).collect());
    }
    // Together, the states would give their successors in turns.
    let (budget, mut out) = (Budget::default(), Expansion::default());
    assert_eq!(machine.expand(&keys.concat(), &mut Scratch::default(), &mut out, &budget), Ok(()));
    assert!(out.onward.targets.chunks(200).zip(1..).all(|(targets, n)| targets.iter().min() == Some(&n)));
}
