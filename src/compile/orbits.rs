//! The symmetries of a level's board and colours, as they act on packed states.

use itertools::Itertools;
use smallvec::SmallVec;

use super::equivariance::{Equivariance, Isometry, is_only_compared};
use super::layout::{Chunk, Class, Layout, Plane, Slot, Source};
use super::{Machine, Prepared, Reason, Tier, check};
use crate::rules::KindSet;
use crate::search::{Automorphisms, Field};
use crate::world::{Cell, World};

const MAX_PLACES: usize = 1 << 12;
const MAX_WIDTH: usize = 4;
/// The most bits of a plane that are looked up at once.
const DIGIT_BITS: u32 = 8;

/// One word of each of a key's images. Those of isometries that are no symmetries are as the key's own.
type Images = [u64; 8];

/// The turns and mirrorings under which the board, the rules and the starts are the same.
pub struct Reflections {
    width: usize,
    /// Of each word, the bits that stay.
    fixed: Vec<u64>,
    /// For each value of a run of bits and each word, what it adds to the images.
    digits: Vec<(Field, Vec<Images>)>,
    /// The records of each class that has several, which an image must sort again.
    sorted: Vec<Vec<Field>>,
}

/// Groups of classes that differ only in a colour that no rule can tell from another, each with its records.
pub struct Colours {
    width: usize,
    groups: Vec<Vec<Vec<Field>>>,
}

/// Each class of movers, with its first slot and its records. `None` if a record is longer than a word.
fn classes(layout: &Layout) -> Option<Vec<(&Slot, Vec<Field>)>> {
    let with_slot = |class: &Class| {
        let slot = &layout.slots[layout.first_slot(class)?];
        let records = class.records.iter().map(|record| record.iter().exactly_one().ok().map(Chunk::field));
        Some(records.collect::<Option<_>>().map(|records| (slot, records)))
    };
    layout.classes.iter().filter_map(with_slot).collect()
}

impl Machine<'_> {
    fn plain_layout(&self) -> Result<(&Layout, &Prepared), Reason> {
        let (layout, prepared) = self.layout().zip(self.prepared.as_deref()).ok_or("the simulator ran")?;
        check(layout.clock.is_none() && layout.crowd.is_none(), "the state has a clock or a gap")?;
        Ok((layout, prepared))
    }

    /// The image of a start must be a start, since otherwise few states would meet their images.
    pub fn reflections(&self, starts: &[u64]) -> Result<(Reflections, String), Reason> {
        let (world, (layout, prepared)) = (self.world, self.plain_layout()?);
        check(
            world.board.places() <= MAX_PLACES && layout.width <= MAX_WIDTH,
            "the board or the state is large",
        )?;
        let mut maps = Isometry::all().filter(|map| map.keeps_board(world)).collect_vec();
        check(!maps.is_empty(), "the board has no symmetry")?;

        let (mut rules, summary) = (prepared.rules.for_play(), &prepared.summary);
        rules.at_start.clear();
        let is_lone = |&kind: &usize| {
            !summary.spawned.has(kind)
                && prepared.drawn.movers.iter().filter(|mover| mover.kind == kind).count() <= 1
        };
        let (lone, others): (Vec<_>, Vec<_>) = (0..rules.kinds.len()).partition(is_lone);
        let are_apart = others.iter().all(|&kind| layout.exclusive && !rules.kinds[kind].ghost);
        check(are_apart, "two of a kind may share a cell")?;
        let lone = lone.into_iter().map(KindSet::only).fold(KindSet::NONE, |all, kind| all | kind);
        let keeps_constants = |map: Isometry| {
            let frozen = &layout.frozen;
            frozen
                .iter()
                .all(|(&(cell, id), value)| frozen.get(&(map.of_cell(world, cell), id)) == Some(value))
        };
        maps.retain(|&map| {
            keeps_constants(map) && Equivariance { world, rules: &rules, summary, lone, map }.holds()
        });
        check(!maps.is_empty(), "the rules name a direction or a place, or go by reading order")?;

        let keeps_starts = |alone: Reflections| {
            let is_start = |image: &[u64]| starts.chunks(layout.width).any(|start| start == image);
            starts
                .chunks(layout.width)
                .all(|start| is_start(&alone.image(&alone.images(start), 1)[..layout.width]))
        };
        maps.retain(|&map| Reflections::of(world, layout, &[map]).is_some_and(keeps_starts));
        let all = Reflections::of(world, layout, &maps).filter(|_| !maps.is_empty());
        let all = all.ok_or("the start has none of the board's symmetries")?;
        check(
            all.sorted.is_empty() || self.tier() == Tier::Scalar,
            "sorting each image would take too long",
        )?;
        Ok((all, format!("the level is the same in {} ways", maps.len() + 1)))
    }

    pub fn colours(&self) -> Result<(Colours, String), Reason> {
        let (world, (layout, prepared)) = (self.world, self.plain_layout()?);
        check(self.tier() == Tier::Scalar, "the scalar executor did not run")?;
        let (mut rules, summary) = (prepared.rules.for_play(), &prepared.summary);
        rules.at_start.clear();
        // On one cell, reading order goes by fields.
        let are_apart = layout.exclusive && rules.kinds.iter().all(|kind| !kind.ghost);
        check(are_apart && summary.spawned.is_empty(), "two movers may share a cell")?;
        let (classes, mut groups) = (classes(layout).ok_or("a mover takes more than a word")?, Vec::new());
        let is_colour = |&id: &usize| {
            let is_facing = rules.kinds.iter().any(|kind| kind.facing == Some(id));
            world.variables[id].is_state && !summary.written[id] && !is_facing && is_only_compared(&rules, id)
        };
        if let Some(colour) = (0..rules.variables.len()).find(is_colour) {
            let coloured = || classes.iter().filter(|(slot, _)| world.has_field(slot.model.kind, colour));
            let is_whole = |(slot, _): &&(&Slot, _)| {
                coloured()
                    .filter(|(other, _)| other.model.fields[colour] == slot.model.fields[colour])
                    .count()
                    == 1
            };
            let all_but_colour = |(slot, records): &(&Slot, Vec<Field>)| {
                let fixed = (world.state_fields(&slot.model))
                    .filter(|&(id, _)| id != colour && matches!(slot.fields[id], Source::Fixed(_)));
                let places = slot.cells.iter().map(|&part| &layout.parts[part].domain).collect_vec();
                (slot.model.kind, slot.shape.clone(), records.len(), fixed.collect_vec(), places)
            };
            let mut left = coloured().filter(is_whole).collect_vec();
            while let Some(&first) = left.first() {
                let alike = left.extract_if(.., |other| all_but_colour(other) == all_but_colour(first));
                groups.extend(
                    Some(alike.map(|class| class.1.clone()).collect_vec()).filter(|alike| alike.len() > 1),
                );
            }
        }
        let most = groups.iter().map(Vec::len).max().ok_or("no two colours are alike")?;
        Ok((Colours { width: layout.width, groups }, format!("{most} colours are interchangeable")))
    }
}

impl Reflections {
    /// `None` if a cell's image has no place in a key.
    fn of(world: &World, layout: &Layout, maps: &[Isometry]) -> Option<Self> {
        let (width, mut digits, mut sorted) = (layout.width, Vec::new(), Vec::new());
        let image = |lane: usize, cell: Cell| {
            lane.checked_sub(1).and_then(|at| maps.get(at)).map_or(cell, |map| map.of_cell(world, cell))
        };
        for (slot, records) in classes(layout)? {
            let place = &layout.parts[slot.cells[0]];
            let field_bits = place.shift - records[0].shift;
            for &record in &records {
                let mut table = vec![Images::default(); width << place.domain.bits()];
                for (code, lane) in (0..=place.domain.last_code()).cartesian_product(0..8) {
                    let cell = place.domain.decode(code);
                    let cell = if world.board.face(cell) == crate::rules::OFF_BOARD {
                        cell
                    } else {
                        image(lane, cell)
                    };
                    table[code as usize * width + record.word][lane] =
                        place.domain.encode(cell)? << (record.shift + field_bits);
                }
                digits.push((
                    Field { shift: record.shift + field_bits, bits: place.domain.bits(), ..record },
                    table,
                ));
            }
            sorted.extend((records.len() > 1).then_some(records));
        }
        for plane in layout.planes() {
            digits.extend(Self::digits(layout, plane, image)?);
        }
        let mut fixed = vec![u64::MAX; width];
        digits.iter().for_each(|(field, _)| field.set(&mut fixed, 0));
        Some(Self { width, fixed, digits, sorted })
    }

    fn digits(
        layout: &Layout,
        plane: &Plane,
        image: impl Fn(usize, Cell) -> Cell,
    ) -> Option<Vec<(Field, Vec<Images>)>> {
        let (bits, mut digits) = (Some(plane.bits()).filter(|&bits| bits <= DIGIT_BITS)?, Vec::new());
        for part in plane.cells.chunks(plane.cells_a_part) {
            for cells in part.chunks((DIGIT_BITS / bits) as usize) {
                let field =
                    Field { bits: bits * cells.len() as u32, ..layout.field_of_cell(plane, cells[0])? };
                let mut table = vec![Images::default(); layout.width << field.bits];
                for ((at, &cell), lane) in cells.iter().enumerate().cartesian_product(0..8) {
                    let to = layout.field_of_cell(plane, image(lane, cell))?;
                    for (value, words) in (0..).zip(table.chunks_mut(layout.width)) {
                        words[to.word][lane] |= (value >> (at as u32 * bits) & to.last()) << to.shift;
                    }
                }
                digits.push((field, table));
            }
        }
        Some(digits)
    }

    #[inline(always)]
    fn images(&self, key: &[u64]) -> [Images; MAX_WIDTH] {
        let mut images = [Images::default(); MAX_WIDTH];
        for (word, lanes) in images.iter_mut().enumerate().take(key.len()) {
            *lanes = [key[word] & self.fixed[word]; 8];
            for (field, table) in &self.digits {
                let more = &table[field.get(key) as usize * key.len() + word];
                *lanes = std::array::from_fn(|lane| lanes[lane] | more[lane]);
            }
        }
        images
    }

    #[inline(always)]
    fn image(&self, images: &[Images; MAX_WIDTH], lane: usize) -> [u64; MAX_WIDTH] {
        let mut image = images.map(|lanes| lanes[lane]);
        for records in &self.sorted {
            let mut codes: SmallVec<[_; 16]> = records.iter().map(|record| record.get(&image)).collect();
            codes.sort_unstable();
            records.iter().zip(codes).for_each(|(record, code)| record.set(&mut image, code));
        }
        image
    }
}

impl Automorphisms for Reflections {
    fn canonicalise(&self, keys: &mut [u64]) {
        if self.width == 1 && self.sorted.is_empty() {
            return keys
                .iter_mut()
                .for_each(|key| *key = self.images(&[*key])[0].into_iter().fold(*key, u64::min));
        }
        for key in keys.chunks_mut(self.width) {
            let images = self.images(key);
            let least = (1..8).map(|lane| self.image(&images, lane)).fold(self.image(&images, 0), Ord::min);
            key.copy_from_slice(&least[..self.width]);
        }
    }
}

impl Automorphisms for Colours {
    fn canonicalise(&self, keys: &mut [u64]) {
        for key in keys.chunks_mut(self.width) {
            for group in &self.groups {
                // An insertion sort, as a sorting network.
                for at in (1..group.len()).flat_map(|newest| (0..newest).rev()) {
                    let pairs = || group[at].iter().zip(&group[at + 1]);
                    if pairs()
                        .map(|(a, b)| a.get(key).cmp(&b.get(key)))
                        .find(|order| order.is_ne())
                        .is_some_and(|order| order.is_gt())
                    {
                        for (a, b) in pairs() {
                            let codes = [a.get(key), b.get(key)];
                            a.set(key, codes[1]);
                            b.set(key, codes[0]);
                        }
                    }
                }
            }
        }
    }
}
