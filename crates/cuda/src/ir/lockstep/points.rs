//! Finds where lanes must be together: between two uses of a variable whose order matters, unless
//! the block's barrier is there.
//!
//! That is right after the first use. If only some lanes come to that, it is where they rejoin the
//! others. So code that synchronizes as CUDA asks gets few such points.

use super::effects::{Effect, Uses};
use super::pointers::Variables;
use crate::ir::flow::Flow;
use crate::ir::graph::Nodes;
use crate::ir::syntax::Instruction;

pub struct Point<'a> {
    pub before: Instruction<'a>,
    /// Whether the lanes go on to read what only some of them have stored.
    pub rereads: bool,
}

/// The code that a block's lanes may have passed separately: a branch's sides, or a loop.
#[derive(Clone, Copy, Default)]
struct Region {
    uses: Uses,
    /// The stores, without those of a loop that ends here.
    of_sides: Variables,
    /// The block at whose end they were last together.
    start: Option<usize>,
}

struct Search<'f, 'a> {
    flow: &'f Flow<'a>,
    /// For each block, with the instruction's index.
    effects: Vec<Vec<(usize, Effect)>>,
    /// For each block, the region that ends at it.
    regions: Vec<Region>,
}

pub fn find<'a>(
    flow: &Flow<'a>,
    effect_of: impl Fn(&Instruction<'a>) -> Option<Effect>,
) -> Vec<Point<'a>> {
    let effects = flow.blocks.iter().map(|block| {
        let numbered = block.instructions.iter().enumerate();
        Vec::from_iter(numbered.filter_map(|(at, it)| Some((at, effect_of(it)?))))
    });
    let mut search = Search {
        flow,
        effects: effects.collect(),
        regions: vec![Region::default(); flow.blocks.len()],
    };
    let mut order = Vec::from_iter((0..flow.blocks.len()).filter(|it| flow.dominators.has(*it)));
    order.sort_by_key(|it| flow.dominators.position(*it));
    let blocks = search.effects.iter();
    let uses = Vec::from_iter(blocks.map(|all| Uses::of_all(all.iter().map(|it| it.1.uses()))));
    search.find_loops(&order, &uses);
    search.find_branches(&order, &uses);
    search.forget_short_circuits();
    let (at_ends, mut found) = (search.look_ahead(&order), Vec::new());
    for block in order {
        found.extend(search.point_at_start(block, at_ends[block]));
        found.extend(search.points_within(block, at_ends[block]));
    }
    found
}

impl<'a> Search<'_, 'a> {
    fn find_loops(&mut self, order: &[usize], uses: &[Uses]) {
        let tree = &self.flow.dominators;
        let mut children = vec![Vec::new(); uses.len()];
        for (block, parent) in order.iter().filter_map(|&it| Some((it, tree.parent(it)?))) {
            children[parent].push(block);
        }
        for found in self.flow.loops() {
            let inside = found.blocks.iter();
            let of_loop = Uses::of_all(inside.clone().map(|it| uses[*it]));
            let next = inside.flat_map(|it| &children[*it]);
            for &after in next.filter(|it| !found.blocks.contains(it)) {
                let region = &mut self.regions[after];
                region.uses |= of_loop;
                if region.start.is_none_or(|it| found.blocks.contains(&it)) {
                    region.start = tree.parent(found.header);
                }
            }
        }
    }

    fn find_branches(&mut self, order: &[usize], uses: &[Uses]) {
        let tree = &self.flow.dominators;
        for &join in order {
            let (top, mut seen) = (tree.parent(join), Nodes::new());
            let sources = self.flow.predecessors[join].iter();
            for &source in sources.filter(|it| tree.has(**it) && !tree.leads_back(**it, join)) {
                let upwards = std::iter::successors(Some(source), |it| tree.parent(*it));
                for block in upwards.take_while(|it| Some(*it) != top && seen.insert(*it)) {
                    let passed = uses[block] | self.regions[block].uses;
                    let region = &mut self.regions[join];
                    region.uses |= passed;
                    region.of_sides |= passed.stores;
                    region.start = region.start.or(top);
                }
            }
        }
    }

    /// A loop's `a && b` ends in a test of the result, which the optimizer should take apart.
    fn forget_short_circuits(&mut self) {
        for (at, block) in self.flow.blocks.iter().enumerate() {
            let first = block.instructions[0];
            if first.opcode == "phi" && first.result == self.flow.condition(at) {
                self.regions[at] = Region::default();
            }
        }
    }

    /// For each block's end, the uses that lie ahead, and that no later point keeps in order.
    fn look_ahead(&self, order: &[usize]) -> Vec<Uses> {
        let mut at_ends = vec![Uses::default(); self.regions.len()];
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for &block in order.iter().rev() {
                for (earlier, uses) in self.passed_back(block, at_ends[block]) {
                    let all = at_ends[earlier] | uses;
                    has_changed |= std::mem::replace(&mut at_ends[earlier], all) != all;
                }
            }
        }
        at_ends
    }

    /// What lies ahead of the blocks before this one, by way of it.
    fn passed_back(&self, block: usize, at_end: Uses) -> impl Iterator<Item = (usize, Uses)> {
        let (ahead, region) = (self.at_start(block, at_end), self.regions[block]);
        let inside = self.flow.predecessors[block].iter().map(move |&source| {
            let mut uses = ahead.apart_from(region.uses);
            // A loop that fills an array under a test would otherwise wait for itself.
            if self.flow.dominators.leads_back(source, block) {
                uses.overwrites = 0;
            }
            (source, uses)
        });
        // The point at a region's end does nothing for a use before the region.
        let overwrites = ahead.overwrites | region.of_sides;
        let before = Uses {
            overwrites,
            ..ahead
        };
        inside.chain(region.start.map(|it| (it, before)))
    }

    fn at_start(&self, block: usize, at_end: Uses) -> Uses {
        let backwards = self.effects[block].iter().rev();
        backwards.fold(at_end, |ahead, (_, effect)| match effect {
            Effect::Barrier => Uses::default(),
            _ => ahead | effect.uses(),
        })
    }

    fn point_at_start(&self, block: usize, at_end: Uses) -> Option<Point<'a>> {
        let (ahead, region) = (self.at_start(block, at_end), self.regions[block]);
        let mut instructions = self.flow.blocks[block].instructions.iter();
        ahead.must_follow(region.uses).then_some(Point {
            before: *instructions.find(|it| it.opcode != "phi")?,
            rereads: ahead.reads & region.of_sides != 0,
        })
    }

    fn points_within(&self, block: usize, at_end: Uses) -> Vec<Point<'a>> {
        // Only a join is copied. Elsewhere a point would just keep two like sides from merging.
        let sources = &self.flow.predecessors[block];
        let is_side = matches!(sources[..], [it] if self.flow.successors[it].len() > 1);
        let (mut ahead, mut found) = (at_end, Vec::new());
        for &(at, effect) in self.effects[block].iter().rev() {
            let is_needed = match effect {
                Effect::Access(uses) if is_side => ahead.reads & uses.writes != 0,
                _ => ahead.must_follow(effect.uses()),
            };
            let next = self.flow.blocks[block].instructions.get(at + 1);
            found.extend(next.filter(|_| is_needed).map(|&before| Point {
                before,
                rereads: false,
            }));
            ahead = match effect {
                Effect::Barrier => Uses::default(),
                _ if is_needed => ahead.apart_from(effect.uses()) | effect.uses(),
                _ => ahead | effect.uses(),
            };
        }
        found
    }
}
