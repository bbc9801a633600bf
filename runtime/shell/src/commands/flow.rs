//! How the exit codes of a command line's programs decide what runs, and make its own.

/// A part of a command line.
#[derive(Clone, Debug)]
pub(crate) enum Flow {
    /// The command with this index.
    Run(usize),
    /// Parts that run one after another. The first one's link is [`Link::Then`].
    Chain(Vec<(Link, Flow)>),
    /// The stages of a pipeline. With `pipefail` it fails if any does, else only if the last does.
    Pipe { stages: Vec<Flow>, pipefail: bool },
    /// A loop, a condition, a background job or the like, whose exit code says nothing of the commands in it.
    Opaque,
}

/// When a part of a chain runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Link {
    /// Whatever came before.
    Then,
    /// If what came before succeeded.
    And,
    /// If what came before failed.
    Or,
    /// Unless something before has ended the shell.
    Perhaps,
}

impl Flow {
    /// The parts in a row, or the only one.
    pub(super) fn chain(mut parts: Vec<(Link, Self)>) -> Self {
        if parts.len() == 1 { parts.remove(0).1 } else { Self::Chain(parts) }
    }

    /// Its parts.
    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        let (chain, stages): (&[_], &[_]) = match self {
            Self::Chain(parts) => (parts, &[]),
            Self::Pipe { stages, .. } => (&[], stages),
            Self::Run(_) | Self::Opaque => (&[], &[]),
        };
        chain.iter().map(|(_, part)| part).chain(stages)
    }

    /// Whether `test` holds for the index of one of its commands.
    pub fn any(&self, test: &impl Fn(usize) -> bool) -> bool {
        if let Self::Run(at) = self { test(*at) } else { self.parts().any(|part| part.any(test)) }
    }

    /// Whether each of its commands runs only if all before it succeeded.
    pub fn stops_at_a_failure(&self) -> bool {
        match self {
            Self::Run(_) => true,
            Self::Chain(parts) => {
                parts.iter().skip(1).all(|(link, _)| *link == Link::And) && self.parts().all(Self::stops_at_a_failure)
            }
            Self::Pipe { .. } | Self::Opaque => false,
        }
    }
}
