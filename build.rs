//! Rules are worked out by recursion, and Windows gives a program's main thread only 1 MiB of stack.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let setting = |name| std::env::var(name).unwrap_or_default();
    if setting("CARGO_CFG_TARGET_OS") == "windows" && !setting("CARGO_FEATURE_CLI").is_empty() {
        let is_msvc = setting("CARGO_CFG_TARGET_ENV") == "msvc";
        println!("cargo::rustc-link-arg-bins={}8388608", if is_msvc { "/STACK:" } else { "-Wl,--stack," });
    }
}
