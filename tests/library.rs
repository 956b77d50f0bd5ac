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

#[test]
fn an_analysis_serialises_as_the_command_prints_it() {
    const LEVEL: &str = "#######\n#@    #\n# $ # #\n#    .#\n#######";
    let level = Puzzle::shipped("sokoban").unwrap().level(LEVEL).unwrap();
    let analysis = level.analyze(&Options::new()).unwrap();
    assert_eq!(analysis.answer, Some(carom::Answer::Number(7)));
    let mut printed = crate::run::carom("analyze sokoban - --format json", LEVEL).json().remove(0);
    printed
        .as_object_mut()
        .unwrap()
        .retain(|name, _| !["level", "title", "seconds"].contains(&name.as_str()));
    assert_eq!(serde_json::to_value(analysis).unwrap(), printed);
    assert_eq!(level.analyze(&Options::new().max_states(2)).unwrap_err().limit(), Some(carom::Limit::States));
}

#[test]
fn a_game_refuses_illegal_moves_and_its_hints_win() {
    use carom::unstable::game::{Hint, Standing};
    let options = Options::new();
    let mut game =
        Puzzle::shipped("sokoban").unwrap().level("######\n#@ $.#\n######").unwrap().game(&options);
    let legal: Vec<_> = game.legal().collect();
    assert!((0..9).filter(|number| !legal.contains(number)).all(|number| !game.play(number)));
    for to_go in [2, 1] {
        let Hint::Play { number, cost, .. } = game.hint(&options)() else { panic!("it can be won") };
        assert!(cost == to_go && game.play(number));
    }
    assert!(game.standing() == Standing::Won(Some(2)));
    assert!(game.undo() && game.standing() == Standing::Playing);
}
