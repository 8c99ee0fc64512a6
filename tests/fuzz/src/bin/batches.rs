//! Input: record batches, one after another.
#![no_main]

use kafka_xray_codec::{
    Result,
    isolation::BatchKind,
    records::{Batch, BatchBuilder, Batches, Record},
};
use kafka_xray_fuzz::{limits, with_valid_crcs};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    for batch in Batches::new(&with_valid_crcs(data)).flatten() {
        let _ = (batch.verify_crc(), batch.header_fields(drop));
        let _ = (batch.control(&limits()), BatchKind::of(&batch));
        let _ = read_and_rebuild(&batch);
    }
});

fn read_and_rebuild(batch: &Batch) -> Result<()> {
    let mut scratch = Vec::new();
    let mut records = batch.records(&mut scratch, &limits())?;
    let fast: Result<Vec<_>> = records.clone().collect();
    let explained: Result<Vec<_>> = std::iter::from_fn(|| records.next_with_fields(drop)).collect();
    assert_eq!(fast.as_ref().err(), explained.as_ref().err());
    let records = fast?;
    assert_same(&records, &explained?);

    let mut builder = BatchBuilder::new(batch.options()?);
    records.iter().try_for_each(|it| builder.push_record(it))?;
    let rebuilt = builder.finish()?;
    let rebuilt = Batch::parse(&rebuilt).expect("a built batch parses");
    rebuilt.verify_crc().expect("a built batch has its CRC");
    let mut scratch = Vec::new();
    let again = rebuilt.records(&mut scratch, &Default::default());
    let again: Result<Vec<_>> = again.and_then(Iterator::collect);
    assert_same(&records, &again.expect("a built batch's records read"));
    Ok(())
}

fn assert_same(left: &[Record], right: &[Record]) {
    assert_eq!(left.len(), right.len());
    for (a, b) in left.iter().zip(right) {
        assert_eq!((a.offset, a.timestamp), (b.offset, b.timestamp));
        assert_eq!((a.key, a.value), (b.key, b.value));
        assert!(a.headers.eq(b.headers));
    }
}
