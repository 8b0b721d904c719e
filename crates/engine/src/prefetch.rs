//! Asks for rows before they are read. A month's rows do not fit any cache, and waiting for them one at a time would
//! take most of a close.

use rayon::prelude::*;

/// Enough to hide the wait for memory.
pub const AHEAD: usize = 8;
/// Fewer rows than this are not worth handing to another core.
pub const SHARE: usize = 256;

#[inline]
pub fn prefetch<T>(value: &T) {
    prefetch_index::prefetch_index(std::slice::from_ref(value), 0);
}

/// A long text lies apart from its row, which should have been asked for earlier.
#[inline]
pub fn prefetch_text(text: &str) {
    prefetch_index::prefetch_index(text.as_bytes(), 0);
}

/// Goes through `list` on all cores, and calls `fetch` for each member a little before its turn.
pub fn fetching<T: Sync>(list: &[T], fetch: impl Fn(&T) + Send + Sync) -> impl IndexedParallelIterator<Item = &T> {
    fetching_twice(list, |_| {}, fetch)
}

/// The same in two steps, where what `first` asks for says where the rest lies.
pub fn fetching_twice<T: Sync>(
    list: &[T],
    first: impl Fn(&T) + Send + Sync,
    then: impl Fn(&T) + Send + Sync,
) -> impl IndexedParallelIterator<Item = &T> {
    (0..list.len()).into_par_iter().with_min_len(SHARE).with_max_len(32 * SHARE).map(move |at| {
        list.get(at + 4 * AHEAD).into_iter().for_each(&first);
        list.get(at + 2 * AHEAD).into_iter().for_each(&then);
        &list[at]
    })
}
