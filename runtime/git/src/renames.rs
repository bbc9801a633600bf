//! Recognises a deleted file and a new one as one file that was renamed.
//!
//! Git compares every pair, and so gives up at some number of files. Here a new file is compared only with a few
//! deleted ones that have its name or its rarest lines, so the time grows with the files and not with the pairs.

use std::cmp::Reverse;
use std::collections::{HashMap, VecDeque};

use backseat_model::{diff, path};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// How many deleted files a new one is compared with at a time.
const CANDIDATES: usize = 16;
/// How much two files must have in common, as in git.
const LEAST_PERCENT: usize = 50;

/// All that pairing needs to know of a file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sketch {
    content: u64,
    /// The digests of its name, and of its name with its folder's.
    names: [u64; 2],
    /// The digest and length of each line that is not blank, sorted.
    lines: Vec<(u64, usize)>,
    bytes: usize,
}

impl Sketch {
    /// The sketch of a file with this path and text.
    pub fn new(file: &str, text: &str) -> Self {
        Self::with_seed(file, text, 0)
    }

    /// The same, for a sketch that is stored: without the seed, a guess at a line cannot be checked against it.
    pub fn with_seed(file: &str, text: &str, seed: u64) -> Self {
        let digest = |text: &str| xxh3_64_with_seed(text.as_bytes(), seed);
        let lines = diff::lines(text).map(str::trim).filter(|line| !line.is_empty());
        let mut lines: Vec<_> = lines.map(|line| (digest(line), line.len())).collect();
        lines.sort_unstable();
        let with_folder = file.rmatch_indices('/').nth(1).map_or(file, |(at, _)| &file[at + 1..]);
        let names = [path::name(file), with_folder].map(|name| xxh3_64(name.as_bytes()));
        Self { content: digest(text), names, bytes: lines.iter().map(|line| line.1).sum(), lines }
    }

    /// What a file may share with its other version.
    fn features(&self) -> impl Iterator<Item = u64> {
        // Inverted, so that no line is taken for a name.
        let names = self.names.iter().map(|name| !name);
        names.chain(self.lines.chunk_by(|one, next| one == next).map(|same| same[0].0))
    }

    /// How much of the longer file the other one has too, in lines or in bytes, whichever is more.
    fn percent_shared(&self, other: &Self) -> usize {
        let (mut rest, mut lines, mut bytes) = (other.lines.iter().peekable(), 0, 0);
        for line in &self.lines {
            while rest.next_if(|each| *each < line).is_some() {}
            if rest.next_if_eq(&line).is_some() {
                (lines, bytes) = (lines + 1, bytes + line.1);
            }
        }
        let percent = |shared: usize, ours: usize, theirs: usize| 100 * shared / ours.max(theirs).max(1);
        percent(lines, self.lines.len(), other.lines.len()).max(percent(bytes, self.bytes, other.bytes))
    }

    fn shared_names(&self, other: &Self) -> usize {
        self.names.iter().zip(other.names).filter(|(ours, theirs)| **ours == *theirs).count()
    }
}

/// For each created file, the index of the deleted one that it was.
pub fn pair(deleted: &[Sketch], created: &[Sketch]) -> Vec<Option<usize>> {
    let mut pairing =
        Pairing { deleted, created, sources: vec![None; created.len()], taken: vec![false; deleted.len()] };
    pairing.pair_identical(|file| (file.content, file.names[1]));
    pairing.pair_identical(|file| (file.content, file.names[0]));
    pairing.pair_identical(|file| (file.content, 0));
    pairing.pair_similar();
    pairing.sources
}

struct Pairing<'a> {
    deleted: &'a [Sketch],
    created: &'a [Sketch],
    sources: Vec<Option<usize>>,
    taken: Vec<bool>,
}

/// The deleted files that have each feature.
type Holders = HashMap<u64, VecDeque<usize>>;
/// How good a pair is, then the created file and the deleted one. The best sorts first.
type Match = (Reverse<(usize, usize)>, usize, usize);

impl Pairing<'_> {
    fn pair_identical(&mut self, key: impl Fn(&Sketch) -> (u64, u64)) {
        let mut waiting = HashMap::<_, VecDeque<_>>::new();
        for from in self.free_deleted() {
            waiting.entry(key(&self.deleted[from])).or_default().push_back(from);
        }
        for to in self.free_created() {
            if let Some(from) = waiting.get_mut(&key(&self.created[to])).and_then(VecDeque::pop_front) {
                self.join(from, to);
            }
        }
    }

    fn pair_similar(&mut self) {
        let mut holders = Holders::new();
        for from in self.free_deleted() {
            for feature in self.deleted[from].features() {
                holders.entry(feature).or_default().push_back(from);
            }
        }
        let mut matches: Vec<_> =
            self.free_created().into_iter().flat_map(|to| self.matches(to, &mut holders)).collect();
        matches.sort_unstable();
        for (_, to, from) in matches {
            self.join(from, to);
        }
        // Files that are all alike have all had the same candidates. Those left over take the next ones in turn.
        for to in self.free_created() {
            if let Some((_, to, from)) = self.matches(to, &mut holders).into_iter().min() {
                self.join(from, to);
            }
        }
    }

    /// The matches of a created file among the deleted ones that are still free and share its rarest features.
    fn matches(&self, to: usize, holders: &mut Holders) -> Vec<Match> {
        let new = &self.created[to];
        let mut features: Vec<_> = new.features().filter_map(|each| Some((holders.get(&each)?.len(), each))).collect();
        features.sort_unstable();
        let mut candidates = Vec::new();
        for (_, feature) in features {
            let (Some(files), mut at) = (holders.get_mut(&feature), 0) else { continue };
            while at < files.len() && candidates.len() < CANDIDATES {
                if self.taken[files[at]] {
                    files.remove(at);
                    continue;
                }
                if !candidates.contains(&files[at]) {
                    candidates.push(files[at]);
                }
                at += 1;
            }
        }
        let rate = |from: usize| {
            let (percent, names) = (new.percent_shared(&self.deleted[from]), new.shared_names(&self.deleted[from]));
            (percent >= LEAST_PERCENT).then_some((Reverse((percent, names)), to, from))
        };
        candidates.into_iter().filter_map(rate).collect()
    }

    fn join(&mut self, from: usize, to: usize) {
        if !self.taken[from] && self.sources[to].is_none() {
            (self.taken[from], self.sources[to]) = (true, Some(from));
        }
    }

    fn free_deleted(&self) -> Vec<usize> {
        (0..self.deleted.len()).filter(|from| !self.taken[*from]).collect()
    }

    fn free_created(&self) -> Vec<usize> {
        (0..self.created.len()).filter(|to| self.sources[*to].is_none()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sources(deleted: &[(&str, &str)], created: &[(&str, &str)]) -> Vec<Option<usize>> {
        let sketches = |files: &[(&str, &str)]| -> Vec<_> { files.iter().map(|f| Sketch::new(f.0, f.1)).collect() };
        pair(&sketches(deleted), &sketches(created))
    }

    #[test]
    fn each_file_goes_to_its_closest_match_once() {
        let same = |name| (name, "1\n");
        assert_eq!(sources(&["a", "b"].map(same), &["c", "d", "e"].map(same)), [Some(0), Some(1), None]);
        assert_eq!(sources(&["x/a", "x/b"].map(same), &["y/b", "y/a"].map(same)), [Some(1), Some(0)]);
        assert_eq!(sources(&[("a", "1\n2\n3\n4\n")], &[("b", "1\n2\nx\ny\n"), ("c", "1\n2\n3\nx\n")]), [None, Some(0)]);
    }

    #[test]
    fn blank_lines_and_names_make_no_likeness() {
        assert_eq!(sources(&[("x/a", "1\n\n\n\n")], &[("y/a", "2\n\n\n\n")]), [None]);
    }

    #[test]
    fn any_number_of_files_is_paired() {
        let files = |file: &dyn Fn(usize) -> Sketch| (0..2000).map(file).collect::<Vec<_>>();
        let in_order: Vec<_> = (0..2000).map(Some).collect();
        let old = files(&|n| Sketch::new(&format!("a/{n}"), &format!("import a\ntest {n}\nend\n")));
        let new = files(&|n| Sketch::new(&format!("b/{n}.x"), &format!("import b\ntest {n}\nend\n")));
        assert_eq!(pair(&old, &new), in_order);
        let old = files(&|n| Sketch::new(&format!("a/{n}"), "import a\ntest\nend\n"));
        let new = files(&|n| Sketch::new(&format!("b/{n}.x"), "import b\ntest\nend\n"));
        assert!(pair(&old, &new).iter().all(Option::is_some));
    }
}
