//! Generates the parser from its grammar, and says how to link the binary.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=src/syntax/grammar.lalrpop");
    // A program that can be loaded at any address must first adjust some 25,000 pointers, a fifth of its start-up time.
    let target = std::env::var("TARGET")?;
    if target.ends_with("-linux-gnu")
        && !std::env::var("CARGO_CFG_TARGET_FEATURE").unwrap_or_default().contains("crt-static")
    {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    lalrpop::Configuration::new().use_cargo_dir_conventions().force_build(true).process()
}
