//! The machine against the simulator, successor by successor.

use std::collections::BTreeMap;

use itertools::Itertools;
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use super::{Machine, Pass, Purpose};
use crate::budget::{Budget, Limit};
use crate::files::Files;
use crate::ir::{Expansion, Scratch};
use crate::level::{Draft, Level};
use crate::sim::{Played, Refusal, Sim, Status};
use crate::testing::{levels_of, random_puzzle, seeds, shipped_levels, small_budget, themed_puzzle};

/// The least weight of an edge to each state, won or not.
type Successors = BTreeMap<(Vec<u64>, bool), u64>;

fn note(successors: &mut Successors, key: Vec<u64>, won: bool, weight: u64) {
    successors.entry((key, won)).and_modify(|least| *least = weight.min(*least)).or_insert(weight);
}

fn expand(machine: &Machine, keys: &[Vec<u64>]) -> Result<(Vec<Successors>, bool), Limit> {
    let mut out = Expansion { wants_weights: true, wants_sources: true, ..Expansion::default() };
    machine.expand(&keys.concat(), &mut Scratch::default(), &mut out, &Budget::default())?;
    let mut all = vec![Successors::new(); keys.len()];
    for (edges, won) in [(&out.onward, false), (&out.winning, true)] {
        for ((target, &weight), &source) in
            edges.targets.chunks(machine.width()).zip(&edges.weights).zip(&edges.sources)
        {
            note(&mut all[source as usize], target.to_vec(), won, weight);
        }
    }
    Ok((all, !out.faults.is_empty()))
}

/// Compares the two on a seeded walk. Gives how many states were compared; a disagreement panics.
pub fn compare(level: &Level, purpose: Purpose, steps: usize, about: &str) -> Result<usize, Limit> {
    let (world, budget) = (&level.world, small_budget());
    let sim = Sim { ignore_win: purpose == Purpose::Count, ..Sim::new(world, &budget) };
    let machine = Machine::compile(world, &level.drawn, purpose, &Budget::default())?;
    let mut known: Vec<_> =
        sim.starts(&level.drawn)?.into_iter().filter_map(|start| start.result.ok()).collect();
    known.retain(|start| start.status == Status::Playing);
    let (mut random, mut keys, mut wanted) = (ChaCha8Rng::seed_from_u64(1), Vec::new(), Vec::new());
    while let Some(now) =
        known[known.len().saturating_sub(8)..].choose(&mut random).cloned().filter(|_| keys.len() < steps)
    {
        let key = machine.pack(&now.position, &now.measures).expect(about);
        assert_eq!(world.key(&machine.unpack(&key)), world.key(&now.position), "{about}");
        let (mut successors, mut faults) = (Successors::new(), false);
        for attempt in sim.attempts(&now.position)? {
            faults |= matches!(attempt.result, Err(Refusal::Fault(_)));
            let Some(played) = attempt.result.ok().filter(|played| !matches!(played.status, Status::Lost(_)))
            else {
                continue;
            };
            let totals: Vec<_> = now.measures.iter().zip(&played.measures).map(|(a, b)| a + b).collect();
            let kept = |id: usize| purpose == Purpose::Solve && id != world.rules.minimize[0];
            if (0..totals.len())
                .all(|id| !kept(id) || world.limits[id].is_none_or(|limit| totals[id] <= limit))
            {
                let target = machine.pack(&played.position, &totals).expect(about);
                note(
                    &mut successors,
                    target,
                    played.status != Status::Playing,
                    machine.weight_of(&played.measures),
                );
                known.extend(
                    (played.status == Status::Playing).then_some(Played { measures: totals, ..played }),
                );
            }
        }
        let (alone, machine_faults) = expand(&machine, std::slice::from_ref(&key))?;
        let odd = |a: &Successors, b: &Successors| {
            let mut extra = a.iter().filter(|(target, weight)| b.get(target) != Some(weight));
            extra.next().map(|((key, won), weight)| (machine.unpack(key), *won, *weight))
        };
        let (lacks, adds) = (odd(&successors, &alone[0]), odd(&alone[0], &successors));
        assert!(
            alone[0] == successors,
            "{about}\n{}from {:?}\nlacks {lacks:?}\nadds {adds:?}",
            level.span.text(),
            now.position
        );
        assert_eq!(machine_faults, faults, "faults: {about}\n{}from {:?}", level.span.text(), now.position);
        keys.push(key);
        wanted.push(successors);
    }
    assert!(expand(&machine, &keys)?.0 == wanted, "in a column: {about}");
    Ok(keys.len())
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
    for seed in seeds(150) {
        let text = themed_puzzle(seed);
        for level in levels_of(&text).unwrap_or_else(|error| panic!("{error}")) {
            states += compare(&level, Purpose::Solve, 30, &text).unwrap();
            let machine =
                Machine::compile(&level.world, &level.drawn, Purpose::Solve, &Budget::default()).unwrap();
            crowded += usize::from(machine.passes.contains(&Pass::Gap));
        }
    }
    assert!(
        states >= 60 * seeds(150).count() * 3 / 5 && crowded * 3 >= seeds(150).count() * 3 / 5,
        "{states} states, {crowded} crowded"
    );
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
            match Machine::compile_with_runs(&level.world, &level.drawn, &budget) {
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
    assert_eq!(compare(&levels_of(text).unwrap()[0], Purpose::Solve, 50, text), Ok(50));
}

#[test]
fn they_agree_on_the_language_tests_and_the_invented_puzzles() {
    let mut states = 0;
    for folder in ["tests/language", "tests/invented"] {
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
fn a_state_that_is_too_wide_is_refused() {
    let compiles = |side: usize| {
        let text = format!(
            "tile floor '.'\nmover hero '@'\nvar cell.wear: 0..1000000000 = 0\nwin when hero.cell.wear == 1
            move tread {{ hero.cell.wear += 1 }}\nlevel \"\" \"\"\"\n@{}\"\"\"",
            format!("{}\n", ".".repeat(side)).repeat(side)
        );
        let level = &levels_of(&text).unwrap()[0];
        Machine::compile(&level.world, &level.drawn, Purpose::Solve, &Budget::default())
            .map(|machine| machine.width())
    };
    assert_eq!([compiles(20), compiles(200)], [Ok(201), Err(Limit::Size)]);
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
    }
}

fn assert_agree(text: &str) {
    let compared = compare(&levels_of(text).unwrap()[0], Purpose::Solve, 40, text);
    assert!(compared.is_ok_and(|states| states > 0), "{compared:?}");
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
    let machine = Machine::compile(&level.world, &level.drawn, Purpose::Solve, &Budget::default()).unwrap();
    let (all, _) = expand(&machine, &Vec::from_iter((0..50).map(|n| vec![n]))).unwrap();
    for (n, successors) in (0..).zip(all) {
        assert_eq!(successors, (n + 1..=n + 200).map(|target| ((vec![target], false), 1)).collect());
    }
}
