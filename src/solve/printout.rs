//! What `--format answer` prints for a level: the rules' `output`, or else the answer.

use super::Solution;
use crate::budget::{Budget, Limit};
use crate::level::board_text;
use crate::replay::{Steps, played, spell};
use crate::rules::{Expr, Output, Printed, Reads, Rules, Wording};
use crate::sim::Sim;
use crate::world::{Eval, Locals, Position, Trouble, Value, World};

/// Whether the output needs a solution's moves, and not only its cost.
pub fn prints_moves(rules: &Rules) -> bool {
    let mut lines = rules.notes.output.iter().flat_map(|output| &output.solved);
    lines.any(|line| {
        needs_play(rules, line) || line.wording.mentions(&|part| matches!(part, Wording::Solution))
    })
}

/// Whether a line needs the moves to be made.
fn needs_play(rules: &Rules, line: &Printed) -> bool {
    let varies = |part: &Expr| match part.reads() {
        Reads::Operands | Reads::Local(_) => false,
        Reads::Measure(id) => !rules.minimize.contains(&id),
        _ => true,
    };
    line.from_step.is_some()
        || line.wording.reads(&varies)
        || line.wording.mentions(&|part| matches!(part, Wording::Board))
}

/// The lines between two levels.
pub fn between(rules: &Rules) -> String {
    rules.notes.output.iter().flat_map(|output| &output.between).flat_map(|line| [line, "\n"]).collect()
}

/// The lines for a level that has a number in its file. Without a solution, it is unsolvable.
pub fn printout(
    world: &World,
    drawn: &Position,
    solution: Option<&Solution>,
    case: usize,
    budget: &Budget,
) -> Result<String, Limit> {
    let rules = &world.rules;
    let lines =
        |output: &'_ Output| if solution.is_some() { output.solved.len() } else { output.unsolvable.len() };
    let Some(output) = rules.notes.output.as_ref().filter(|output| lines(output) > 0) else {
        return Ok(
            solution.map_or_else(|| rules.unsolvable.clone(), |solution| solution.answer.to_string()) + "\n"
        );
    };
    let no_steps = Steps::default();
    let steps = solution.map_or(&no_steps, |solution| &solution.steps);
    let mut printer = Printer { world, budget, steps, locals: Locals::new(rules), text: String::new() };
    printer.locals.values[output.case] = Value::One(case as i64);
    let Some(solution) = solution else {
        output.unsolvable.iter().try_for_each(|line| printer.line(&line.wording, drawn, ""))?;
        return Ok(printer.text);
    };
    printer.locals.values[output.answer] = Value::One(solution.answer);
    let (sim, mut end) = (Sim::new(world, budget), None);
    if output.solved.iter().any(|line| line.from_step.is_none() && needs_play(rules, line)) {
        end = steps.play(sim).try_fold(None, |_, step| step.map(Some))?;
    }
    for line in &output.solved {
        let Some(first) = line.from_step else {
            printer.locals.measures.clone_from(&solution.totals);
            printer.line(&line.wording, end.as_ref().map_or(drawn, |end| &played(end).position), "")?;
            continue;
        };
        printer.locals.measures = vec![0; rules.measures.len()];
        for (index, step) in steps.play(sim).enumerate() {
            let step = step?;
            let totals = printer.locals.measures.iter_mut().zip(&played(&step).measures);
            totals.for_each(|(total, more)| *total = total.saturating_add(*more));
            if index >= first {
                printer.line(&line.wording, &played(&step).position, &step.spelling)?;
            }
        }
    }
    Ok(printer.text)
}

struct Printer<'a> {
    world: &'a World,
    budget: &'a Budget,
    steps: &'a Steps,
    locals: Locals,
    text: String,
}

impl Printer<'_> {
    fn line(&mut self, wording: &Wording, position: &Position, spelling: &str) -> Result<(), Limit> {
        self.write(wording, position, spelling)?;
        self.text.push('\n');
        self.budget.allow_memory(2 * self.text.len() as u64)
    }

    fn write(&mut self, wording: &Wording, position: &Position, spelling: &str) -> Result<(), Limit> {
        let budget = self.budget.for_one_move(self.world.board.places());
        let mut eval = Eval::new(self.world, position, &mut self.locals, &budget);
        match wording {
            Wording::Text(text) => self.text += &eval.text(text)?,
            Wording::Join(parts) => parts.iter().try_for_each(|part| self.write(part, position, spelling))?,
            Wording::If(condition, then, otherwise) => match eval.holds(condition) {
                Ok(holds) => self.write(if holds { then } else { otherwise }, position, spelling)?,
                Err(Trouble::Fault(_)) => self.text.push('?'),
                Err(Trouble::Limit(limit)) => return Err(limit),
            },
            Wording::Solution => self.text += &spell(self.steps, &self.world.rules.separator),
            Wording::Board => self.text += board_text(self.world, position).trim_end_matches('\n'),
            Wording::Move => self.text += spelling,
        }
        Ok(())
    }
}
