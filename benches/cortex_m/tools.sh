# Sourced by bash: installs what is missing to build for bare-metal targets and to run on an emulated Cortex-M4F.
# Defines `cross TARGET ARGUMENTS...`, a release build with Cargo.

if ! command -v qemu-system-arm >/dev/null || ! command -v arm-none-eabi-gcc >/dev/null; then
    apt-get update -qq
    apt-get install -qq -y --no-install-recommends qemu-system-arm gcc-arm-none-eabi libnewlib-arm-none-eabi
fi

export CARGO_TARGET_THUMBV7EM_NONE_EABIHF_RUSTFLAGS=-Cllvm-args=-fp-contract=fast

cross() {
    local target=$1 library
    shift
    library=$(rustc --print sysroot)/lib/rustlib
    if [ -d "$library/$target" ]; then
        cargo build --quiet --release --target "$target" "$@"
        return
    fi
    # Without rustup's copy of the target, `core` is built from its source.
    if [ ! -d "$library/src/rust" ]; then
        local source=${XDG_CACHE_HOME:-$HOME/.cache}/qddot-rust-src
        micromamba create --quiet -y -p "$source" --no-deps -c conda-forge "rust-src=$(rustc --version | cut -d' ' -f2)" >&2
        ln -sfn "$source/lib/rustlib/src" "$library/src"
    fi
    RUSTC_BOOTSTRAP=1 cargo build --quiet --release -Zbuild-std=core --target "$target" "$@"
}

emulate() {
    timeout 60 qemu-system-arm -machine mps2-an386 -nographic -icount shift=0 \
        -semihosting-config enable=on,target=native -kernel "$1" </dev/null
}
