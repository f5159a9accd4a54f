//! The numbers that generated code computes with.
//!
//! All but `host`, `lanes` and `pair` depend on nothing, and are copied as they stand into a generated single file.

pub(crate) mod checked;
mod elementary;
mod float;
#[cfg(feature = "wide")]
pub(crate) mod lanes;
pub(crate) mod pair;
pub(crate) mod scalar;
pub(crate) mod trigonometry;

core::cfg_select! {
    // Of Arm's profiles, only M lacks 64-bit atomics, and all of its floating-point units can fuse.
    all(target_arch = "arm", target_abi = "eabihf", target_os = "none", not(target_has_atomic = "64")) => {
        mod cortex_m;
    }
    any(
        all(target_arch = "x86_64", target_feature = "sse2"),
        all(target_arch = "aarch64", target_feature = "neon")
    ) => {
        mod host;
    }
    _ => {
        mod portable;
    }
}
