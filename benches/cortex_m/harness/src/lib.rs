//! What the programs share: the generated module, a gauge for the stack, and a way to report.
#![no_std]

use core::hint::black_box;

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
        // Hiding each address keeps these loops from being unrolled, which would count as the model's flash.
        let below = |word| black_box(top.sub(word));
        (1..=WORDS).for_each(|word| below(word).write_volatile(PAINT));
        black_box(work)();
        4 * (1..=WORDS).rev().find(|&word| below(word).read_volatile() != PAINT).unwrap_or(0) as u32
    }
}

#[inline(never)]
fn print(console: &mut hio::HostStream, word: u32) {
    let mut line = [b'\n'; 9];
    for (place, digit) in line[..8].iter_mut().rev().enumerate() {
        *digit = b"0123456789abcdef"[(word >> (4 * place)) as usize % 16];
    }
    let _ = console.write_all(&line);
}

/// Prints `words` in hexadecimal, and ends the emulator.
pub fn report(words: impl IntoIterator<Item = u32>) -> ! {
    if let Ok(mut console) = hio::hstdout() {
        words.into_iter().for_each(|word| print(&mut console, word));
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
