//! Renders components as Markdown, and stories as example code.

pub mod examples;
pub mod icons;
pub mod markdown;
pub mod parts;
mod prop_layout;
pub mod reference;
pub mod setup;
pub mod text;
mod type_declarations;
