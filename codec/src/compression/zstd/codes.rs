//! The three numbers of a sequence. Each is stored as a code, which picks a range, and extra bits.

/// How one of the numbers is coded.
pub(super) struct Codes {
    /// The least value of each code.
    pub bases: [u32; 53],
    pub extra_bits: &'static [u8],
    pub max_log: u32,
    /// The distribution to use when a block brings none.
    pub default_shares: &'static [i16],
    pub default_log: u32,
}

impl Codes {
    /// Each range starts where the previous one ends.
    const fn new(
        least: u32,
        extra_bits: &'static [u8],
        logs: [u32; 2],
        default_shares: &'static [i16],
    ) -> Self {
        let mut bases = [u32::MAX; 53];
        let mut code = 0;
        while code < extra_bits.len() {
            bases[code] = if code == 0 {
                least
            } else {
                bases[code - 1] + (1 << extra_bits[code - 1])
            };
            code += 1;
        }
        let [default_log, max_log] = logs;
        Self {
            bases,
            extra_bits,
            max_log,
            default_shares,
            default_log,
        }
    }

    /// The code of a literal or match length. The first 16 or more codes are one value each.
    #[inline(always)]
    pub fn length_code(&self, length: u32) -> u8 {
        let above_least = (length - self.bases[0]) as usize;
        match self.extra_bits.get(above_least) {
            Some(0) => above_least as u8,
            _ => self.bases.partition_point(|&base| base <= length) as u8 - 1,
        }
    }
}

/// Literal lengths, offsets and match lengths, in the order that a block describes them.
#[rustfmt::skip]
pub(super) static CODES: [Codes; 3] = [
    Codes::new(
        0,
        &[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
          1, 1, 1, 1, 2, 2, 3, 3, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16],
        [6, 9],
        &[4, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1, 1,
          2, 2, 2, 2, 2, 2, 2, 2, 2, 3, 2, 1, 1, 1, 1, 1, -1, -1, -1, -1],
    ),
    Codes::new(
        1,
        &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15,
          16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31],
        [5, 8],
        &[1, 1, 1, 1, 1, 1, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1,
          1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1],
    ),
    Codes::new(
        3,
        &[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
          0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
          1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16],
        [6, 9],
        &[1, 4, 3, 2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1,
          1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
          1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, -1, -1],
    ),
];

/// Offset values up to this one name a recent distance. A larger one is a distance plus this.
pub(super) const RECENT: usize = 3;
