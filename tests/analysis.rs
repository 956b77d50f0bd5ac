//! The findings of `analyze`, held against brute force on the simulator.

use std::collections::{BTreeSet, HashMap, HashSet};

use carom::{Level, Options, Puzzle, State, Status};
use serde_json::{Value, json};

use crate::run::{carom, with_rules};

const NEVER: i64 = i64::MAX / 4;

/// A level's states as the simulator gives them.
struct Brute {
    states: Vec<State>,
    starts: usize,
    /// The least cost from one state to another.
    edges: HashMap<(usize, usize), i64>,
    can_lose: BTreeSet<usize>,
    limit: i64,
}

impl Brute {
    /// `None` if the level is too large for this.
    fn new(level: &Level, limit: i64) -> Option<Self> {
        let mut states: Vec<State> = Vec::new();
        let mut ids = HashMap::new();
        let mut id = |states: &mut Vec<State>, state: State| {
            *ids.entry(state.clone()).or_insert_with(|| {
                states.push(state);
                states.len() - 1
            })
        };
        for start in level.starts().unwrap().into_iter().filter(|start| start.status() != Status::Lost) {
            id(&mut states, start);
        }
        let (starts, mut edges, mut can_lose) = (states.len(), HashMap::new(), BTreeSet::new());
        let mut from = 0;
        while from < states.len() {
            for each in states[from].moves().unwrap() {
                if each.state().status() == Status::Lost {
                    can_lose.insert(from);
                } else if *each.state() != states[from] {
                    let cost = edges.entry((from, id(&mut states, each.state().clone()))).or_insert(NEVER);
                    *cost = each.cost().min(*cost);
                }
            }
            from += 1;
            if states.len() > 300 {
                return None;
            }
        }
        Some(Self { states, starts, edges, can_lose, limit })
    }

    fn all(&self) -> std::ops::Range<usize> {
        0..self.states.len()
    }

    fn wins(&self) -> Vec<usize> {
        self.all().filter(|&id| self.states[id].status() == Status::Won).collect()
    }

    /// Bellman-Ford, over the edges as `weigh` passes them on.
    fn costs(&self, sources: &[usize], weigh: impl Fn(usize, usize, i64) -> (usize, usize, i64)) -> Vec<i64> {
        let mut costs: Vec<_> = self.all().map(|id| if sources.contains(&id) { 0 } else { NEVER }).collect();
        let edges: Vec<_> = self.edges.iter().map(|(&(from, to), &cost)| weigh(from, to, cost)).collect();
        loop {
            let before = costs.clone();
            edges.iter().for_each(|&(from, to, cost)| costs[to] = costs[to].min(costs[from] + cost));
            if costs == before {
                return costs;
            }
        }
    }

    /// Collects each optimal solution that goes on from `path`, as its start and the moves that can't be freely undone.
    fn solutions(
        &self,
        path: &mut Vec<usize>,
        to_win: &[i64],
        between: &[Vec<i64>],
        found: &mut BTreeSet<Vec<usize>>,
    ) {
        let at = path[path.len() - 1];
        if self.states[at].status() == Status::Won {
            let is_free = |pair: &&[usize]| self.edges[&(pair[0], pair[1])] + between[pair[1]][pair[0]] == 0;
            found.insert(
                path.windows(2).filter(|pair| !is_free(pair)).flatten().chain(&path[..1]).copied().collect(),
            );
        }
        for next in self.all() {
            if !path.contains(&next)
                && self.edges.get(&(at, next)).is_some_and(|cost| cost + to_win[next] == to_win[at])
            {
                path.push(next);
                self.solutions(path, to_win, between, found);
                path.pop();
            }
        }
    }

    fn findings(&self) -> Value {
        let (starts, wins): (Vec<_>, _) = ((0..self.starts).collect(), self.wins());
        let from_start = self.costs(&starts, |from, to, cost| (from, to, cost));
        let to_win = self.costs(&wins, |from, to, cost| (to, from, cost));
        let between: Vec<_> =
            self.all().map(|id| self.costs(&[id], |from, to, cost| (from, to, cost))).collect();
        let is_dead = |id: usize| from_start[id] + to_win[id] > self.limit;
        let component = |a: usize| -> Vec<_> {
            self.all().filter(|&b| between[a][b].max(between[b][a]) < NEVER).collect()
        };
        let components: BTreeSet<_> = self.all().map(component).collect();
        let best = starts.iter().map(|&id| to_win[id]).min().filter(|&best| best <= self.limit);
        let mut solutions = BTreeSet::new();
        for &start in starts.iter().filter(|&&id| Some(to_win[id]) == best) {
            self.solutions(&mut vec![start], &to_win, &between, &mut solutions);
        }
        let is_bottleneck = |&id: &usize| {
            let costs =
                self.costs(&starts, |from, to, cost| (from, to, if from == id { NEVER } else { cost }));
            id >= self.starts && !wins.contains(&id) && wins.iter().all(|&win| costs[win] > self.limit)
        };
        let live_starts: Vec<_> = starts.iter().copied().filter(|&id| !is_dead(id)).collect();
        let moves = self.costs(&live_starts, |from, to, _| (from, to, if is_dead(to) { NEVER } else { 1 }));
        let fatal =
            self.edges.keys().filter(|edge| is_dead(edge.1)).map(|edge| &edge.0).chain(&self.can_lose);
        let in_play = self.all().filter(|id| !wins.contains(id));
        json!({
            "states": self.states.len(),
            "won_states": wins.len(),
            "moves": self.edges.len(),
            "farthest": from_start.iter().max().unwrap_or(&0),
            "components": components.len(),
            "largest_component": components.iter().map(Vec::len).max().unwrap_or(0),
            "irreversible_moves": self.edges.keys().filter(|(from, to)| between[*to][*from] >= NEVER && !wins.contains(to)).count(),
            "optimal_solutions": solutions.len(),
            "dead_states": self.all().filter(|&id| is_dead(id)).count(),
            "earliest_loss": fatal.map(|&id| moves[id] + 1).min().filter(|&moves| moves < NEVER),
            "bottlenecks": best.map(|_| self.all().filter(is_bottleneck).count()),
            "hardest_start": in_play.map(|id| to_win[id]).filter(|&cost| cost <= self.limit).max(),
        })
    }
}

/// Compares each small level of a text, and says how many there were.
fn compare(arguments: &str, text: &str, levels: &[Level], limit: i64) -> usize {
    let all = carom(&format!("analyze {arguments} --quick --format json --max-states 300"), text).json();
    assert_eq!(all.len(), levels.len());
    let is_small =
        |found: &Value| found["status"] != "limit" && found["optimal_solutions"].as_u64() < Some(2000);
    let mut compared = 0;
    for (mut found, level) in all.into_iter().zip(levels).filter(|(found, _)| is_small(found)) {
        let brute = Brute::new(level, limit).unwrap();
        found["earliest_loss"] = found["earliest_loss"]["move"].clone();
        found["hardest_start"] = found["hardest_start"]["cost"].clone();
        found["bottlenecks"] = json!(found["bottlenecks"].as_array().map(Vec::len));
        for (name, expected) in brute.findings().as_object().unwrap() {
            assert_eq!(&found[name], expected, "{name} in {arguments}\n{level}");
        }
        let graph = level.graph(&Options::new()).unwrap();
        let states: HashSet<_> = graph.states.node_weights().collect();
        assert!(states == brute.states.iter().collect(), "{arguments}\n{level}");
        compared += 1;
    }
    compared
}

#[test]
fn shipped_levels_agree_with_brute_force() {
    // Listing every free walk in `sokoban-pushes` would take too long.
    let names = Puzzle::shipped_names().filter(|&name| name != "sokoban-pushes");
    let compare = |name| {
        let limit = if matches!(name, "marbles" | "coins") { 10 } else { NEVER - 1 };
        compare(
            name,
            "",
            &Puzzle::shipped(name).unwrap().own_levels().map(Result::unwrap).collect::<Vec<_>>(),
            limit,
        )
    };
    assert!(names.map(compare).sum::<usize>() >= 50);
}

#[test]
fn random_levels_agree_with_brute_force() {
    use rand::prelude::*;
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(7);
    // Each puzzle with its limit, its header, the side of its board, its pieces, and what fills the other cells.
    for (name, limit, header, side, pieces, fill) in [
        ("marbles --set tilts=5", 5, "7 7\n", 5, "RBO", "...#"),
        ("mirrors", NEVER - 1, "5\n", 5, "##", "!!!.*"),
        ("reindeer", NEVER - 1, "", 4, "SE", "...#"),
        ("ice", NEVER - 1, "", 5, "SG11", "....#,^>"),
        ("sokoban-pushes", NEVER - 1, "", 3, "@$.", "---#"),
    ] {
        let mut board = || {
            let mut cells: Vec<_> = pieces.bytes().collect();
            cells.resize_with(side * side, || *fill.as_bytes().choose(&mut random).unwrap());
            cells.shuffle(&mut random);
            let wall = if name == "mirrors" { "" } else { "#" };
            let border = format!("{}\n", wall.repeat(side + 2)).repeat(wall.len());
            let rows =
                cells.chunks(side).map(|row| format!("{wall}{}{wall}\n", String::from_utf8_lossy(row)));
            format!("{header}{border}{}{border}\n", rows.collect::<String>())
        };
        let boards: Vec<_> = (0..30).map(|_| board()).collect();
        let puzzle = Puzzle::shipped(name.split(' ').next().unwrap()).unwrap();
        let levels: Vec<_> = boards.iter().map(|board| puzzle.level(board).unwrap()).collect();
        assert!(compare(&format!("{name} -"), &boards.concat(), &levels, limit) >= 25, "{name}");
    }
}

fn analyzed(rules: &str, flags: &str, level: &str) -> Value {
    with_rules(rules, &format!("analyze p.carom - --format json {flags}"), level).json().remove(0)
}

const COUNTER: &str = "tile floor '.'\nparam top = 3\nvar n: 0..top = 0\nwin when n == top\n";

#[test]
fn klotski_has_its_known_numbers_of_states() {
    let states = |flags| {
        carom(&format!("analyze klotski --level 4 --quick --format json {flags}"), "").json()[0]["states"]
            .clone()
    };
    assert_eq!((states("--ignore-win"), states("")), (json!(25_955), json!(24_635)));
}

#[test]
fn a_long_path_does_not_overflow_the_stack() {
    let found = analyzed(&format!("{COUNTER}move up {{ n += 1 }}\nminimize moves"), "--set top=120000", ".");
    assert_eq!((&found["components"], &found["optimal_solutions"]), (&json!(120_001), &json!(1)));
    assert_eq!(found["bottlenecks"].as_array().unwrap().len(), 119_999);
}

#[test]
fn a_graph_too_large_for_memory_is_refused() {
    let ran = carom("analyze fifteen --level 1 --max-memory 8M", "");
    assert_eq!(ran.says("the memory limit was reached (--max-memory) after").exits(3), "");
}

#[test]
fn a_count_too_large_to_hold_is_a_lower_bound() {
    let rules =
        format!("{COUNTER}var side: 0..1 = 0\nmove up(s: 0..1) {{ n += 1; side = s }}\nminimize moves");
    assert_eq!(analyzed(&rules, "--set top=63", ".")["optimal_solutions"], 1_u64 << 63);
    assert!(
        with_rules(&rules, "analyze p.carom - --set top=70", ".")
            .exits(0)
            .contains("at least 18,446,744,073,709,551,615")
    );
}

#[test]
fn ties_are_broken_and_other_limits_kept() {
    let moves = "move small { n += 1 }\nmove large cost 2 where n < 2 { n += 2 }\n";
    let count =
        |goal: &str| analyzed(&format!("{COUNTER}{moves}{goal}"), "", ".")["optimal_solutions"].clone();
    assert_eq!([count("minimize cost"), count("minimize cost then moves")], [3, 2]);
    let limited = analyzed(&format!("{COUNTER}{moves}minimize cost\nlimit moves to 2"), "", ".");
    assert_eq!(limited["optimal_solutions"], 2);
    assert_eq!(limited["earliest_loss"], json!({ "move": 2, "moves": "small small", "lost": false }));
}

#[test]
fn every_place_that_discards_a_move_is_listed() {
    let found = analyzed(
        &format!(
            "{COUNTER}move up {{ n += 1 }}\nmove down {{ n -= 1 }}\nmove leap {{ n += 2 }}\nminimize moves"
        ),
        "",
        ".",
    );
    let lines: Vec<_> = found["faults"].as_array().unwrap().iter().map(|fault| &fault["line"]).collect();
    assert_eq!(lines, [6, 7]);
}

#[test]
fn each_part_is_taken_away_in_turn() {
    let without = |puzzle: &str, level: &str| -> Vec<String> {
        let found = carom(&format!("analyze {puzzle} - --format json"), level).json().remove(0);
        let line = |each: &Value| {
            ["sort", "name", "answer", "verdict"].map(|key| each[key].to_string()).join(" ").replace('"', "")
        };
        found["without"].as_array().unwrap().iter().map(line).collect()
    };
    let keys = without("keys", "3 5\na.0A1\nb.##.\n#....\n");
    for expected in [
        "firing when walker enters key 8 harder",
        "rule stop at door where door.letter not in held 2 easier",
        "tile key 'a' 8 harder",
        "tile key 'b' 6 same",
    ] {
        assert!(keys.contains(&expected.into()), "{expected} is not in {keys:#?}");
    }
    assert!(
        without("mirrors", "3\n#!#\n...\n...\n").contains(&"firing may reflect at '!' cost 1 0 same".into())
    );
    let cars = without("rush-hour", "......\n......\nAA..B.\n....B.\n......\nCC....\n");
    assert_eq!(
        cars.iter().filter(|line| line.starts_with("mover")).collect::<Vec<_>>(),
        ["mover car 'B' at r2c4 1 easier", "mover car 'C' at r5c0 2 same"]
    );
}

#[test]
fn every_listed_solution_is_optimal_and_different() {
    for (name, text, count) in [
        ("keys", "3 3\n0..\n...\n..1\n", 6),
        ("sokoban-pushes", "######\n#@   #\n# $  #\n#  . #\n#    #\n######\n", 2),
        ("mirrors", "3\n#.!\n...\n!.#\n", 2),
    ] {
        let level = Puzzle::shipped(name).unwrap().level(text).unwrap();
        let found = carom(&format!("solve {name} - --all --format json"), text).json().remove(0);
        let all: BTreeSet<_> =
            found["solutions"].as_array().unwrap().iter().map(|each| each.as_str().unwrap()).collect();
        assert_eq!((all.len(), &found["optimal_solutions"]), (count, &json!(count)), "{name}");
        all.iter().for_each(|moves| assert_eq!(found["answer"], level.replay(moves).unwrap().answer()));
    }
    let ran = carom("solve keys - --all --max-solutions 2", "3 3\n0..\n...\n..1\n");
    assert!(
        ran.exits(0).contains("Optimal solutions: 6\n")
            && ran.out.ends_with("only the first 2 are listed (--max-solutions)\n")
    );
}

#[test]
fn exports_mark_the_optimal_path() {
    let export = |flags: &str| {
        carom(&format!("graph sokoban - {flags}"), "#######\n#@ $ .#\n#######\n").exits(0).to_string()
    };
    let whole: Value = serde_json::from_str(&export("--format json")).unwrap();
    let marked = whole["edges"].as_array().unwrap().iter().filter(|edge| edge["optimal"] == true);
    assert_eq!(marked.map(|edge| edge["move"].as_str().unwrap()).collect::<String>(), "rRR");
    assert_eq!((whole["nodes"].as_array().unwrap().len(), &whole["nodes"][0]["to_win"]), (6, &json!(3)));
    let condensed: Value = serde_json::from_str(&export("--format json --condensed")).unwrap();
    assert_eq!(
        condensed["nodes"].as_array().unwrap().iter().map(|node| &node["states"]).collect::<Vec<_>>(),
        [2, 3, 1]
    );
    assert_eq!(
        export("").lines().filter(|line| line.contains("->") && line.contains("color=red")).count(),
        3
    );
    assert_eq!(export("--format graphml --no-labels").matches(r#"<data key="edge_optimal">true"#).count(), 3);
}

#[test]
fn glyphs_stay_text_in_dot() {
    let rules = "tile floor '&'\ntile goal '\"'\nmover it '\\\\'\nmove go { step it toward right }\nwin when it at goal\nminimize moves";
    let ran = with_rules(rules, "graph p.carom -", "\\&\"");
    assert!(ran.exits(0).contains(r#"label="\\&amp;\"""#), "{}", ran.out);
}

#[test]
fn the_readme_picture_is_current() {
    let ran = carom("solve marbles --level 3 --svg -", "");
    assert!(ran.exits(0) == include_str!("../docs/marbles.svg"), "draw docs/marbles.svg again");
}
