//! Features that are built on the catalog. Each is independent of the others.

pub mod call_sites;
pub mod contradictions;
pub mod demos;
pub mod diff;
pub mod example_sources;
pub mod figma;
pub mod memory;
pub mod preview_url;
pub mod scaffold;
pub mod story_examples;
pub mod template_examples;
