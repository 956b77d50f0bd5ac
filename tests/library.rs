//! What the library promises besides its answers.

use carom::{Diagnostic, Error, Graph, Level, Move, Options, Outcome, Puzzle, Solution, State};

#[test]
fn levels_outlive_their_puzzle_and_everything_crosses_threads() {
    fn share<T: Clone + Send + Sync + 'static>(value: T) -> T {
        std::thread::spawn(|| value).join().unwrap()
    }
    let levels = share(Puzzle::shipped("sokoban").unwrap()).levels("#@$.#\n\n#@@#");
    let [Ok(level), Err(error)]: [Result<Level, Error>; 2] =
        share(levels.collect::<Vec<_>>()).try_into().unwrap()
    else {
        panic!("only the first is valid")
    };
    let diagnostic: Diagnostic = share(error.diagnostics()[0].clone());
    assert_eq!((diagnostic.code(), diagnostic.line()), ("piece-count", Some(3)));
    let Outcome::Solved(solution) = share(level.solve(&share(Options::new())).unwrap()) else {
        panic!("it is solvable")
    };
    let (solution, graph): (Solution, Graph) = share((solution, level.graph(&Options::new()).unwrap()));
    let (start, only): (State, Move) = share((solution.start(), solution.moves().next().unwrap()));
    assert_eq!([&start, only.state()], [0, 1].map(|node| &graph.states.raw_nodes()[node].weight));
}
