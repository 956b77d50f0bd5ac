//! Cases of a corridor to walk along, of which each is a line with `@` and `G`. With an argument, a flag is never cleared.

fn main() {
    let (input, keeps_flag) = (std::io::read_to_string(std::io::stdin()).unwrap(), std::env::args().len() > 1);
    let mut is_blocked = false;
    for (row, case) in input.lines().skip(2).step_by(2).zip(1..) {
        let (from, to) = (row.find('@').unwrap(), row.find('G').unwrap());
        is_blocked = row[from.min(to)..from.max(to)].contains('#') || (is_blocked && keeps_flag);
        println!("Case {case}: {}", if is_blocked { "none".into() } else { from.abs_diff(to).to_string() });
    }
}
