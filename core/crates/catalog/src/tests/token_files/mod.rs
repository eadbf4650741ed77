//! DTCG, Style Dictionary, Tokens Studio and Figma files.

mod discovery;
mod dtcg;
mod figma;
mod studio;
