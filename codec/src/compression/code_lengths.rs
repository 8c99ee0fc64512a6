//! Chooses the lengths of a Huffman code, for both DEFLATE and Zstandard.

use alloc::vec::Vec;

/// Gives each symbol that occurs a length of at most `max_bits`, and the others 0. So that the code
/// has no gaps, the first symbols stand in if fewer than two occur.
pub(super) fn choose(counts: &[u32], max_bits: u32, lengths: &mut [u8]) {
    let mut missing = 2usize.saturating_sub(counts.iter().filter(|&&count| count > 0).count());
    let mut leaves: Vec<(u32, usize)> = Vec::new();
    for (symbol, &count) in counts.iter().enumerate() {
        if count > 0 || missing > 0 {
            missing -= usize::from(count == 0);
            // There are few enough to insert in order, and a sort would add 4 KB to the wasm.
            leaves.insert(
                leaves.partition_point(|leaf| leaf.0 <= count),
                (count, symbol),
            );
        }
    }
    lengths.fill(0);
    // Counting the rarest symbols as more common makes the tree shallower.
    for floor in 0..20 {
        let depths = depths(leaves.iter().map(|leaf| leaf.0.max(1 << floor)).collect());
        if depths[0] <= max_bits {
            for ((_, symbol), depth) in leaves.into_iter().zip(depths) {
                lengths[symbol] = depth as u8;
            }
            return;
        }
    }
}

/// The depth of each leaf in a Huffman tree, given their counts in rising order.
fn depths(mut nodes: Vec<u32>) -> Vec<u32> {
    let leaves = nodes.len();
    // Joined nodes arise in rising order too, so the lightest is at the front of one of two queues.
    let (mut leaf, mut joined) = (0, leaves);
    for parent in leaves..2 * leaves - 1 {
        let mut count = 0;
        for _ in 0..2 {
            let is_leaf = leaf < leaves && (joined == parent || nodes[leaf] <= nodes[joined]);
            let front = if is_leaf { &mut leaf } else { &mut joined };
            count += core::mem::replace(&mut nodes[*front], parent as u32);
            *front += 1;
        }
        nodes.push(count);
    }
    // Each node now holds its parent, which comes after it.
    let root = nodes.len() - 1;
    nodes[root] = 0;
    (0..root)
        .rev()
        .for_each(|node| nodes[node] = nodes[nodes[node] as usize] + 1);
    nodes.truncate(leaves);
    nodes
}
