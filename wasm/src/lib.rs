//! Exposes the core's `Stepper` across a WebAssembly boundary.

#[cfg(all(feature = "component", target_family = "wasm"))]
mod component;
#[cfg(feature = "js")]
mod js;
