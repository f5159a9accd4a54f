//! Reports the instructions and stack of one call of `accelerations`, its validity test included, and its last result.
//!
//! The file named by ARGUMENTS holds rows of `f32`: a state, then the inputs. Under `-icount shift=0`, QEMU's SysTick
//! runs in proportion to the instructions.
#![no_std]
#![no_main]

use core::hint::black_box;

use cortex_m_harness::{Inputs, Model, STATES, State, report, stack_of};

#[repr(C)]
#[derive(Clone, Copy)]
struct Row(State<f32>, Inputs<f32>);

const BYTES: usize = include_bytes!(env!("ARGUMENTS")).len();
// SAFETY: a row is nothing but floats.
static ROWS: [Row; BYTES / size_of::<Row>()] = unsafe { core::mem::transmute(*include_bytes!(env!("ARGUMENTS"))) };

type Call = fn(&Model<f32>, &Row, &mut [f32; STATES / 2]) -> bool;

#[unsafe(no_mangle)]
fn accelerations(model: &Model<f32>, row: &Row, result: &mut [f32; STATES / 2]) -> bool {
    let valid;
    (*result, valid) = model.accelerations(0.0, &row.0, &row.1).into_parts();
    valid
}

#[inline(never)]
fn ticks(call: Call, model: &Model<f32>, result: &mut [f32; STATES / 2]) -> u32 {
    const SYSTICK: *mut u32 = 0xe000_e010_usize as _;
    // SAFETY: these are SysTick's reload, control and current value, which nothing else uses.
    unsafe {
        SYSTICK.add(1).write_volatile(0xff_ffff);
        SYSTICK.write_volatile(5);
        let start = SYSTICK.add(2).read_volatile();
        for row in &ROWS {
            black_box(call)(model, row, result);
        }
        start.wrapping_sub(SYSTICK.add(2).read_volatile()) & 0xff_ffff
    }
}

#[cortex_m_rt::entry]
fn main() -> ! {
    let (model, mut result) = (Model::new(), [0.0; STATES / 2]);
    let two_thousand: Call = |_, _, _| {
        // SAFETY: the loop touches one register.
        unsafe { core::arch::asm!("movw {0}, #1000", "2: subs {0}, #1", "bne 2b", out(reg) _, options(nostack)) };
        true
    };
    let calls: [Call; 3] = [|_, _, _| true, two_thousand, accelerations];
    let [idle, scale, taken] = calls.map(|call| ticks(call, &model, &mut result));
    let valid = ROWS.iter().filter(|row| black_box(accelerations as Call)(&model, row, &mut result)).count();
    let stack = stack_of(&mut || _ = black_box(accelerations as Call)(&model, &ROWS[ROWS.len() - 1], &mut result));
    report([taken - idle, scale - idle, stack, valid as u32].into_iter().chain(result.map(f32::to_bits)))
}
