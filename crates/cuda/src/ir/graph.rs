//! Walks and dominators of a graph whose nodes are numbered from 0.

use std::collections::BTreeSet;
use std::ops::BitOr;

pub type Nodes = BTreeSet<usize>;

/// The starts, and all that can be reached from them.
pub fn reach<Next: IntoIterator<Item = usize>>(
    starts: impl IntoIterator<Item = usize>,
    mut next: impl FnMut(usize) -> Next,
) -> Nodes {
    let (mut pending, mut found) = (Vec::from_iter(starts), Nodes::new());
    while let Some(node) = pending.pop() {
        if found.insert(node) {
            pending.extend(next(node));
        }
    }
    found
}

/// Gives each node the facts of all from which it can be reached.
pub fn spread<Facts>(facts: &mut [Facts], edges: &[Vec<usize>])
where
    Facts: Copy + PartialEq + BitOr<Output = Facts>,
{
    let mut pending = Vec::from_iter(0..facts.len());
    while let Some(from) = pending.pop() {
        for &to in &edges[from] {
            let all = facts[to] | facts[from];
            if std::mem::replace(&mut facts[to], all) != all {
                pending.push(to);
            }
        }
    }
}

pub fn reversed(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut reversed = vec![Vec::new(); edges.len()];
    for (from, targets) in edges.iter().enumerate() {
        for &to in targets {
            reversed[to].push(from);
        }
    }
    reversed
}

fn postorder(edges: &[Vec<usize>], root: usize) -> Vec<usize> {
    let (mut order, mut seen) = (Vec::new(), vec![false; edges.len()]);
    let mut path = vec![(root, edges[root].iter())];
    seen[root] = true;
    while let Some((node, targets)) = path.last_mut() {
        match targets.find(|it| !seen[**it]) {
            Some(&next) => {
                seen[next] = true;
                path.push((next, edges[next].iter()));
            }
            None => {
                order.push(*node);
                path.pop();
            }
        }
    }
    order
}

fn ranks_in(order: &[usize], count: usize) -> Vec<usize> {
    let mut ranks = vec![0; count];
    for (rank, &node) in order.iter().enumerate() {
        ranks[node] = rank;
    }
    ranks
}

pub struct Dominators {
    /// The root is its own parent. A node that it does not reach has none.
    parents: Vec<Option<usize>>,
    /// In the graph's postorder.
    ranks: Vec<usize>,
    /// In the tree's postorder: the first and the last of each node's subtree.
    spans: Vec<(usize, usize)>,
}

impl Dominators {
    /// By the iteration of Cooper, Harvey and Kennedy.
    pub fn new(edges: &[Vec<usize>], root: usize) -> Self {
        let (order, sources) = (postorder(edges, root), reversed(edges));
        let ranks = ranks_in(&order, edges.len());
        let mut tree = Self {
            parents: vec![None; edges.len()],
            ranks,
            spans: Vec::new(),
        };
        tree.parents[root] = Some(root);
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for &node in order.iter().rev().skip(1) {
                let placed = sources[node].iter().copied().filter(|it| tree.has(*it));
                let parent = placed.reduce(|one, other| tree.common_ancestor(one, other));
                has_changed |= std::mem::replace(&mut tree.parents[node], parent) != parent;
            }
        }
        tree.measure(root);
        tree
    }

    fn common_ancestor(&self, mut one: usize, mut other: usize) -> usize {
        while one != other {
            let lower = if self.ranks[one] < self.ranks[other] {
                &mut one
            } else {
                &mut other
            };
            *lower = self.parents[*lower].expect("only placed nodes are compared");
        }
        one
    }

    fn measure(&mut self, root: usize) {
        let count = self.parents.len();
        let upwards: Vec<_> = (0..count)
            .map(|it| Vec::from_iter(self.parent(it)))
            .collect();
        let order = postorder(&reversed(&upwards), root);
        self.spans = ranks_in(&order, count)
            .into_iter()
            .map(|it| (it, it))
            .collect();
        for node in order {
            if let Some(parent) = self.parent(node) {
                self.spans[parent].0 = self.spans[parent].0.min(self.spans[node].0);
            }
        }
    }

    pub fn has(&self, node: usize) -> bool {
        self.parents[node].is_some()
    }

    pub fn parent(&self, node: usize) -> Option<usize> {
        self.parents[node].filter(|it| *it != node)
    }

    pub fn dominates(&self, upper: usize, lower: usize) -> bool {
        let (first, last) = self.spans[upper];
        self.has(upper) && self.has(lower) && (first..=last).contains(&self.spans[lower].1)
    }

    /// In an order in which only the edges that close a cycle lead back.
    pub fn position(&self, node: usize) -> usize {
        self.ranks.len() - self.ranks[node]
    }

    /// Whether an edge of the graph closes a cycle.
    pub fn leads_back(&self, from: usize, to: usize) -> bool {
        self.ranks[to] >= self.ranks[from]
    }
}
