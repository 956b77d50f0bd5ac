//! Putting a round in rough order, so that the successors of each batch lie close together in a bitmap.

use crate::budget::Limit;
use crate::host::each_at_once;

/// Few enough piles that the end of each stays in the cache.
const PILE_BITS: u32 = 11;

/// Deals one-word keys of so many bits into `sorted` by their highest bits. Each list has a thread.
pub fn deal(lists: &[&[u64]], bits: u32, sorted: &mut Vec<u64>) -> Result<(), Limit> {
    let (shift, piles) = (bits.saturating_sub(PILE_BITS), 1 << PILE_BITS);
    let (shares, total) = (|| lists.iter().copied(), lists.iter().map(|list| list.len()).sum());
    let counts = each_at_once(shares().collect(), |share| {
        let mut counts = vec![0_usize; piles];
        share.iter().for_each(|state| counts[(state >> shift) as usize] += 1);
        counts
    });
    if total > sorted.capacity() {
        // New pages come zeroed, and the threads then share the work of first touching them.
        *sorted = Vec::new();
        *sorted = bytemuck::try_zeroed_vec(total + total / 4).map_err(|()| Limit::Memory)?;
        crate::host::ask_for_huge(sorted);
    }
    sorted.resize(total, 0);
    let (mut rest, mut places) =
        (&mut sorted[..], Vec::from_iter(counts.iter().map(|_| Vec::with_capacity(piles))));
    for pile in 0..piles {
        for (places, counts) in places.iter_mut().zip(&counts) {
            places.push(rest.split_off_mut(..counts[pile]).expect("the counts add up").iter_mut());
        }
    }
    each_at_once(shares().zip(places).collect(), |(share, mut places)| {
        for &state in share {
            *places[(state >> shift) as usize].next().expect("a place for each state counted") = state;
        }
    });
    Ok(())
}
