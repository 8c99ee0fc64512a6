//! Producer `.snapshot` files: each producer's state before the offset in the file's name.

use super::malformed;
use kafka_xray_codec::{
    Bytes, Error, ErrorKind, Message, Result,
    crc::crc32c,
    messages::{ProducerSnapshot, producer_snapshot::ProducerEntry},
    wire::Reader,
};

pub(crate) fn read(bytes: Vec<u8>) -> Result<Vec<ProducerEntry>> {
    let mut reader = Reader::new(&bytes);
    let version = reader.i16()?;
    if version != 1 {
        return Err(malformed(format!(
            "Snapshot failed schema validation: Snapshot contained an unknown file version {version}"
        )));
    }
    let (stored, computed) = (reader.u32()?, crc32c(reader.rest()));
    if stored != computed {
        let message = format!(
            "Snapshot is corrupt (CRC is no longer valid). Stored crc: {stored}. Computed crc: {computed}"
        );
        return Err(Error::new(ErrorKind::BadChecksum, message));
    }
    let snapshot = ProducerSnapshot::decode(&Bytes::from(bytes).slice(2..), version)?;
    Ok(snapshot.producer_entries)
}
