//! Fails to compile if the codec, or anything it depends on, links std: the panic handlers clash.

#![no_std]

pub use kafka_xray_codec;

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        core::hint::spin_loop();
    }
}
