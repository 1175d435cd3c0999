//! The control structure of a function: how its blocks nest, and where each instruction stands.

use std::ops::Range;

use smallvec::SmallVec;

use super::code::{Arity, BlockKind, Code, Depth, Kind, Site};
use super::diamond::Diamond;
use super::effect::Effect;
use super::index_type;
use super::marker::{Marker, Reach};

index_type!(ConstructId);
index_type!(ScopeId);
index_type!(DiamondId);
index_type! {
    /// Straight-line code, but for diamonds. Earlier instructions outside them dominate later ones.
    Block
}

/// A `block`, `loop`, `if`, `try` or `try_table`, or the function itself.
#[derive(Debug)]
pub struct Construct {
    pub kind: BlockKind,
    pub arity: Arity,
    pub begin: Site,
    pub end: Site,
    /// The `else`, first `catch` or `end` that closes the first arm.
    pub first_arm_end: Site,
    /// The branches to its label. A `try_table` among them stands for any throw in its body.
    pub branches: SmallVec<Site, 2>,
    /// The instructions at which control passes to its end without a branch.
    pub fallthroughs: SmallVec<Site, 2>,
    /// The innermost loop around it.
    pub outer_loop: Option<ConstructId>,
    /// How many loops enclose its body.
    pub loop_depth: u32,
    pub has_call: bool,
    /// For a loop: whether there is another inside it.
    pub has_loop: bool,
    pub diamond: Option<DiamondId>,
}

/// One arm of a construct. It holds the sites after `start`, up to and including `end`.
#[derive(Clone, Copy, Debug)]
pub struct Scope {
    pub start: Site,
    pub end: Site,
    pub construct: ConstructId,
    pub innermost_loop: Option<ConstructId>,
    pub parent: ScopeId,
    /// A farther ancestor, spaced so that a search takes logarithmic time.
    jump: ScopeId,
    depth: u32,
}

impl Scope {
    pub fn contains(&self, site: Site) -> bool {
        self.start < site && site <= self.end
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Plain,
    /// Runs only on one side of a diamond. The site is the control instruction that opens that side.
    Arm(DiamondId, Site),
    DiamondControl(DiamondId),
    /// The start or end of a block that holds no control flow, and so means nothing.
    Bracket,
}

#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub scope: ScopeId,
    pub block: Block,
    pub role: Role,
    /// In the input body.
    pub offset: u32,
}

/// A checked copy that an earlier run made.
#[derive(Debug)]
pub struct Copied {
    pub own: Range<Site>,
    /// With the code that it stands in front of.
    pub whole: Range<Site>,
}

#[derive(Debug, Default)]
pub struct Layout {
    /// In order.
    pub copies: Vec<Copied>,
    pub constructs: Vec<Construct>,
    pub diamonds: Vec<Diamond>,
    scopes: Vec<Scope>,
    places: Vec<Place>,
}

impl Layout {
    /// The innermost first.
    pub fn loops_around(&self, site: Site) -> impl Iterator<Item = &Construct> {
        std::iter::successors(self.loop_at(site), |inner| Some(self.construct(inner.outer_loop?)))
    }

    pub fn of(code: &Code) -> Layout {
        let mut layout = Layout { places: Vec::with_capacity(code.instrs.len()), ..Layout::default() };
        let mut open: Vec<ScopeId> = Vec::new();
        let (mut controls, mut last_with_several_results) = (Vec::new(), Site(0));
        for site in code.sites() {
            let scope = open.last().copied().unwrap_or_default();
            let offset = code.instrs[site.index()].origin.offset;
            layout.places.push(Place { scope, block: Block(0), role: Role::Plain, offset });
            let kind = code.kind(site);
            if matches!(kind, Kind::Opaque(_, arity) if arity.outputs > 1) {
                last_with_several_results = site;
            }
            match *kind {
                Kind::Entry => open.push(layout.begin(BlockKind::Block, Arity::new(0, code.results), site, None)),
                Kind::Begin(block, arity) => {
                    if let BlockKind::TryTable(targets) = block {
                        layout.branch(&open, site, code.targets(targets));
                    }
                    open.push(layout.begin(block, arity, site, Some(scope)));
                }
                Kind::Else | Kind::Catch(_) | Kind::End => {
                    open.pop();
                    let Scope { construct, parent, .. } = layout.close_arm(code, scope, site);
                    if *kind != Kind::End {
                        open.push(layout.open_arm(construct, site, Some(parent)));
                    }
                }
                Kind::Br(depth) | Kind::BrIf(depth) | Kind::Opaque(Effect::Branch(depth), _) => {
                    layout.branch(&open, site, &[depth]);
                }
                Kind::BrTable(targets) => layout.branch(&open, site, code.targets(targets)),
                Kind::Opaque(Effect::Exit, _) => {}
                Kind::Opaque(Effect::Call(_), _) => {
                    let construct = layout.scope(scope).construct;
                    layout.constructs[construct.index()].has_call = true;
                    continue;
                }
                _ => continue,
            }
            controls.push(site);
            if *kind == Kind::End {
                layout.absorb_small_construct(code, &mut controls, last_with_several_results);
            }
        }
        let mut controls = controls.iter().peekable();
        let mut block = Block(0);
        for (index, place) in layout.places.iter_mut().enumerate() {
            place.block = block;
            block.0 += u32::from(controls.next_if(|site| site.index() == index).is_some());
        }
        layout.find_copies(code);
        layout
    }

    fn find_copies(&mut self, code: &Code) {
        for &Construct { begin, end, .. } in &self.constructs {
            let is_outermost = self.copies.last().is_none_or(|last| last.own.end <= begin);
            let Some(marker) = Marker::of(&code.instrs[begin.index()..]).filter(|_| is_outermost) else { continue };
            let last = match (marker.reach, code.kind(end.next())) {
                (Reach::Block, _) => self.scope_at(begin).end,
                (Reach::Loop, Kind::Begin(BlockKind::Loop, _)) => self.scope_at(end.next().next()).end,
                (Reach::Loop | Reach::Nothing, _) => end,
            };
            self.copies.push(Copied { own: begin..end.next(), whole: begin..last.next() });
        }
    }

    pub fn is_in_copy(&self, site: Site) -> bool {
        self.copies
            .get(self.copies.partition_point(|copy| copy.own.end <= site))
            .is_some_and(|copy| copy.own.start <= site)
    }

    pub fn place(&self, site: Site) -> &Place {
        &self.places[site.index()]
    }

    pub fn block_count(&self) -> usize {
        self.places.last().map_or(0, |place| place.block.index() + 1)
    }

    /// Whether the instruction stands in an arm of a diamond.
    pub fn is_conditional(&self, site: Site) -> bool {
        matches!(self.place(site).role, Role::Arm(..))
    }

    pub fn scope(&self, scope: ScopeId) -> &Scope {
        &self.scopes[scope.index()]
    }

    pub fn construct(&self, construct: ConstructId) -> &Construct {
        &self.constructs[construct.index()]
    }

    pub fn scope_at(&self, site: Site) -> &Scope {
        self.scope(self.place(site).scope)
    }

    /// The construct that the `Begin`, `Else`, `Catch` or `End` at `site` belongs to.
    pub fn construct_at(&self, code: &Code, site: Site) -> ConstructId {
        let inside = u32::from(matches!(code.kind(site), Kind::Begin(..)));
        self.scope_at(Site(site.0 + inside)).construct
    }

    pub fn loop_at(&self, site: Site) -> Option<&Construct> {
        self.scope_at(site).innermost_loop.map(|id| self.construct(id))
    }

    /// The outermost scope around `site` that does not hold `other`, unless the innermost does.
    pub fn outermost_without(&self, site: Site, other: Site) -> Option<&Scope> {
        let mut scope = self.scope_at(site);
        if scope.contains(other) {
            return None;
        }
        while scope.depth > 0 {
            let ancestors = [scope.jump, scope.parent].map(|id| self.scope(id));
            let Some(next) = ancestors.into_iter().find(|next| !next.contains(other)) else { break };
            scope = next;
        }
        Some(scope)
    }

    /// The innermost scope that holds both sites.
    pub fn common_scope(&self, site: Site, other: Site) -> &Scope {
        self.outermost_without(site, other).map_or(self.scope_at(site), |scope| self.scope(scope.parent))
    }

    fn begin(&mut self, kind: BlockKind, arity: Arity, site: Site, outer: Option<ScopeId>) -> ScopeId {
        let outer_loop = outer.and_then(|scope| self.scope(scope).innermost_loop);
        let outer_depth = outer_loop.map_or(0, |id| self.construct(id).loop_depth);
        if let (Some(outer), BlockKind::Loop) = (outer_loop, kind) {
            self.constructs[outer.index()].has_loop = true;
        }
        self.constructs.push(Construct {
            kind,
            arity,
            begin: site,
            end: site,
            first_arm_end: site,
            branches: SmallVec::new(),
            fallthroughs: SmallVec::new(),
            outer_loop,
            loop_depth: outer_depth + u32::from(kind == BlockKind::Loop),
            has_call: false,
            has_loop: false,
            diamond: None,
        });
        self.open_arm(ConstructId::new(self.constructs.len() - 1), site, outer)
    }

    fn open_arm(&mut self, id: ConstructId, start: Site, parent: Option<ScopeId>) -> ScopeId {
        let construct = self.construct(id);
        let innermost_loop = if construct.kind == BlockKind::Loop { Some(id) } else { construct.outer_loop };
        let (depth, jump) = parent.map_or((0, ScopeId(0)), |parent| {
            let near = self.scope(parent);
            let far = self.scope(near.jump);
            let evenly_spaced = near.depth - far.depth == far.depth - self.scope(far.jump).depth;
            (near.depth + 1, if evenly_spaced { far.jump } else { parent })
        });
        let parent = parent.unwrap_or_default();
        self.scopes.push(Scope { start, end: start, construct: id, innermost_loop, parent, jump, depth });
        ScopeId::new(self.scopes.len() - 1)
    }

    fn close_arm(&mut self, code: &Code, id: ScopeId, site: Site) -> Scope {
        self.scopes[id.index()].end = site;
        let scope = *self.scope(id);
        let falls_through = self.passes_on(code, Site(site.0 - 1));
        let construct = &mut self.constructs[scope.construct.index()];
        construct.end = site;
        if falls_through {
            construct.fallthroughs.push(site);
        }
        if scope.start == construct.begin {
            construct.first_arm_end = site;
            if construct.kind == BlockKind::If && *code.kind(site) == Kind::End {
                construct.fallthroughs.push(construct.begin);
            }
        }
        let (has_call, outer) = (construct.has_call, self.scope(scope.parent).construct);
        self.constructs[outer.index()].has_call |= has_call;
        scope
    }

    /// Whether the instruction after `site` can run after it. Compilers end many loops with a branch to the outside.
    fn passes_on(&self, code: &Code, site: Site) -> bool {
        match (code.kind(site), self.construct(self.scope_at(site).construct)) {
            (Kind::End, Construct { kind, fallthroughs, branches, .. }) => {
                !fallthroughs.is_empty() || *kind != BlockKind::Loop && !branches.is_empty()
            }
            (kind, _) => kind.falls_through(),
        }
    }

    fn branch(&mut self, open: &[ScopeId], site: Site, depths: &[Depth]) {
        for depth in depths {
            let target = self.scope(open[open.len() - 1 - depth.0 as usize]).construct;
            let branches = &mut self.constructs[target.index()].branches;
            if branches.last() != Some(&site) {
                branches.push(site);
            }
        }
    }

    /// Takes a bracket or a diamond that has just ended out of `controls`.
    fn absorb_small_construct(&mut self, code: &Code, controls: &mut Vec<Site>, last_with_several_results: Site) {
        if let [.., begin, end] = controls[..]
            && matches!(code.kind(begin), Kind::Begin(BlockKind::Block, _))
        {
            self.places[begin.index()].role = Role::Bracket;
            self.places[end.index()].role = Role::Bracket;
            controls.truncate(controls.len() - 2);
        } else if let Some(diamond) = Diamond::ending(code, controls)
            // Only its branch might take such results off the stack.
            && last_with_several_results < diamond.controls[0]
        {
            let id = DiamondId::new(self.diamonds.len());
            for pair in diamond.controls.windows(2).filter(|pair| pair[0] >= diamond.test) {
                for place in &mut self.places[pair[0].index()..pair[1].index()] {
                    place.role = Role::Arm(id, pair[0]);
                }
            }
            for control in &diamond.controls {
                self.places[control.index()].role = Role::DiamondControl(id);
            }
            let construct = self.scope_at(diamond.join).construct;
            self.constructs[construct.index()].diamond = Some(id);
            controls.truncate(controls.len() - diamond.controls.len());
            self.diamonds.push(diamond);
        }
    }
}
