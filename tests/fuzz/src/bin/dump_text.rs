//! Input: the text that `kafka-dump-log.sh` prints.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    kafka_xray_fuzz::partition::read(&vec![("dump.txt".into(), data.into())], false);
});
