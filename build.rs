//! Tells cargo that the embedded scenarios and data are part of the build.

fn main() {
    println!("cargo::rerun-if-changed=scenarios");
    println!("cargo::rerun-if-changed=data");
}
