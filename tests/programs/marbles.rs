//! A contestant's solution to `marbles`. Its arguments are a mistake to make, and the most tilts.

use std::collections::HashSet;

fn main() {
    let mistake = std::env::args().nth(1).unwrap_or_default();
    let most: u32 = std::env::args().nth(2).map_or(10, |most| most.parse().unwrap());
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    let words: Vec<_> = input.split_whitespace().collect();
    let (width, board) = (words[1].parse::<isize>().unwrap(), words[2..].concat().into_bytes());
    let find = |glyph: u8| board.iter().position(|&cell| cell == glyph).unwrap() as isize;
    let hole = find(b'O');
    let roll = |mut at: isize, step: isize| {
        while at != hole && board[(at + step) as usize] != b'#' {
            at += step;
        }
        at
    };

    let mut frontier = vec![(find(b'R'), find(b'B'))];
    let mut seen: HashSet<_> = frontier.iter().copied().collect();
    for tilts in 1..=most + u32::from(mistake == "one-tilt-too-many") {
        for (red, blue) in std::mem::take(&mut frontier) {
            for step in [-width, 1, width, -1] {
                let (mut new_red, mut new_blue) = (roll(red, step), roll(blue, step));
                let red_leads = (red - blue) * step > 0;
                if new_red == hole && (new_blue != hole || (mistake == "blue-sinks-later" && red_leads)) {
                    return println!("{tilts}");
                }
                let leader_stood_still = new_red == red || new_blue == blue;
                if new_blue == hole {
                    continue;
                } else if new_red == new_blue && !(mistake == "no-stop-at-wall" && leader_stood_still) {
                    *(if red_leads { &mut new_blue } else { &mut new_red }) -= step;
                }
                if seen.insert((new_red, new_blue)) {
                    frontier.push((new_red, new_blue));
                }
            }
        }
    }
    println!("-1");
}
