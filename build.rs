//! How the program is linked. The library is not affected.

use std::env;
use std::path::PathBuf;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=CAROM_DYNAMIC");
    let flags = match (setting("CARGO_CFG_TARGET_OS").as_str(), setting("CARGO_CFG_TARGET_ENV").as_str()) {
        _ if setting("CARGO_FEATURE_CLI").is_empty() => Vec::new(),
        // Rules are worked out by recursion, and Windows gives a main thread only 1 MiB.
        ("windows", "msvc") => vec!["/STACK:8388608".into()],
        ("windows", _) => vec!["-Wl,--stack,8388608".into()],
        ("linux", "gnu") => static_flags().unwrap_or_default(),
        _ => Vec::new(),
    };
    for flag in flags {
        println!("cargo::rustc-link-arg-bins={flag}");
    }
}

fn setting(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

/// Loading shared libraries takes as long as solving a small board, so they are linked in, if the system has
/// their archives. A package can't ask for `crt-static`, so a folder of linker scripts stands in for them.
fn static_flags() -> Option<Vec<String>> {
    let is_customised = ["CAROM_DYNAMIC", "RUSTC_LINKER", "CARGO_ENCODED_RUSTFLAGS"]
        .iter()
        .any(|name| !setting(name).is_empty());
    if is_customised
        || setting("HOST") != setting("TARGET")
        || !["x86_64", "aarch64"].contains(&setting("CARGO_CFG_TARGET_ARCH").as_str())
    {
        return None;
    }
    let archives: Vec<_> =
        ["libc.a", "libm.a", "libgcc_eh.a", "libgcc.a"].map(archive).into_iter().collect::<Option<_>>()?;
    let (folder, script) = (PathBuf::from(setting("OUT_DIR")), format!("GROUP({})", archives.join(" ")));
    for name in ["c", "m", "gcc_s", "util", "rt", "pthread", "dl"] {
        std::fs::write(folder.join(format!("lib{name}.a")), &script).ok()?;
    }
    // Before glibc 2.34, threads were in a library of their own.
    let defines_threads = std::fs::metadata(archive("libpthread.a")?.trim_matches('"')).ok()?.len() < 1 << 10;
    defines_threads.then(|| vec!["-static".into(), "-no-pie".into(), format!("-L{}", folder.display())])
}

fn archive(name: &str) -> Option<String> {
    let output = Command::new("cc").arg(format!("-print-file-name={name}")).output().ok()?;
    let path = PathBuf::from(String::from_utf8(output.stdout).ok()?.trim());
    (path.is_absolute() && path.exists()).then(|| format!("\"{}\"", path.display()))
}
