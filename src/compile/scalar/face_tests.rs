//! Conditions on a cell that go by its face alone, given a number or two. Each face is tested once while those stay.

use super::Run;
use super::arena::Set;
use crate::rules::{Binary, Expr, ExprKind, LocalId, Rules, Sort, Unary, VariableId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Input {
    Local(LocalId),
    Global(VariableId),
}

/// A bit for each face that has been tested without a fault, and for each that passed.
#[derive(Clone, Copy, Default)]
pub struct Verdicts {
    inputs: [i64; 2],
    known: u64,
    holds: u64,
}

/// What else a filter's condition reads, if it is such a test.
pub fn inputs(rules: &Rules, set: &Expr) -> Option<Vec<Input>> {
    let ExprKind::Filter(local, _, condition) = &set.kind else { return None };
    let mut inputs = Vec::new();
    let is_fit = matches!(set.ty.sort(), Sort::Cell(_)) && rules.faces.len() <= u64::BITS as usize;
    (is_fit && goes_by_face(condition, *local, &mut inputs) && inputs.len() <= 2).then_some(inputs)
}

fn goes_by_face(part: &Expr, member: LocalId, inputs: &mut Vec<Input>) -> bool {
    use Binary::*;
    let mut reads = |input| {
        inputs.extend(Some(input).filter(|input| !inputs.contains(input)));
        true
    };
    match &part.kind {
        _ if !matches!(part.ty.sort(), Sort::Int | Sort::Bool | Sort::Enum(_) | Sort::Direction) => false,
        _ if part.ty.is_set() => false,
        ExprKind::Literal(_) | ExprKind::Number(_) | ExprKind::Constant(_) => true,
        &ExprKind::Local(local) => reads(Input::Local(local)),
        &ExprKind::Variable(id, None) => reads(Input::Global(id)),
        ExprKind::FaceValue(_, cell) => cell.is_local(member),
        ExprKind::Binary(Member, cell, set) => {
            cell.is_local(member) && matches!(set.kind, ExprKind::Tiles(_) | ExprKind::Faces(_))
        }
        ExprKind::And(..)
        | ExprKind::Or(..)
        | ExprKind::If(..)
        | ExprKind::Unary(Unary::Not | Unary::Negate | Unary::Abs | Unary::Sign, _)
        | ExprKind::Binary(Add | Subtract | Multiply | Divide | Modulo | Min | Max, ..)
        | ExprKind::Binary(Equal | Less | LessOrEqual, ..) => {
            let mut all = true;
            part.each_operand(|operand| all &= goes_by_face(operand, member, inputs));
            all
        }
        _ => false,
    }
}

impl Run<'_> {
    /// Forgets a test's verdicts if its inputs have changed.
    #[inline]
    pub fn refresh(&mut self, local: LocalId, inputs: &[Input]) {
        let mut now = [0; 2];
        for (value, input) in now.iter_mut().zip(inputs) {
            *value = match *input {
                Input::Local(local) => self.m.singles[local],
                Input::Global(id) => self.m.state.globals[id],
            };
        }
        if self.m.verdicts[local].inputs != now {
            self.m.verdicts[local] = Verdicts { inputs: now, ..Verdicts::default() };
        }
    }

    #[inline]
    pub fn face_passes(&mut self, local: LocalId, cell: i64, test: impl Fn(&mut Self, i64) -> bool) -> bool {
        let face = self.face(cell);
        if self.m.verdicts[local].known >> face & 1 == 0 {
            let holds = test(self, cell) && !self.is_dead;
            let verdicts = &mut self.m.verdicts[local];
            verdicts.known |= u64::from(!self.is_dead) << face;
            verdicts.holds |= u64::from(holds) << face;
        }
        self.m.verdicts[local].holds >> face & 1 == 1
    }

    #[inline(never)]
    pub fn filter_by_face(
        &mut self,
        local: LocalId,
        cells: Set,
        test: impl Fn(&mut Self, i64) -> bool,
    ) -> Set {
        self.kept_by_words(cells, |s, cells| {
            let (Verdicts { known, holds, .. }, mut met, mut kept) = (s.m.verdicts[local], 0, 0);
            for cell in cells.cells() {
                let face = s.face(cell) % u64::BITS;
                (met, kept) = (met | 1 << face, kept | (holds >> face & 1) << (cell & 63));
                s.meter.work += 1;
            }
            if met & !known == 0 {
                return kept;
            }
            let mut passes = |cell| !s.is_dead && s.face_passes(local, cell, &test);
            cells.cells().fold(0, |kept, cell| kept | u64::from(passes(cell)) << (cell & 63))
        })
    }
}
