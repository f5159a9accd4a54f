//! What the programs share: the generated module, a gauge for the stack, and a way to report.
#![no_std]

use cortex_m_semihosting::{debug, hio};

include!(env!("MODULE"));

/// The number of entries of the state.
pub const STATES: usize = size_of::<State<f32>>() / 4;

/// The bytes of stack that `work` takes, found by painting the memory below the stack pointer.
#[inline(never)]
pub fn stack_of(work: &mut dyn FnMut()) -> u32 {
    const PAINT: u32 = 0x5afe_57ac;
    const WORDS: usize = 1 << 14;
    let top: *mut u32;
    // SAFETY: nothing lives in the 64 KiB below the stack pointer, and no interrupt is enabled.
    unsafe {
        core::arch::asm!("mov {}, sp", out(reg) top);
        for word in 1..=WORDS {
            top.sub(word).write_volatile(PAINT);
        }
        core::hint::black_box(work)();
        4 * (1..=WORDS).rev().find(|&word| top.sub(word).read_volatile() != PAINT).unwrap_or(0) as u32
    }
}

/// Prints `words` in hexadecimal, and ends the emulator.
pub fn report(words: impl IntoIterator<Item = u32>) -> ! {
    if let Ok(mut console) = hio::hstdout() {
        for word in words {
            for shift in (0..8).rev() {
                let _ = console.write_all(&[b"0123456789abcdef"[(word >> (4 * shift)) as usize % 16]]);
            }
            let _ = console.write_all(b"\n");
        }
    }
    loop {
        debug::exit(debug::EXIT_SUCCESS);
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {
        debug::exit(debug::EXIT_FAILURE);
    }
}
