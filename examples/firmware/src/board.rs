//! Prints the program's `run` as CSV, in millionths: through semihosting on a Cortex-M, and directly on a host.

fn run(write: &mut dyn FnMut(&[u8])) -> bool {
    write(crate::HEADER);
    let outcome = crate::run(&mut |row| {
        for (value, end) in row.into_iter().zip(*b",,,\n") {
            write_whole((value * 1e6) as i32, write);
            write(&[end]);
        }
    });
    outcome.is_ok()
}

/// `core::fmt` would be most of the flash, and can panic.
fn write_whole(value: i32, write: &mut dyn FnMut(&[u8])) {
    if value < 0 {
        write(b"-");
    }
    if value / 10 != 0 {
        write_whole((value / 10).abs(), write);
    }
    write(&[b'0' + (value % 10).unsigned_abs() as u8]);
}

#[cfg(not(target_os = "none"))]
pub fn host() -> std::process::ExitCode {
    let is_valid = run(&mut |bytes| print!("{}", String::from_utf8_lossy(bytes)));
    u8::from(!is_valid).into()
}

#[cfg(target_os = "none")]
mod chip {
    use cortex_m_semihosting::{debug, hio};

    #[cortex_m_rt::entry]
    fn main() -> ! {
        exit(hio::hstdout().is_ok_and(|mut console| super::run(&mut |bytes| _ = console.write_all(bytes))))
    }

    #[panic_handler]
    fn panic(_: &core::panic::PanicInfo) -> ! {
        exit(false)
    }

    fn exit(success: bool) -> ! {
        loop {
            debug::exit(if success { debug::EXIT_SUCCESS } else { debug::EXIT_FAILURE });
        }
    }
}
