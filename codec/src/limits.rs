const MIB: usize = 1024 * 1024;

/// Bounds on what one call may read or allocate. Passing one is [`LimitExceeded`].
///
/// [`LimitExceeded`]: crate::ErrorKind::LimitExceeded
///
/// ```
/// let mut limits = kafka_xray_codec::Limits::DEFAULT;
/// limits.max_frame_bytes = 1 << 20;
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The largest frame, not counting its 4-byte size. Default: 256 MiB.
    pub max_frame_bytes: usize,
    /// The largest batch once decompressed. Default: 256 MiB.
    pub max_batch_bytes: usize,
    /// Decompressed bytes over all the batches of one call. Default: 1 GiB.
    pub max_decompressed_bytes: usize,
    /// Array elements, tagged fields, batches, records and headers decoded in one call. One byte
    /// can become a large struct, so the input's size alone bounds too little. Default: 2,000,000.
    pub max_elements: usize,
}

impl Limits {
    /// The defaults, which are well above what a broker allows unless it is reconfigured.
    pub const DEFAULT: Self = Self {
        max_frame_bytes: 256 * MIB,
        max_batch_bytes: 256 * MIB,
        max_decompressed_bytes: 1024 * MIB,
        max_elements: 2_000_000,
    };
}

impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULT
    }
}
